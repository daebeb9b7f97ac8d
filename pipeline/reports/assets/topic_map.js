// A zoomable treemap of the cluster tree, for the report and the screen. People's text only ever becomes text nodes.

const MOST_TILES = 40;
const PIXELS_PER_TILE = 15000;
const MOST_IN_LEGEND = 14;
const HUES = [255, 55, 150, 15, 305, 195, 100, 345, 225, 125, 280, 35];

// `data.nodes` holds the clusters, then the groups, the root last. `data.chosen` is the node to start from.
function drawTopicMap(host, data, onChoose = () => {}) {
  const nodes = data.nodes;
  const root = nodes.length - 1;
  const parents = new Map(nodes.flatMap((node, id) => node.children.map((child) => [child, id])));
  const colours = categoryColours(nodes);
  // The screen calls again after every change, and the view must stay where it was.
  const view = (host.view ??= { trail: [root], chosen: root, byCategory: true });
  if (data.chosen !== undefined && view.chosen === root && !host.resizes && data.chosen !== root) {
    view.chosen = data.chosen;
    view.trail = [...new Set([root, nodes[data.chosen].children.length ? data.chosen : parents.get(data.chosen)])];
  }

  function choose(id) {
    const place = view.trail.indexOf(id);
    if (place >= 0) view.trail.length = place + 1;
    else if (nodes[id].children.length) view.trail.push(id);
    view.chosen = id;
    draw();
    (host.querySelector(".tile[aria-pressed=true]") ?? host.querySelector("nav button:last-child")).focus({ preventScroll: true });
    onChoose(id);
  }

  function draw() {
    const byCategory = view.byCategory && colours.size > 0;
    const area = element("div", "tiles");
    host.className = `topic-map ${isDark(host.parentElement ?? host) ? "dark" : "light"}`;
    host.replaceChildren(toolbar(byCategory), area);
    const { clientWidth: width, clientHeight: height } = area;
    const count = Math.max(4, Math.min(MOST_TILES, (width * height) / PIXELS_PER_TILE));
    const shown = frontier(nodes, view.trail.at(-1), count);
    const fullest = Math.max(...shown.map((id) => coverage(nodes[id])));
    const paint = (node) => (byCategory ? colours.get(node.top_level) : coverageColour(node, fullest));
    for (const [id, box] of layOut(nodes, shown, { x: 0, y: 0, width, height })) {
      area.append(tile(id, box, paint(nodes[id]), byCategory));
    }
    host.append(byCategory ? categoryLegend(shown.map((id) => nodes[id]), colours) : coverageLegend(fullest));
    if (nodes[view.chosen].details) host.append(panel(nodes[view.chosen]));
  }

  function toolbar(byCategory) {
    const trail = element("nav");
    trail.setAttribute("aria-label", "Zoom");
    trail.append(...view.trail.map((id) => button(id === root ? "All topics" : nodes[id].name, () => choose(id))));
    const modes = element("div", "modes");
    for (const [label, mode] of [["Predicted category", true], ["Label coverage", false]]) {
      const control = button(label, () => { view.byCategory = mode; draw(); }, mode === byCategory);
      control.disabled = mode && !colours.size;
      modes.append(control);
    }
    return element("div", "toolbar", trail, modes);
  }

  function tile(id, box, colour, byCategory) {
    const node = nodes[id];
    const made = button("", () => choose(id), id === view.chosen);
    made.className = node.children.length ? "tile group" : "tile";
    made.title = `${node.name}\n${summary(node)}`;
    Object.assign(made.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` });
    tint(made, colour);
    const note = byCategory ? node.category?.split("\\").at(-1) : `${number(node.labelled)} labelled`;
    made.append(element("b", "", node.name), element("span", "", [number(node.size), note].filter(Boolean).join(" · ")));
    return made;
  }

  let drawnWidth = host.clientWidth;
  host.resizes?.disconnect();
  host.resizes = new ResizeObserver(() => {
    if (host.clientWidth !== drawnWidth) requestAnimationFrame(draw);
    drawnWidth = host.clientWidth;
  });
  host.resizes.observe(host);
  matchMedia("(prefers-color-scheme: dark)").onchange = draw;
  draw();
}

// The nodes to show under `top`: the largest group is opened until there are enough. Relatives stay neighbours.
function frontier(nodes, top, count) {
  const shown = [top];
  while (shown.length < count) {
    const groups = shown.filter((id) => nodes[id].children.length);
    if (!groups.length) break;
    const largest = groups.reduce((one, other) => (nodes[other].size > nodes[one].size ? other : one));
    shown.splice(shown.indexOf(largest), 1, ...nodes[largest].children);
  }
  return shown;
}

// Halves the list by size and the box along its longer side, which keeps tiles nearly square and in order.
function layOut(nodes, ids, box) {
  if (ids.length === 1) return [[ids[0], box]];
  let total = 0;
  const sums = ids.map((id) => (total += nodes[id].size));
  const gaps = sums.slice(0, -1).map((sum) => Math.abs(sum - total / 2));
  const cut = gaps.indexOf(Math.min(...gaps)) + 1;
  const [start, extent] = box.width > 1.3 * box.height ? ["x", "width"] : ["y", "height"];
  const first = (box[extent] * sums[cut - 1]) / total;
  return [
    ...layOut(nodes, ids.slice(0, cut), { ...box, [extent]: first }),
    ...layOut(nodes, ids.slice(cut), { ...box, [start]: box[start] + first, [extent]: box[extent] - first }),
  ];
}

// Top-level categories by size. Past the last hue, the hues come round again in weaker tints.
function categoryColours(nodes) {
  const ranked = largestFirst(nodes.filter((node) => !node.children.length), nodes);
  const colour = (rank) => ({ hue: HUES[rank % HUES.length], strength: [1, 0.5, 0.25][Math.floor(rank / HUES.length) % 3] });
  return new Map(ranked.map((name, rank) => [name, colour(rank)]));
}

function largestFirst(counted, others = []) {
  const sizes = new Map(others.map((node) => [node.top_level, 0]));
  for (const node of counted) sizes.set(node.top_level, (sizes.get(node.top_level) ?? 0) + node.size);
  sizes.delete(null);
  return [...sizes.keys()].sort((one, other) => sizes.get(other) - sizes.get(one));
}

const coverage = (node) => node.labelled / node.size;
const coverageColour = (node, fullest) => (node.labelled ? { hue: 150, strength: 0.25 + coverage(node) / fullest } : undefined);

function categoryLegend(shown, colours) {
  const names = largestFirst(shown);
  const keys = names.slice(0, MOST_IN_LEGEND).map((name) => key(name, colours.get(name)));
  return element("div", "legend", ...keys, names.length > MOST_IN_LEGEND ? `and ${names.length - MOST_IN_LEGEND} more` : "");
}

function coverageLegend(fullest) {
  const steps = fullest ? [0.5, 1].map((step) => key(`${percent(step * fullest)} labelled`, { hue: 150, strength: 0.25 + step })) : [];
  return element("div", "legend", key("No labels"), ...steps);
}

function key(text, colour) {
  return element("span", "", tint(element("i"), colour), text);
}

function summary(node) {
  const guess = node.category ? `; predicted ${node.category} for ${percent(node.category_share)}` : "";
  return `Queries: ${number(node.size)}; labelled: ${number(node.labelled)}${guess}`;
}

function panel(node) {
  const lines = node.details.flatMap(([caption, text]) => [element("dt", "", caption), element("dd", "", text)]);
  return element("div", "panel", element("h3", "", node.name), element("p", "", summary(node)), element("dl", "", ...lines));
}

// The page's own text colour tells the theme, in the report and on the screen alike.
function isDark(parent) {
  const [red, green, blue] = getComputedStyle(parent).color.match(/[\d.]+/g).map(Number);
  return red + green + blue > 382;
}

function tint(target, { hue, strength } = { hue: 0, strength: 0 }) {
  target.style.setProperty("--hue", hue);
  target.style.setProperty("--strength", strength);
  return target;
}

function button(text, action, pressed) {
  const made = element("button", "", text);
  made.type = "button";
  made.onclick = action;
  if (pressed !== undefined) made.setAttribute("aria-pressed", pressed);
  return made;
}

// `append` makes text nodes of strings, so nothing is ever parsed as markup.
function element(tag, className = "", ...contents) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...contents);
  return made;
}

const number = (value) => value.toLocaleString("en");
const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
