// The card's keys and clicks.

import { CardView, notesOn } from "./card_view.js";
import { Choice } from "./choice.js";
import { Picker } from "./picker.js";
import { Seat } from "./seat.js";

const READING_MS = 150; // a key that answers an untouched card sooner than this was meant for the card before
const BOTTOM_MARGIN = 10;
const OWNERS_OF_KEYS = "input, textarea, [role=menu], [role=dialog]";

class Desk {
  constructor(root, seat, openCluster) {
    Object.assign(this, { root, seat, openCluster, view: new CardView(root), listening: new AbortController() });
    this.server = seat.outbox.server;
    this.picker = new Picker(this.view.find(".picker"), "Find a category", {
      onChange: (hint) => this.afterPicking(hint),
      onEnter: () => this.run("save"),
      notes: (name) => notesOn(this.card, name),
    });
    const listen = (target, type, handler) =>
      target.addEventListener(type, handler, { capture: true, signal: this.listening.signal });
    listen(window, "keydown", (event) => this.onKey(event));
    listen(window, "mousedown", () => (this.isTabbing = false));
    listen(window, "resize", () => this.fit());
    listen(root, "click", (event) => this.onClick(event));
    listen(this.server, "categories", () => this.followCategories());
  }

  fit() {
    const top = Math.max(0, this.root.getBoundingClientRect().top);
    this.root.style.setProperty("--room", `${innerHeight - top - BOTTOM_MARGIN}px`);
  }

  draw() {
    const [card] = this.seat.cards;
    const isBlank = !this.seat.hasBegun && !this.picker.choice?.isNumbered; // only then may late suggestions appear
    const isNew = card?.query !== this.card?.query || card?.earlierAnswer !== this.card?.earlierAnswer;
    this.view.showCard(card);
    if (isNew || (card?.ranking.length && isBlank)) this.begin(card);
    this.view.showSeat(this.seat);
    this.fit();
  }

  begin(card) {
    Object.assign(this, { card, isPainted: false, since: performance.now() });
    this.seat.hasBegun = false;
    this.picker.choice = null;
    this.view.write(".hint", "");
    this.view.find("[data-action=add]").hidden = true;
    if (!card) return;
    const { ranking, earlierAnswer, proposed } = card;
    this.picker.show(new Choice(this.server.categories, { ranking, picks: earlierAnswer ?? proposed, isProposal: !earlierAnswer }));
    this.picker.list.scrollTop = 0;
    requestAnimationFrame(() => (this.isPainted = true));
    if (!document.activeElement.matches("input")) this.picker.input.focus({ preventScroll: true });
  }

  afterPicking(hint) {
    this.seat.hasBegun = true;
    this.view.write(".hint", hint);
    this.view.find("[data-action=add]").hidden = !this.picker.choice.typed;
  }

  followCategories() {
    const { choice } = this.picker;
    if (!choice) return;
    this.view.write(".hint", choice.follow(this.server.categories) ?? "");
    this.picker.show(choice);
  }

  onKey(event) {
    const [[target], { input }] = [event.composedPath(), this.picker];
    if (event.key === "Tab") this.isTabbing = true;
    const isElsewhere = target.closest(OWNERS_OF_KEYS) || (this.isTabbing && target.matches("a, button"));
    if ((target !== input && isElsewhere) || event.isComposing) return;
    event.stopPropagation(); // Streamlit has shortcuts of its own
    const command = this.commandFor(event);
    if (command) {
      event.preventDefault();
      if (!event.repeat) this.run(command);
    } else if (!this.picker.press(event) && !event.ctrlKey && !event.metaKey) {
      if (event.key.length === 1 || event.key === "Backspace") input.focus();
    }
  }

  commandFor({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    const { choice } = this.picker;
    if (key === "Enter" && this.adding) return "saveOnceAdded";
    if (key === "Enter" && shiftKey && choice?.typed) return "add";
    if (choice?.typed || altKey) return null;
    if (ctrlKey || metaKey) return key.toLowerCase() === "z" ? (shiftKey ? "redo" : "undo") : null;
    if (key === "0") return choice?.digitRun ? null : "none"; // straight after other digits it is text, as in "401k"
    return { ArrowRight: "skip", ArrowLeft: "undo" }[key];
  }

  onClick({ target }) {
    const button = target.closest("[data-action]");
    if (target.closest(".together")) this.openCluster(this.seat.cards[0].cluster); // it may have come late
    if (!button) return;
    this.run(button.dataset.action);
    this.picker.input.focus({ preventScroll: true });
  }

  run(command) {
    const commands = {
      save: () => this.save(),
      add: () => (this.adding ??= this.addCategory().finally(() => (this.adding = null))),
      saveOnceAdded: () => this.adding.then((isPicked) => isPicked && this.run("save")),
      none: () => this.answer([]),
      skip: () => this.answer(null),
      undo: () => this.seat.answered.length && this.seat.undo(),
      redo: () => this.card.undone && this.seat.answer(this.card.undone.categories),
    };
    if (this.card || command === "undo") commands[command]();
    this.draw();
  }

  // Makes a category of the typed letters, and picks it. Returns whether that was done on this card.
  async addCategory() {
    const { choice } = this.picker;
    const reply = await this.server.post("add", { name: choice.typed }).catch((error) => ({ refusal: error.message }));
    if (choice !== this.picker.choice) return false;
    return !this.picker.change(() => reply.refusal ?? choice.add(reply.name));
  }

  save() {
    const picks = this.picker.finish();
    if (picks?.length) this.answer(picks);
    else if (picks) this.view.write(".hint", "Pick a category, or press 0.");
  }

  answer(categories) {
    const isRead = this.seat.hasBegun || performance.now() - this.since >= READING_MS;
    if (this.isPainted && isRead) this.seat.answer(categories);
  }
}

let desk, seat;

function close() {
  desk?.listening.abort();
  desk?.seat.stand();
  desk = null;
}

// Streamlit calls this again whenever the page reruns. The seat outlives the component, to hear of refusals.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".desk");
  if (desk?.root !== root || seat.labeler !== data.labeler || seat.project !== data.project) {
    desk?.listening.abort();
    if (seat?.project !== data.project) {
      close();
      seat = new Seat(data.project);
    }
    const opened = (desk = new Desk(root, seat, (cluster) => setTriggerValue("cluster", cluster)));
    seat.sit(data.labeler, () => opened.draw());
    document.activeElement.blur();
    desk.draw();
  }
  return () => desk?.root === root && !root.isConnected && close();
}
