// What a person has picked on the card on screen, and the list that they pick from.

const DIGITS = 9;

const folded = (text) => text.normalize("NFKC").toLowerCase();
const wordsOf = (text) => folded(text).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

// Names in which each typed word starts a word, then those that merely hold it; the likeliest first within each.
function matching(names, typed) {
  const sought = wordsOf(typed);
  const starts = (name) => sought.every((part) => wordsOf(name).some((word) => word.startsWith(part)));
  const holds = (name) => sought.every((part) => folded(name).includes(part));
  return sought.length ? [...new Set([...names.filter(starts), ...names.filter(holds)])] : names;
}

class Choice {
  // The list is fixed here, so that nothing moves under a person's fingers when the model learns.
  constructor(card, categories, maxLabels) {
    const active = new Set(categories);
    Object.assign(this, { card, maxLabels, typed: "", cursor: -1, isPainted: false, since: performance.now() });
    this.names = [...new Set([...card.ranking, ...categories])].filter((name) => active.has(name));
    this.isProposal = !card.earlierAnswer;
    this.picks = (card.earlierAnswer ?? card.proposed).filter((name) => active.has(name));
    this.listed = this.names;
    requestAnimationFrame(() => (this.isPainted = true));
  }

  // The first nine of a long list in no useful order get no digits.
  get isNumbered() {
    return this.card.ranking.length > 0 || this.typed !== "" || this.names.length <= DIGITS;
  }

  // Only then may suggestions that arrive late be shown on it.
  get isBlank() {
    return !this.isNumbered && this.isProposal && this.cursor < 0;
  }

  type(typed) {
    this.typed = typed.trimStart();
    this.listed = matching(this.names, this.typed);
    this.cursor = this.typed ? 0 : -1;
  }

  // A digit that carries on a name, as in "mp3", is text.
  takesAsText(digit) {
    return this.typed !== "" && matching(this.names, this.typed + digit).length > 0;
  }

  move(step) {
    this.cursor = Math.max(this.typed ? 0 : -1, Math.min(this.cursor + step, this.listed.length - 1));
  }

  // A first pick replaces the proposal, so the same keys give the same answer whatever the model proposed.
  // Returns false if there is no room for another category.
  toggle(name) {
    const own = this.isProposal ? [] : this.picks;
    const removes = own.includes(name) && !this.typed;
    const others = own.filter((each) => each !== name && this.maxLabels > 1);
    if (others.length >= this.maxLabels) return false;
    this.set(removes ? others : [...others, name]);
    return true;
  }

  set(picks) {
    Object.assign(this, { picks, isProposal: false });
    this.type("");
  }
}
