// Draws the card, apart from its picker.

import { counted, element, write } from "./dom.js";
import { described } from "./outbox.js";

const LONG_QUERY = 60;
const WEB_SEARCH = "https://duckduckgo.com/?q=";

// The reasons for a suggested category, and its probability.
export function notesOn(card, name) {
  const suggestion = card.suggestions.find((each) => each.category === name);
  if (!suggestion) return ["", ""];
  const { in_cluster, like, probability } = suggestion;
  const sources = card.machines.filter((each) => each.categories.includes(name)).map((each) => each.source);
  const reasons = [sources.length && `proposed by ${sources.join(", ")}`, in_cluster && `${in_cluster} in this cluster`, like && `like “${like}”`];
  return [reasons.filter(Boolean).join(" · "), `${Math.round(100 * probability)}%`];
}

function proposalText({ source, categories, confidence }) {
  const sure = confidence === null ? "" : ` (${Math.round(100 * confidence)}% sure)`;
  return `${source} proposes: ${categories.join(", ") || "None applies"}${sure}`;
}

export class CardView {
  constructor(root) {
    this.find = (selector) => root.querySelector(selector);
  }

  write(selector, text) {
    return write(this.find(selector), text);
  }

  showCard(card) {
    this.find(".card").hidden = !card;
    this.write(".query", card?.text ?? "").classList.toggle("long", card?.text.length > LONG_QUERY);
    if (!card) return;
    this.write(".count", `Stands for ${counted(card.count, "query", "queries")}`);
    const earlier = card.earlier?.join(", ") || "none applies";
    this.write(".earlier", `Asked again, since the list has changed. It was: ${earlier}`).hidden = !card.earlier;
    this.write(".machines", card.machines.map(proposalText).join(" · ")).hidden = !card.machines.length;
    this.find(".web").href = WEB_SEARCH + encodeURIComponent(card.text);
    this.find(".blind").hidden = !card.blind;
    this.find(".cluster").hidden = card.cluster === null;
    this.write(".cluster h2", `Its cluster, of ${counted(card.cluster_size, "query", "queries")}`);
    this.write(".terms", card.cluster_name);
    if (this.find(".members").textContent === card.members.join("")) return;
    this.find(".members").replaceChildren(...card.members.map((text) => element("li", "", element("bdi", "", text))));
  }

  showSeat(seat) {
    const { labeled, per_minute, traffic_checked, traffic_right } = seat.hand?.pace ?? {};
    const speed = per_minute ? ` · ${per_minute.toFixed(0)} a minute` : "";
    const percent = (share) => `${Math.floor(100 * share)}%`;
    const right = traffic_right == null ? "" : `, about ${percent(traffic_right)} right`;
    const traffic = traffic_checked == null ? "" : ` · ${percent(traffic_checked)} of traffic checked${right}`;
    this.write(".pace", seat.hand ? `${labeled.toLocaleString("en")} labelled${speed}${traffic}` : "");
    for (const action of ["save", "none", "skip"]) this.find(`[data-action=${action}]`).disabled = !seat.cards.length;
    this.find("[data-action=undo]").disabled = !seat.answered.length;
    this.find("[data-action=redo]").hidden = !seat.cards[0]?.undone;
    this.write(".trend", seat.hand?.trend ?? "");
    this.showWaiting(seat);
    this.showStatus(seat);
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

  showStatus({ outbox: { actions, failure }, lastSaved }) {
    const waiting = counted(actions.length, "answer", "answers");
    const [state, text] = failure
      ? ["failed", `Not saved: ${waiting}. ${failure} This browser keeps trying.`]
      : actions.length
        ? ["saving", `Saving ${waiting}…`]
        : lastSaved
          ? ["saved", lastSaved.undoes ? `Undone: ${lastSaved.about}` : `Saved: ${described(lastSaved)}`]
          : ["idle", "Digits pick, letters find, \\ opens the tree, Backspace takes the last pick off."];
    this.write(".status", text).dataset.state = state;
  }

  showAlerts({ hand, outbox, failure }) {
    const alerts = [
      ...Object.entries(hand?.failures ?? {}).map(([task, reason]) => `${task} failed. ${reason}`),
      ...(failure && !outbox.failure ? [failure] : []),
    ].map((text) => element("p", "", text));
    const box = this.find(".alerts");
    if (box.textContent !== alerts.map((alert) => alert.textContent).join("")) box.replaceChildren(...alerts);
  }
}
