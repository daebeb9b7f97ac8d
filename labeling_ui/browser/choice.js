// What a person has picked so far, and the list that they pick from. Methods that can fail return a hint.

import { levelUnder, matching, spellsAName, startsAName } from "./matching.js";

export const DIGITS = 9;

export class Choice {
  // The order is fixed here, so that nothing moves under a person's fingers when the model learns.
  constructor(categories, { ranking = [], picks = [], isProposal = false, maxLabels = null, without = null } = {}) {
    Object.assign(this, { order: ranking, picks, isProposal, ownLimit: maxLabels, without, typed: "" });
    this.isRanked = ranking.length > 0;
    this.follow(categories);
  }

  // Takes up a changed category list.
  follow({ entries, byName, parents, maxLabels }) {
    const first = new Set(this.order.map((name) => byName.get(name)).filter(Boolean));
    this.entries = [...first].concat(entries.filter((entry) => !first.has(entry))).filter(({ name }) => name !== this.without);
    this.order = this.entries.map(({ name }) => name);
    this.parents = parents;
    this.maxLabels = this.ownLimit ?? maxLabels;
    const gone = this.picks.filter((name) => !byName.has(name));
    this.picks = this.picks.filter((name) => byName.has(name));
    this.digitRun = null;
    this.search(this.typed);
    if (gone.length) return `No longer a category: ${gone.join(", ")}.`;
  }

  // The first nine of a long list in no useful order get no digits.
  get isNumbered() {
    return this.isRanked || this.typed !== "" || this.order.length <= DIGITS;
  }

  // A first pick replaces the proposal, so the same keys give the same answer whatever the model proposed.
  get ownPicks() {
    return this.isProposal ? [] : this.picks;
  }

  get shownPicks() {
    return this.cursor >= 0 ? this.ownPicks : this.picks;
  }

  search(typed) {
    this.typed = typed.trimStart();
    const level = levelUnder(this.entries, this.typed);
    this.isInTree = level.length > 0;
    this.listed = this.isInTree ? level : this.typed ? matching(this.entries, this.typed) : this.order;
    this.cursor = this.typed ? 0 : -1;
  }

  // Digits that were taken for picks become text if a name starts so ("3d"), and picks again if none does ("3dog").
  type(typed) {
    const run = this.digitRun;
    if (run && !this.typed && startsAName(this.entries, run.digits + typed)) {
      run.after = { picks: this.picks, isProposal: this.isProposal };
      return this.resume(run.before, run.digits + typed);
    }
    if (run?.after && typed.startsWith(run.digits)) {
      if (startsAName(this.entries, typed)) return this.search(typed);
      this.digitRun = null;
      return this.resume(run.after, typed.slice(run.digits.length));
    }
    this.digitRun = null;
    this.search(typed);
  }

  resume(picked, typed) {
    Object.assign(this, picked);
    this.search(typed);
  }

  // A digit picks its line, unless it carries on a name ("mp3", "401k") or has no line.
  digit(digit) {
    const line = this.isNumbered ? this.listed[digit - 1] : undefined;
    if (this.typed) {
      const isText = line === undefined || (!this.isInTree && matching(this.entries, this.typed + digit).length > 0);
      return isText ? this.type(this.typed + digit) : this.toggle(line);
    }
    const before = this.digitRun?.before ?? { picks: this.picks, isProposal: this.isProposal };
    const digits = (this.digitRun?.digits ?? "") + digit;
    const isName = digits.length > 1 && (digits.length > 2 ? startsAName : spellsAName)(this.entries, digits);
    if (line === undefined || isName) {
      this.digitRun = null;
      return this.resume(before, digits);
    }
    const hint = this.toggle(line);
    this.digitRun = { digits, before };
    return hint;
  }

  move(step) {
    this.cursor = Math.max(this.typed ? 0 : -1, Math.min(this.cursor + step, this.listed.length - 1));
  }

  // Whether the outlined line has a level under it.
  get canDescend() {
    return this.cursor >= 0 && this.parents.has(this.listed[this.cursor]?.replace(/\\$/, ""));
  }

  descend() {
    this.search(this.listed[this.cursor].replace(/\\?$/, "\\"));
  }

  ascend() {
    const from = this.typed;
    this.search(from === "\\" ? "" : from.replace(/[^\\]*\\$/, "") || "\\");
    if (this.typed) this.cursor = Math.max(0, this.listed.findIndex((line) => line === from || `${line}\\` === from));
  }

  toggle(name) {
    return this.ownPicks.includes(name) && !this.typed ? this.remove(name) : this.add(name);
  }

  add(name) {
    if (name === undefined) return "No category matches. Change the letters, or press Esc.";
    if (name.endsWith("\\")) return this.search(name);
    const others = this.ownPicks.filter((each) => each !== name && this.maxLabels > 1);
    if (others.length >= this.maxLabels) return `At most ${this.maxLabels} categories. Remove one first.`;
    this.set([...others, name]);
  }

  remove(name) {
    this.set(this.picks.filter((each) => each !== name));
  }

  // The outlined line is on screen as a choice, so a save includes it.
  addOutlined() {
    if (this.cursor >= 0) return this.add(this.listed[this.cursor]);
  }

  set(picks) {
    Object.assign(this, { picks, isProposal: false, digitRun: null });
    this.search("");
  }
}
