// Requests to the server, and the category list, which every reply keeps current.

import { searchable } from "./matching.js";

const TIMEOUT_MS = 15000;
const RETRY_MS = 1000;

export const pause = () => new Promise((resume) => setTimeout(resume, RETRY_MS));

// Not randomUUID, which plain HTTP beyond loopback lacks.
export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Server extends EventTarget {
  constructor(project) {
    super();
    Object.assign(this, { project, categories: { version: "", names: [], entries: [], maxLabels: 1, byName: new Map(), parents: new Set() } });
  }

  async post(route, content = {}) {
    const body = JSON.stringify({ project: this.project, categories_version: this.categories.version, ...content });
    const request = { method: "POST", body, keepalive: route === "leave", signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(`/desk/${route}`, request).catch(() => null);
    if (response?.status === 401) throw new Error("The access token has changed. Open the new address in this browser.");
    const reply = await response?.json().catch(() => null); // a proxy answers in HTML for a server that is down
    if (!reply) throw new Error("The server does not answer.");
    if (!response.ok) throw new Error(reply.error);
    if (reply.categories) this.takeCategories(reply.categories);
    return reply;
  }

  // If this fails, the list stays as it was, and the server checks each answer anyway.
  refreshCategories() {
    return this.post("categories").catch(() => {});
  }

  // The pickers of one page share one request.
  async knowing(version) {
    while (version !== this.categories.version && version !== this.askedFor) {
      await (this.asking ??= this.post("categories").then(() => (this.askedFor = version), pause).finally(() => (this.asking = null)));
    }
  }

  takeCategories({ version, names, max_labels }) {
    if (version === this.categories.version) return;
    const byName = new Map(names.map((name) => [name, searchable(name)]));
    const entries = [...byName.values()];
    const parents = new Set(entries.flatMap(({ levels }) => levels.slice(1).map((_, depth) => levels.slice(0, depth + 1).join("\\"))));
    this.categories = { version, names, entries, maxLabels: max_labels, byName, parents };
    this.dispatchEvent(new Event("categories"));
  }
}
