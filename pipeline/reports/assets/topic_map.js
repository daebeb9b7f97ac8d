// A zoomable treemap of the cluster tree, for the report and the screen. People's text only ever becomes text nodes.

const MOST_TILES = 40;
const PIXELS_PER_TILE = 15000;
const WIDENESS = 1.7; // the shape that tiles aim for, since names read best in wide ones
const HUES = [255, 55, 150, 15, 305, 195, 100, 345, 225, 125, 280, 35];

// `data.nodes` holds the clusters, then the groups, the root last. `data.trail` and `data.chosen` restore a view.
function drawTopicMap(host, data, onChoose = () => {}) {
  const nodes = data.nodes;
  const root = nodes.length - 1;
  const hasModel = nodes[root].category !== null;
  // The screen calls again after every change, and the view must stay where it was.
  const view = (host.view ??= { trail: data.trail ?? [root], chosen: data.chosen ?? root, byCategory: true });

  function choose(id) {
    const place = view.trail.indexOf(id);
    if (place >= 0) view.trail.length = place + 1;
    else if (nodes[id].children.length) view.trail.push(id);
    view.chosen = id;
    draw();
    (host.querySelector(".tile[aria-pressed=true]") ?? host.querySelector("nav button:last-child")).focus({ preventScroll: true });
    onChoose({ trail: [...view.trail], chosen: id });
  }

  function draw() {
    if (!host.isConnected) return; // leaving the page counts as a resize
    const byCategory = view.byCategory && hasModel;
    const area = element("div", "tiles");
    host.className = `topic-map ${isDark(host.parentElement ?? host) ? "dark" : "light"}`;
    host.replaceChildren(toolbar(byCategory), area);
    const { clientWidth: width, clientHeight: height } = area;
    const count = Math.max(4, Math.min(MOST_TILES, (width * height) / PIXELS_PER_TILE));
    const shown = frontier(nodes, view.trail.at(-1), count);
    const fullest = Math.max(...shown.map((id) => coverage(nodes[id])));
    const colours = categoryColours(shown.map((id) => nodes[id]));
    const paint = (node) => (byCategory ? (node.is_uncovered ? undefined : colours.get(node.category)) : coverageColour(node, fullest));
    for (const [id, box] of layOut(nodes, shown, { x: 0, y: 0, width, height })) {
      area.append(tile(id, box, paint(nodes[id]), byCategory));
    }
    host.append(byCategory ? categoryLegend(colours, shown.some((id) => nodes[id].is_uncovered)) : coverageLegend(fullest));
    if (nodes[view.chosen].details) host.append(panel(nodes[view.chosen]));
  }

  function toolbar(byCategory) {
    const trail = element("nav");
    trail.setAttribute("aria-label", "Zoom");
    trail.append(...view.trail.map((id) => button(nodes[id].name, () => choose(id))));
    const modes = element("div", "modes");
    for (const [label, mode] of [["Predicted category", true], ["Label coverage", false]]) {
      const control = button(label, () => { view.byCategory = mode; draw(); }, mode === byCategory);
      control.disabled = mode && !hasModel;
      modes.append(control);
    }
    return element("div", "toolbar", trail, modes);
  }

  function tile(id, box, colour, byCategory) {
    const node = nodes[id];
    const made = button("", () => choose(id), id === view.chosen);
    made.className = node.children.length ? "tile group" : "tile";
    made.classList.toggle("uncovered", byCategory && node.is_uncovered);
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

// The nodes to show under `top`, largest first. The largest group is opened until there are enough.
function frontier(nodes, top, count) {
  const shown = [top];
  while (shown.length < count) {
    const place = shown.findIndex((id) => nodes[id].children.length);
    if (place < 0) break;
    shown.splice(place, 1, ...nodes[shown[place]].children);
    shown.sort((one, other) => nodes[other].size - nodes[one].size);
  }
  return shown;
}

// A squarified treemap (Bruls, Huizing and van Wijk): a strip takes tiles for as long as their worst shape improves.
function layOut(nodes, ids, box) {
  if (!ids.length) return [];
  const sum = (some) => some.reduce((total, id) => total + nodes[id].size, 0);
  const isWide = box.width > WIDENESS * box.height;
  const [start, depth, along, length] = isWide ? ["x", "width", "y", "height"] : ["y", "height", "x", "width"];
  const strip = (count) => {
    const some = ids.slice(0, count);
    const tiles = some.map((id, place) => ({
      [start]: box[start],
      [depth]: (box[depth] * sum(some)) / sum(ids),
      [along]: box[along] + (box[length] * sum(some.slice(0, place))) / sum(some),
      [length]: (box[length] * nodes[id].size) / sum(some),
    }));
    return { tiles, worst: Math.max(...tiles.map((tile) => Math.abs(Math.log(tile.width / tile.height / WIDENESS)))) };
  };
  let count = 1;
  while (count < ids.length && strip(count + 1).worst <= strip(count).worst) count += 1;
  const { tiles } = strip(count);
  const rest = { ...box, [start]: box[start] + tiles[0][depth], [depth]: box[depth] - tiles[0][depth] };
  return [...tiles.map((tile, place) => [ids[place], tile]), ...layOut(nodes, ids.slice(count), rest)];
}

// The categories in view, largest first. Past the last hue, the hues come round again in weaker tints.
function categoryColours(shown) {
  const sizes = new Map();
  for (const { category, size, is_uncovered } of shown) if (category && !is_uncovered) sizes.set(category, (sizes.get(category) ?? 0) + size);
  const ranked = [...sizes.keys()].sort((one, other) => sizes.get(other) - sizes.get(one));
  const colour = (rank) => ({ hue: HUES[rank % HUES.length], strength: 0.45 ** Math.floor(rank / HUES.length) });
  return new Map(ranked.map((name, rank) => [name, colour(rank)]));
}

const coverage = (node) => node.labelled / node.size;
const coverageColour = (node, fullest) => (node.labelled ? { hue: 150, strength: 0.25 + coverage(node) / fullest } : undefined);

function categoryLegend(colours, hasUncovered) {
  const keys = [...colours].slice(0, HUES.length).map(([name, colour]) => key(name, colour));
  const uncovered = hasUncovered ? [element("span", "", tint(element("i", "uncovered")), "Fits no category")] : [];
  return element("div", "legend", ...uncovered, ...keys, colours.size > keys.length ? `and ${colours.size - keys.length} more` : "");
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
