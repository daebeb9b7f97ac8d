// Keys and clicks, and the component's entry point.

const READING_MS = 150; // a key that answers an untouched card sooner than this was meant for the card before
const BOTTOM_MARGIN = 10;
const OWNERS_OF_KEYS = "input, textarea, [role=menu], [role=dialog]";
const COMMANDS = { Enter: "enter", ArrowRight: "skip", ArrowLeft: "undo", Escape: "clear", ArrowDown: "down", ArrowUp: "up" };

class Desk {
  constructor(root, seat, openCluster) {
    Object.assign(this, { root, seat, view: new View(root), choice: null, listening: new AbortController() });
    this.input = this.view.find(".find");
    const listen = (target, type, handler) =>
      target.addEventListener(type, handler, { capture: true, signal: this.listening.signal });
    listen(window, "keydown", (event) => this.onKey(event));
    listen(window, "mousedown", () => (this.isTabbing = false));
    listen(window, "resize", () => this.fit());
    listen(this.input, "input", () => this.change(() => this.choice?.type(this.input.value)));
    listen(root, "click", (event) => this.onClick(event, openCluster));
  }

  fit() {
    const top = Math.max(0, this.root.getBoundingClientRect().top);
    this.root.style.setProperty("--room", `${innerHeight - top - BOTTOM_MARGIN}px`);
  }

  draw() {
    const { cards: [card], hand } = this.seat;
    const isNew = card?.query !== this.choice?.card.query;
    this.view.showCard(card);
    if (isNew || (card?.ranking.length && this.choice.isBlank)) {
      this.choice = card && new Choice(card, hand.categories, hand.max_labels);
      if (this.choice) this.view.showChoice(this.choice);
      this.view.find(".options").scrollTop = 0;
      if (!document.activeElement.matches("input")) this.input.focus({ preventScroll: true });
    }
    this.view.showSeat(this.seat);
    this.fit();
  }

  change(action) {
    this.hint("");
    action();
    if (this.choice) this.view.showChoice(this.choice);
    this.draw();
  }

  hint(text) {
    this.view.write(".hint", text);
  }

  onKey(event) {
    const target = event.composedPath()[0];
    if (event.key === "Tab") this.isTabbing = true;
    const isElsewhere = target.closest(OWNERS_OF_KEYS) || (this.isTabbing && target.matches("a, button"));
    if ((target !== this.input && isElsewhere) || event.isComposing) return;
    event.stopPropagation(); // Streamlit has shortcuts of its own
    const command = this.commandFor(event);
    if (!command) {
      if (!event.ctrlKey && !event.metaKey && (event.key.length === 1 || event.key === "Backspace")) this.input.focus();
      return;
    }
    event.preventDefault();
    if (!event.repeat || command === "up" || command === "down") this.run(command);
  }

  commandFor({ key, ctrlKey, metaKey, altKey }) {
    const isTyping = Boolean(this.choice?.typed);
    if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && !isTyping ? "undo" : null;
    if (/^\d$/.test(key)) return this.choice?.takesAsText(key) || (isTyping && key === "0") ? null : key;
    if (isTyping && ["ArrowLeft", "ArrowRight"].includes(key)) return null;
    return key === "Backspace" && !isTyping ? "unpick" : COMMANDS[key];
  }

  onClick({ target, detail }, openCluster) {
    const [option, pick, button] = ["[role=option]", ".pick", "[data-action]"].map((each) => target.closest(each));
    if (option) this.change(() => this.toggle(option.title));
    else if (pick) this.change(() => this.choice.set(this.choice.picks.filter((name) => name !== pick.value)));
    else if (button && (detail < 2 || button.dataset.action !== "save")) this.run(button.dataset.action);
    else if (target.closest(".together")) openCluster(this.seat.cards[0].cluster);
    if (option || pick || button) this.input.focus({ preventScroll: true });
  }

  run(command) {
    const { choice } = this;
    if (command === "undo") return this.seat.answered.length && this.change(() => this.seat.undo());
    if (!choice) return;
    const commands = {
      enter: () => (choice.cursor >= 0 ? this.toggle(choice.listed[choice.cursor]) : commands.save()),
      save: () => (choice.picks.length ? this.answer(choice.picks) : this.hint("Pick a category, or press 0.")),
      none: () => this.answer([]),
      0: () => this.answer([]),
      skip: () => this.answer(null),
      clear: () => (choice.cursor >= 0 ? choice.type("") : choice.set([])),
      unpick: () => choice.set(choice.picks.slice(0, -1)),
      down: () => choice.move(1),
      up: () => choice.move(-1),
    };
    this.change(commands[command] ?? (() => this.toggle(choice.isNumbered ? choice.listed[command - 1] : undefined)));
  }

  toggle(name) {
    if (name === undefined) this.hint(this.choice.typed ? "No such category." : "Type a few letters of the category.");
    else if (!this.choice.toggle(name)) this.hint(`At most ${this.choice.maxLabels} categories. Backspace removes one.`);
  }

  answer(categories) {
    const { isPainted, isProposal, since } = this.choice;
    if (!isPainted || (isProposal && performance.now() - since < READING_MS)) return;
    this.seat.answer(categories);
  }
}

// Streamlit calls this again whenever the page reruns. The seat outlives the component, to finish its saves.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".desk");
  const kept = (window.protolabel ??= {});
  const stand = () => {
    kept.desk?.listening.abort();
    kept.desk?.seat.leave();
    kept.desk = null;
  };
  if (kept.desk?.root !== root || kept.seat.labeler !== data.labeler || kept.seat.project !== data.project) {
    kept.desk?.listening.abort();
    if (kept.seat?.project !== data.project) {
      stand();
      kept.seat = new Seat(data.project);
    }
    const desk = (kept.desk = new Desk(root, kept.seat, (cluster) => setTriggerValue("cluster", cluster)));
    kept.seat.sit(data.labeler, () => desk.draw());
    document.activeElement.blur();
    desk.draw();
  }
  return () => kept.desk?.root === root && stand();
}
