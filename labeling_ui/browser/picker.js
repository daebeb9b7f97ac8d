// The category picker of every page: a box with the picks and the typed letters, and the list under it.

import { DIGITS } from "./choice.js";
import { element } from "./dom.js";

const ROWS_AT_ONCE = 60;
const SCROLL_MARGIN = 200;

export class Picker {
  // `onChange(hint)` follows every change, and `onEnter()` an Enter with no line outlined.
  // `notes(name)` gives the two texts at the end of a line.
  constructor(root, label, { onChange, onEnter = () => {}, notes = () => ["", ""] }) {
    Object.assign(this, { root, onChange, onEnter, notes, choice: null });
    this.picks = element("span", "picks");
    this.input = Object.assign(element("input", "find"), { role: "combobox", ariaLabel: label, ariaExpanded: "true" });
    Object.assign(this.input, { placeholder: "Type to find a category", autocomplete: "off", spellcheck: false });
    this.input.setAttribute("aria-controls", "options");
    this.list = Object.assign(element("ul", "options"), { id: "options", role: "listbox", ariaLabel: "Matches", tabIndex: -1 });
    this.empty = Object.assign(element("p", "empty"), { role: "status" });
    root.replaceChildren(element("div", "entry", this.picks, this.input), element("div", "found", this.empty, this.list));
    this.input.oninput = () => this.change((choice) => choice.type(this.input.value));
    this.list.onscroll = () => this.onScroll();
    root.onmousedown = (event) => event.target !== this.input && event.preventDefault(); // the box keeps the focus
    root.onclick = (event) => this.onClick(event);
  }

  show(choice) {
    this.choice = choice;
    this.picks.replaceChildren(...choice.shownPicks.map((name) => this.pick(name)));
    if (this.input.value !== choice.typed) this.input.value = choice.typed;
    this.empty.textContent = choice.listed.length ? "" : choice.typed ? `No category matches “${choice.typed}”.` : "There are no categories yet.";
    this.list.replaceChildren();
    this.extend(Math.max(choice.cursor, 0) + ROWS_AT_ONCE);
    const outlined = this.list.querySelector(".cursor");
    outlined?.scrollIntoView({ block: "nearest" });
    if (outlined) this.input.setAttribute("aria-activedescendant", outlined.id);
    else this.input.removeAttribute("aria-activedescendant");
  }

  change(edit) {
    if (!this.choice) return;
    const hint = edit(this.choice) ?? "";
    this.show(this.choice);
    this.onChange(hint);
    return hint;
  }

  // The picks to save, or null if the letters in the box name none.
  finish() {
    if (this.choice.cursor >= 0 && this.change((choice) => choice.addOutlined())) return null;
    return this.choice.picks;
  }

  // Returns whether the key was one of the picker's.
  press(event) {
    const { key, ctrlKey, metaKey, altKey, isComposing, repeat } = event;
    const edit = this.choice && !(ctrlKey || metaKey || altKey || isComposing) && this.editFor(key);
    if (!edit) return false;
    event.preventDefault();
    if (repeat && !key.startsWith("Arrow")) return true;
    if (key === "Enter" && this.choice.cursor < 0) this.onEnter();
    else this.change(edit);
    return true;
  }

  editFor(key) {
    const { typed } = this.choice;
    const isAtEnd = this.input.selectionStart === typed.length;
    if (/^\d$/.test(key)) return isAtEnd && ((choice) => choice.digit(key));
    return {
      Enter: (choice) => choice.toggle(choice.listed[choice.cursor]),
      Escape: (choice) => (choice.cursor >= 0 ? choice.type("") : choice.set([])),
      Backspace: !typed && ((choice) => choice.set(choice.shownPicks.slice(0, -1))),
      ArrowRight: isAtEnd && this.choice.canDescend && ((choice) => choice.descend()),
      ArrowLeft: isAtEnd && this.choice.isInTree && ((choice) => choice.ascend()),
      ArrowDown: (choice) => choice.move(1),
      ArrowUp: (choice) => choice.move(-1),
    }[key];
  }

  onClick({ target }) {
    const [option, pick] = [target.closest("[role=option]"), target.closest(".pick")];
    this.input.focus({ preventScroll: true });
    if (option) this.change((choice) => choice.toggle(option.title));
    else if (pick) this.change((choice) => (choice.isProposal ? choice.add(pick.value) : choice.remove(pick.value)));
  }

  onScroll() {
    const { scrollTop, clientHeight, scrollHeight, children } = this.list;
    if (scrollTop + clientHeight > scrollHeight - SCROLL_MARGIN) this.extend(children.length + ROWS_AT_ONCE);
  }

  extend(rows) {
    const first = this.list.children.length;
    this.list.append(...this.choice.listed.slice(first, rows).map((name, place) => this.option(name, first + place)));
  }

  pick(name) {
    const { isProposal } = this.choice;
    const title = isProposal ? "Pick this one" : "Take this one off";
    return Object.assign(element("button", isProposal ? "pick proposed" : "pick", name), { value: name, title, tabIndex: -1 });
  }

  option(name, place) {
    const { choice } = this;
    const [leaf, [reasons, chance]] = [name.lastIndexOf("\\", name.length - 2) + 1, this.notes(name)];
    const more = choice.isInTree && choice.parents.has(name.replace(/\\$/, "")) ? " ›" : "";
    const option = element(
      "li",
      place === choice.cursor ? "cursor" : "",
      element("kbd", "", choice.isNumbered && place < DIGITS ? String(place + 1) : ""),
      element("span", "name", element("span", "parents", element("bdi", "", name.slice(0, leaf))), element("span", "leaf", name.slice(leaf).replace(/\\$/, "") + more)),
      element("span", "reasons", reasons),
      element("span", "chance", chance),
    );
    const ariaSelected = String(choice.shownPicks.includes(name));
    return Object.assign(option, { id: `option-${place}`, role: "option", title: name, ariaSelected });
  }
}

// For pages with no room for a standing list: it drops down while the person types, or on a click.
export class DropDownPicker extends Picker {
  constructor(root, label, handlers) {
    super(root, label, handlers);
    root.classList.add("drop-down");
    this.input.onclick = () => this.open(true);
    this.input.onblur = () => this.open(false);
    this.input.onkeydown = (event) => {
      event.stopPropagation(); // Streamlit has shortcuts of its own, and cannot see that this is a text box
      if (event.key === "Escape" && this.isOpen && this.choice?.cursor < 0) this.open(false);
      else this.press(event);
    };
  }

  show(choice) {
    this.open(choice.cursor >= 0 && this.input.matches(":focus"));
    super.show(choice);
  }

  // A digit can only pick a line that is on screen.
  editFor(key) {
    return /^\d$/.test(key) && !this.isOpen ? null : super.editFor(key);
  }

  open(isOpen) {
    this.isOpen = isOpen;
    this.input.ariaExpanded = String(isOpen);
    this.root.classList.toggle("open", isOpen);
    const { top, bottom } = this.root.getBoundingClientRect();
    this.root.classList.toggle("upwards", innerHeight - bottom < Math.min(top, this.list.parentElement.offsetHeight));
  }
}
