// Answers on their way to the server. One leaves the outbox only when the server has said that it is on disk.

const TIMEOUT_MS = 15000;
const RETRY_MS = 1000;

// Not randomUUID, which plain HTTP beyond loopback lacks.
const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function post(route, message) {
  const request = { method: "POST", body: JSON.stringify(message), keepalive: route === "leave" };
  const response = await fetch(`/desk/${route}`, { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 401) throw new Error("The access token has changed. Reload the page.");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

class Outbox {
  constructor(project, send, onChange) {
    Object.assign(this, { send, onChange, key: `protolabel outbox ${project}` });
    this.actions = JSON.parse(sessionStorage.getItem(this.key) ?? "[]"); // what a reload interrupted
    this.refusals = new Map(); // by query, until it is answered again
    this.failure = null;
    this.lastSaved = null;
    this.isSending = false;
  }

  add(action) {
    this.refusals.delete(action.query);
    this.keep([...this.actions, action]);
    this.flush();
  }

  keep(actions) {
    this.actions = actions;
    sessionStorage.setItem(this.key, JSON.stringify(actions));
  }

  // Sending twice is safe, since the server stores each token once.
  async flush() {
    if (this.isSending) return;
    this.isSending = true;
    while (this.actions.length) {
      const sent = this.actions;
      try {
        this.acknowledge(sent, (await this.send(sent)).refused);
      } catch (error) {
        this.failure = error.message;
      }
      this.onChange();
      if (this.failure) await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    this.isSending = false;
  }

  acknowledge(sent, refused) {
    this.failure = null;
    for (const action of sent) {
      const reason = refused[action.token];
      if (reason) this.refusals.set(action.query, { action, reason });
      this.lastSaved = reason ? null : action;
    }
    this.keep(this.actions.slice(sent.length));
  }
}
