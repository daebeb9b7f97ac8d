// What every page has: its messages, the state of the outbox, and the name that this browser remembers.

import { counted, element, write } from "./dom.js";
import { described, outboxOf } from "./outbox.js";
import "./presses.js";

const NAME_SECONDS = 400 * 24 * 3600; // the longest that browsers keep a cookie
const MOST_NAMED = 3;

class Frame {
  constructor(root) {
    this.unsaved = Object.assign(element("div", "notice unsaved"), { role: "alert" });
    this.messages = element("div", "messages");
    root.append(element("div", "floating", this.unsaved, this.messages));
    this.told = new Set();
    const app = document.querySelector("[data-testid=stApp]");
    new MutationObserver(() => this.onConnection(app.dataset.testConnectionState === "CONNECTED")).observe(app, {
      attributeFilter: ["data-test-connection-state"],
    });
  }

  // A server that was started again knows nothing of the page's buttons until the page has run once more.
  onConnection(isConnected) {
    this.isAway = !isConnected;
    this.showUnsaved();
    if (isConnected) this.rerun();
  }

  update({ project, remember, messages }, rerun) {
    this.rerun = rerun;
    // Only on a change, or two tabs would take turns to overwrite it.
    if (remember && remember.name !== this.name) {
      document.cookie = `${remember.cookie}=${encodeURIComponent(remember.name)}; max-age=${NAME_SECONDS}; path=/; samesite=lax`;
      this.name = remember.name;
    }
    const fresh = messages.filter(({ id }) => !this.told.has(id));
    if (fresh.length) this.clear();
    for (const { id, text, tone } of fresh) {
      this.told.add(id);
      this.say(text, tone);
    }
    if (project && project !== this.outbox?.server.project) this.watch(outboxOf(project));
  }

  watch(outbox) {
    this.outbox = outbox;
    outbox.addEventListener("change", () => this.showUnsaved());
    outbox.addEventListener("outcome", ({ detail }) => this.onOutcome(detail));
    this.showUnsaved();
  }

  showUnsaved() {
    const { actions, failure } = this.outbox ?? { actions: [] };
    const named = actions.slice(0, MOST_NAMED).map(described).join("; ") + (actions.length > MOST_NAMED ? "; …" : "");
    const waiting = `${counted(actions.length, "answer", "answers")} (${named})`;
    const away = this.isAway ? "The server does not answer. This page goes on once it is back." : "";
    write(this.unsaved, failure ? `Not saved: ${waiting}. ${failure} This browser keeps trying.` : away);
  }

  onOutcome({ action, is_saved, message }) {
    const isOnCard = document.querySelector(".st-key-card"); // which has a line of its own for what was saved
    this.clear(action.about);
    if (!is_saved) this.say(`Not saved: ${described(action)}. ${message}`, "error").about = action.about;
    else if (!isOnCard) this.say(message, "success");
    if (!isOnCard) this.rerun();
  }

  // A refused answer stays on screen until it is dismissed or answered again.
  clear(about) {
    for (const each of [...this.messages.children]) if (!each.about || each.about === about) each.remove();
  }

  // A new element each time, so that a repeated message is seen and heard again.
  say(text, tone) {
    const close = Object.assign(element("button", "close"), { ariaLabel: "Close", onclick: () => message.remove() });
    const message = element("div", `notice ${tone}`, element("span", "", text), close);
    this.messages.append(Object.assign(message, { role: tone === "error" ? "alert" : "status" }));
    return message;
  }
}

let frame;

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".frame");
  frame ??= new Frame(root);
  if (!root.contains(frame.messages)) root.append(frame.messages.parentElement);
  frame.update(data, () => setTriggerValue("rerun", true));
}
