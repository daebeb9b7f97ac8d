// A list of queries to tick. Ticks are held by query, so none can come to mean another when the list changes.

import { counted, element, write } from "./dom.js";

export class Ticks {
  constructor(root, onMore) {
    Object.assign(this, { root, hits: [], ticked: new Set(), beforeAll: new Set() });
    [this.all, this.list, this.more] = [".all", ".ticks", ".more"].map((selector) => root.querySelector(selector));
    root.hidden = false;
    this.more.onclick = onMore;
    this.all.onchange = () => this.tickAll(this.all.checked);
    this.list.onchange = ({ target }) => {
      this.ticked[target.checked ? "add" : "delete"](Number(target.value));
      this.showCount();
    };
  }

  get queries() {
    return this.hits.map((hit) => hit.query).filter((query) => this.ticked.has(query));
  }

  show(hits, total) {
    const isSame = JSON.stringify(hits) === JSON.stringify(this.hits);
    this.hits = hits;
    this.more.hidden = hits.length >= total;
    const label = `Tick all ${hits.length.toLocaleString("en")} shown, of ${total.toLocaleString("en")} unlabelled`;
    write(this.all.nextElementSibling, label);
    if (isSame) return;
    const rows = new DocumentFragment();
    for (const hit of hits) rows.append(this.row(hit));
    this.list.replaceChildren(rows);
    this.set(this.queries);
  }

  row({ query, text, count }) {
    const box = Object.assign(element("input", ""), { type: "checkbox", value: query });
    return element("label", "", box, element("bdi", "", text), element("small", "", count > 1 ? counted(count, "", "times") : ""));
  }

  // Taking "all" off again brings back the ticks from before.
  tickAll(isOn) {
    const before = this.beforeAll;
    this.beforeAll = new Set(isOn ? this.ticked : []);
    this.set(isOn ? this.hits.map((hit) => hit.query) : before);
  }

  clear() {
    this.beforeAll.clear();
    this.set([]);
  }

  set(queries) {
    this.ticked = new Set(queries);
    for (const box of this.list.querySelectorAll("input")) box.checked = this.ticked.has(Number(box.value));
    this.showCount();
  }

  showCount() {
    const { length } = this.queries;
    this.all.checked = length === this.hits.length;
    write(this.root.querySelector(".ticked"), `${length.toLocaleString("en")} ticked`);
  }
}
