// Draws the desk. People's text enters the page only as text nodes.

const MOST_LISTED = 400;
const LONG_QUERY = 60;
const WEB_SEARCH = "https://duckduckgo.com/?q=";

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function described({ text, categories, undoes }) {
  if (undoes) return `undo on “${text}”`;
  return `“${text}” → ${categories === null ? "skipped" : categories.join(", ") || "none applies"}`;
}

function reasonsOf({ in_cluster, like }) {
  return [in_cluster && `${in_cluster} in this cluster`, like && `like “${like}”`].filter(Boolean).join(" · ");
}

class View {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
  }

  // Leaves unchanged text alone, since rewriting it would clear a selection and make screen readers repeat it.
  write(selector, text) {
    const target = this.find(selector);
    if (target.textContent !== text) target.textContent = text;
    return target;
  }

  showCard(card) {
    this.find(".card").hidden = !card;
    this.write(".query", card?.text ?? "").classList.toggle("long", card?.text.length > LONG_QUERY);
    if (!card) return;
    this.write(".count", `Stands for ${counted(card.count, "query", "queries")}`);
    this.find(".web").href = WEB_SEARCH + encodeURIComponent(card.text);
    this.find(".blind").hidden = !card.blind;
    this.find(".cluster").hidden = card.cluster === null;
    this.write(".cluster h2", `Its cluster, of ${counted(card.cluster_size, "query", "queries")}`);
    this.write(".terms", card.cluster_name);
    if (this.find(".members").textContent === card.members.join("")) return;
    this.find(".members").replaceChildren(...card.members.map((text) => element("li", "", element("bdi", "", text))));
  }

  showChoice(choice) {
    const pick = (name) => element("button", choice.isProposal ? "pick proposed" : "pick", name);
    this.find(".picks").replaceChildren(...choice.picks.map((name) => Object.assign(pick(name), { value: name })));
    const [input, list] = [this.find(".find"), this.find(".options")];
    if (input.value !== choice.typed) input.value = choice.typed;
    input.setAttribute("aria-activedescendant", `option-${choice.cursor}`);
    list.replaceChildren(...choice.listed.slice(0, MOST_LISTED).map((name, place) => this.option(choice, name, place)));
    list.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  }

  option(choice, name, place) {
    const suggestion = choice.card.suggestions.find((each) => each.category === name);
    const leaf = name.lastIndexOf("\\") + 1;
    const option = element(
      "li",
      place === choice.cursor ? "cursor" : "",
      element("kbd", "", choice.isNumbered && place < DIGITS ? String(place + 1) : ""),
      element("span", "name", element("span", "parents", name.slice(0, leaf)), name.slice(leaf)),
      element("span", "reasons", suggestion ? reasonsOf(suggestion) : ""),
      element("span", "chance", suggestion ? `${Math.round(100 * suggestion.probability)}%` : ""),
    );
    const ariaSelected = String(choice.picks.includes(name));
    return Object.assign(option, { id: `option-${place}`, role: "option", title: name, ariaSelected });
  }

  showSeat(seat) {
    const { labeled, per_minute } = seat.hand?.pace ?? {};
    const speed = per_minute ? ` · ${per_minute.toFixed(0)} a minute` : "";
    this.write(".pace", seat.hand ? `${labeled.toLocaleString("en")} labelled${speed}` : "");
    for (const action of ["save", "none", "skip"]) this.find(`[data-action=${action}]`).disabled = !seat.cards.length;
    this.find("[data-action=undo]").disabled = !seat.answered.length;
    this.write(".trend", seat.hand?.trend ?? "");
    this.showWaiting(seat);
    this.showOutbox(seat.outbox);
    this.showAlerts(seat);
  }

  showWaiting({ cards, hand, activity, outbox, failure }) {
    const isStuck = Boolean(failure || outbox.failure);
    const isDone = hand?.cards.length === 0 && !hand.is_preparing && !outbox.actions.length;
    const stage = hand?.is_preparing ? activity : null;
    const working = hand?.is_preparing ? `${stage?.task ?? "Picking the first queries"}…` : "Loading…";
    const done = "Nothing is left for you to label. Download the results on the Data page.";
    this.find(".waiting").hidden = cards.length > 0;
    this.write(".waiting p", isStuck ? "Waiting for the server." : isDone ? done : working);
    const bar = Object.assign(this.find("progress"), { hidden: isDone || isStuck });
    if (stage?.total > 1) bar.value = stage.done / stage.total;
    else bar.removeAttribute("value");
  }

  showOutbox({ actions, failure, lastSaved }) {
    const waiting = counted(actions.length, "answer", "answers");
    const [state, text] = failure
      ? ["failed", `Not saved: ${waiting}. ${failure} Keep this tab open; it keeps trying.`]
      : actions.length
        ? ["saving", `Saving ${waiting}…`]
        : lastSaved
          ? ["saved", `Saved: ${described(lastSaved)}`]
          : ["idle", "Digits pick, letters find, Backspace takes the last pick off."];
    this.write(".status", text).dataset.state = state;
  }

  showAlerts({ hand, outbox, failure }) {
    const alerts = [
      ...[...outbox.refusals.values()].map(({ action, reason }) => `Not saved: ${described(action)}. ${reason}`),
      ...Object.entries(hand?.failures ?? {}).map(([task, reason]) => `${task} failed. ${reason}`),
      ...(failure && !outbox.failure ? [failure] : []),
    ].map((text) => element("p", "", text));
    const box = this.find(".alerts");
    if (box.textContent !== alerts.map((alert) => alert.textContent).join("")) box.replaceChildren(...alerts);
  }
}
