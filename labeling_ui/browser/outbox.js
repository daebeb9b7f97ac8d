// Answers on their way to the server, from every page. One leaves only when the server has said what became of it.

import { newToken, pause, Server } from "./server.js";

const ADOPTION_MS = 3000;
const MOST_SENT = 200;
const outboxes = new Map();

export function outboxOf(project) {
  if (!outboxes.has(project)) outboxes.set(project, new Outbox(new Server(project)));
  return outboxes.get(project);
}

export function described({ kind, about, categories }) {
  if (kind === "take_back") return `undoing ${about}`;
  if (kind === "revise" && !categories) return `the spelling of ${about}`;
  return `${about} → ${categories === null ? "skipped" : categories.join(", ") || "none applies"}`;
}

// Emits "change", and "outcome" with the action, `is_saved` and the server's `message`.
class Outbox extends EventTarget {
  constructor(server) {
    super();
    Object.assign(this, { server, actions: [], failure: null, isSending: false, lastOrder: 0 });
    this.prefix = `protolabel outbox ${server.project} `; // a key for each action, so tabs never overwrite each other
    this.adopt(Infinity);
    setInterval(() => this.adopt(Date.now() - ADOPTION_MS), ADOPTION_MS);
    addEventListener("beforeunload", (event) => this.failure && event.preventDefault());
  }

  // `content` is one of the actions in api.py, with `about` naming its object for people.
  add(content) {
    this.lastOrder = Math.max(Date.now(), this.lastOrder + 1);
    const action = { ...content, token: newToken(), order: this.lastOrder };
    localStorage.setItem(this.prefix + action.token, JSON.stringify(action));
    this.actions.push(action);
    this.flush();
    return action;
  }

  // Takes over what a reload, a closed tab or a stuck one has left behind.
  adopt(before) {
    const known = new Set(this.actions.map((action) => this.prefix + action.token));
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix) && !known.has(key));
    const left = keys.map((key) => JSON.parse(localStorage.getItem(key))).filter((action) => action?.order < before);
    if (!left.length) return;
    this.actions = [...this.actions, ...left].sort((one, other) => one.order - other.order);
    this.flush();
  }

  // Sending twice is safe, since the server stores each token once.
  async flush() {
    this.dispatchEvent(new Event("change"));
    if (this.isSending) return;
    this.isSending = true;
    while (this.actions.length) {
      const actions = this.actions.slice(0, MOST_SENT);
      try {
        const { outcomes } = await this.server.post("save", { actions });
        this.failure = null;
        actions.forEach((action, place) => this.acknowledge(action, outcomes[place]));
      } catch (error) {
        this.failure = error.message;
      }
      this.dispatchEvent(new Event("change"));
      if (this.failure) await pause();
    }
    this.isSending = false;
  }

  acknowledge(action, outcome) {
    localStorage.removeItem(this.prefix + action.token);
    this.actions = this.actions.filter((each) => each !== action);
    this.dispatchEvent(new CustomEvent("outcome", { detail: { action, ...outcome } }));
  }
}
