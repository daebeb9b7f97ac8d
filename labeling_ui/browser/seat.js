// One tab's place at the desk: the cards in hand, the first of which is on screen, and the way back through them.

import { DIGITS } from "./choice.js";
import { outboxOf } from "./outbox.js";
import { newToken } from "./server.js";

const POLL_MS = 2000;
const WAITING_POLL_MS = 300;
const MOST_UNDOS = 200;

export class Seat {
  constructor(project) {
    Object.assign(this, { project, id: newToken(), labeler: "", cards: [], answered: [], onChange: null });
    this.outbox = outboxOf(project);
    this.outbox.addEventListener("outcome", ({ detail }) => this.onOutcome(detail));
    this.outbox.addEventListener("change", () => this.onChange?.());
    addEventListener("pagehide", () => this.leave());
  }

  post(route, content) {
    return this.outbox.server.post(route, { seat: this.id, labeler: this.labeler, ...content });
  }

  sit(labeler, onChange) {
    Object.assign(this, { labeler, onChange, cards: [], hand: null, key: `protolabel answered ${this.project} ${labeler}` });
    this.answered = JSON.parse(sessionStorage.getItem(this.key) ?? "[]"); // so that undo survives a reload
    this.refill();
  }

  leave() {
    this.post("leave").catch(() => {});
  }

  stand() {
    this.onChange = null;
    this.leave();
  }

  remember(answered) {
    this.answered = answered.slice(-MOST_UNDOS);
    sessionStorage.setItem(this.key, JSON.stringify(this.answered));
  }

  answer(categories) {
    const { undone, earlierAnswer, ...card } = this.cards.shift();
    const { query, seen, text } = card;
    const action = this.outbox.add({ kind: "card", labeler: this.labeler, query, seen, about: `“${text}”`, categories });
    this.remember([...this.answered, { card: { ...card, ranking: card.ranking.slice(0, DIGITS) }, action }]);
    if (this.cards.length < 2) this.refill();
  }

  undo() {
    const { card, action } = this.answered.at(-1);
    this.remember(this.answered.slice(0, -1));
    this.cards = [{ ...card, earlierAnswer: action.categories ?? [], undone: action }, ...this.without(card.query)];
    this.outbox.add({ kind: "take_back", undoes: action.token, query: card.query, about: action.about });
  }

  without(query) {
    return this.cards.filter((card) => card.query !== query);
  }

  onOutcome({ action, is_saved }) {
    this.lastSaved = is_saved ? action : null;
    const refused = !is_saved && this.answered.find((each) => each.action.token === action.token);
    if (refused) this.bringBack(refused);
    this.refill();
  }

  // A refused card is shown again at once, unless the person has begun on the next, whose keys it must not get.
  bringBack(refused) {
    const card = { ...refused.card, earlierAnswer: refused.action.categories, seen: null }; // the refusal says what is new
    const isLatest = refused === this.answered.at(-1);
    this.remember(this.answered.filter((each) => each !== refused));
    if (!card.earlierAnswer) return; // a skip always gets past a query that can take no answer
    this.cards = this.without(card.query).toSpliced(isLatest && !this.hasBegun ? 0 : 1, 0, card);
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
    const unsaved = this.outbox.actions.flatMap((action) => action.queries ?? action.query);
    try {
      const { hand, activity } = await this.post("deal", { held, unsaved });
      const { names } = this.outbox.server.categories;
      const cards = hand.cards.map((card) => ({ ...card, ranking: card.ranking.map((place) => names[place]) }));
      Object.assign(this, { hand, activity, failure: null });
      if (labeler === this.labeler) this.take(cards, held);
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
