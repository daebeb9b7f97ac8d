// One tab's place at the desk: the cards in hand, the first of which is on screen, and the way back through them.

const POLL_MS = 2000;
const WAITING_POLL_MS = 300;

class Seat {
  constructor(project) {
    Object.assign(this, { project, id: newToken(), labeler: "", cards: [], answered: [], onChange: null });
    this.outbox = new Outbox(project, (actions) => this.post("save", { actions }), () => this.afterSaving());
    addEventListener("pagehide", () => this.post("leave").catch(() => {}));
    addEventListener("beforeunload", (event) => this.outbox.failure && event.preventDefault());
  }

  post(route, content) {
    return post(route, { project: this.project, seat: this.id, labeler: this.labeler, ...content });
  }

  sit(labeler, onChange) {
    if (labeler !== this.labeler) this.answered = [];
    Object.assign(this, { labeler, onChange, cards: [], hand: null });
    this.outbox.flush();
    this.refill();
  }

  // The outbox goes on sending while another page is open.
  leave() {
    this.onChange = null;
    this.post("leave").catch(() => {});
  }

  answer(categories) {
    const card = this.cards.shift();
    const action = { token: newToken(), labeler: this.labeler, query: card.query, text: card.text, categories };
    this.answered.push({ card, action });
    this.outbox.add(action);
    if (this.cards.length < 2) this.refill();
  }

  undo() {
    const { card, action } = this.answered.pop();
    this.cards = [{ ...card, earlierAnswer: action.categories ?? [] }, ...this.without(card.query)];
    this.outbox.add({ ...action, token: newToken(), undoes: action.token });
  }

  without(query) {
    return this.cards.filter((card) => card.query !== query);
  }

  afterSaving() {
    this.onChange?.();
    if (!this.outbox.failure) this.refill();
  }

  async refill() {
    clearTimeout(this.timer);
    this.isWanted = this.isDealing;
    if (this.isDealing || !this.onChange) return;
    this.isDealing = true;
    await this.deal();
    this.isDealing = false;
    this.onChange?.();
    this.timer = setTimeout(() => this.refill(), this.isWanted ? 0 : this.cards.length ? POLL_MS : WAITING_POLL_MS);
  }

  async deal() {
    const [labeler, held] = [this.labeler, this.cards.map((card) => card.query)];
    try {
      const reply = await this.post("deal", { held, unsaved: this.outbox.actions.map((action) => action.query) });
      Object.assign(this, reply, { failure: null });
      if (labeler === this.labeler) this.take(reply.hand.cards, held);
    } catch (error) {
      this.failure = error.message;
    }
  }

  // Keys were pressed while the request was under way, so the reply only refreshes cards and adds new ones.
  take(dealt, held) {
    const fresh = new Map(dealt.map((card) => [card.query, card]));
    const isPinned = (card, place) => place === 0 || card.earlierAnswer;
    const kept = this.cards.filter((card, place) => isPinned(card, place) || fresh.has(card.query));
    this.cards = kept.map((card) => (card.earlierAnswer ? card : (fresh.get(card.query) ?? card)));
    if (this.outbox.failure) return; // no further work is invited while none can be saved
    const known = new Set([...held, ...this.cards.map((card) => card.query)]);
    this.cards.push(...dealt.filter((card) => !known.has(card.query)));
  }
}
