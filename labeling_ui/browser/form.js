// An answer given away from the card: to one query, or to the ticked ones of a list. See forms.py.

import { Choice } from "./choice.js";
import { counted, write } from "./dom.js";
import { outboxOf } from "./outbox.js";
import { DropDownPicker } from "./picker.js";
import { Ticks } from "./ticks.js";

class Form {
  constructor(root, data, trigger) {
    Object.assign(this, { root, data, trigger, outbox: outboxOf(data.project), listening: new AbortController() });
    const find = (selector) => root.querySelector(selector);
    [this.hint, this.spelling, this.buttons] = [find(".hint"), find(".spelling input"), [find(".save"), find(".none")]];
    const onChange = (hint) => write(this.hint, hint);
    this.picker = new DropDownPicker(find(".picker"), data.label, { onChange, onEnter: () => this.save() });
    this.ticks = data.hits && new Ticks(find(".ticking"), () => trigger("more", true));
    find(".spelling").hidden = !data.can_respell;
    this.spelling.value = data.text ?? "";
    this.spelling.onkeydown = (event) => event.key === "Enter" && !event.isComposing && !event.repeat && this.save();
    write(find(".save"), data.verb).onclick = () => this.save();
    find(".none").onclick = () => this.send([]);
    root.onkeydown = (event) => event.stopPropagation(); // Streamlit has shortcuts of its own
    this.listen();
  }

  async listen() {
    const [{ server }, { signal }] = [this.outbox, this.listening];
    this.outbox.addEventListener("outcome", ({ detail }) => this.onOutcome(detail), { signal });
    this.picker.input.onfocus = () => server.refreshCategories();
    await server.knowing(this.data.categories_version);
    const typed = this.picker.input.value;
    this.picker.show(new Choice(server.categories, { picks: this.data.picks }));
    this.picker.change((choice) => choice.type(typed));
    server.addEventListener("categories", () => this.picker.change((choice) => choice.follow(server.categories)), { signal });
  }

  update(data) {
    this.data = data;
    this.ticks?.show(data.hits, data.total);
  }

  get newSpelling() {
    return this.data.can_respell && this.spelling.value !== this.data.text ? this.spelling.value : null;
  }

  save() {
    const picks = this.picker.choice && this.picker.finish();
    if (!picks) return;
    const isSame = JSON.stringify(picks) === JSON.stringify(this.data.picks);
    if (isSame && this.newSpelling !== null) this.send(null);
    else if (picks.length) this.send(picks);
    else write(this.hint, "Pick a category, or press “None applies”.");
  }

  send(categories) {
    const { action, text } = this.data;
    const queries = this.ticks?.queries;
    if (this.sent) return;
    if (queries?.length === 0) return write(this.hint, "Tick at least one query.");
    if (this.newSpelling?.trim() === "") return write(this.hint, "A query needs a spelling.");
    const about = queries ? counted(queries.length, "query", "queries") : `“${text}”`;
    this.lock(this.outbox.add({ ...action, about, queries, categories, spelling: this.newSpelling }));
  }

  lock(sent) {
    this.sent = sent;
    for (const button of this.buttons) button.ariaDisabled = String(Boolean(sent));
    write(this.hint, sent ? "Saving…" : "");
  }

  // A form for one query has done its job once it is saved, and stays locked until the page takes it away.
  onOutcome({ action, is_saved }) {
    if (action.token !== this.sent?.token) return;
    if (is_saved) this.trigger("saved", true);
    if (is_saved && !this.ticks) return;
    this.lock(null);
    if (!is_saved) return;
    this.ticks.clear();
    this.picker.change((choice) => choice.set(this.data.picks));
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".form");
  (root.form ??= new Form(root, data, setTriggerValue)).update(data);
  return () => root.isConnected || root.form.listening.abort();
}
