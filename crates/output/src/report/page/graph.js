// The strongest links among the results in view. Labels stand in a column and lines curve beside it, so
// no line can run behind a label. A result of more than two items has a junction, so that no line claims
// a link that was not found.

const MOST_LINKS = 24;
const MOST_ITEMS = 28;

const GRAPH = { row: 28, label: 22, padding: 16, leastBend: 22, mostBend: 130, widest: 380 };

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;

/** The shortest results and among those the strongest, one for each set of items. */
function strongestLinks(matches) {
  const candidates = matches
    .filter(({ items }) => items.length > 1 && items.length <= MOST_ITEMS)
    .sort((a, b) => a.items.length - b.items.length || b[strength] - a[strength]);
  const links = new Map();
  let labels = new Set();
  for (const result of candidates) {
    labels = new Set([...labels, ...result.items]);
    if (links.size === MOST_LINKS || labels.size > MOST_ITEMS) break;
    const key = JSON.stringify([...result.items].sort());
    if (!links.has(key)) links.set(key, result);
  }
  return [...links.values()];
}

/** The labels of each set of connected links, with neighbours near each other. The largest is first. */
function clusters(links) {
  const seen = new Set();
  const reach = (label) => {
    if (seen.has(label)) return [];
    seen.add(label);
    return [label, ...links.filter(({ items }) => items.includes(label)).flatMap(({ items }) => items.flatMap(reach))];
  };
  return links.map(({ items }) => reach(items[0])).filter((labels) => labels.length > 0).sort((a, b) => b.length - a.length);
}

/** A label that is too long loses its middle, as products of one kind differ only in the id at the end. */
function fitted(label, room) {
  const letters = [...label];
  const keeping = (kept) => (kept === letters.length ? label : [...letters.slice(0, kept - (kept >> 1)), "…", ...letters.slice(letters.length - (kept >> 1))].join(""));
  let kept = Math.min(letters.length, 60);
  while (kept > 4 && ruler.measureText(keeping(kept)).width + GRAPH.padding > room) kept--;
  return { label, text: keeping(kept), width: ruler.measureText(keeping(kept)).width + GRAPH.padding };
}

/** `edge` is where the labels end, and `bend` how far from it a line that spans some height may go. */
function drawLink(result, heightOf, edge, bend) {
  const heights = result.items.map(heightOf);
  const [top, bottom] = extent(heights);
  const [x, y] = [edge + bend(bottom - top), (top + bottom) / 2];
  const colour = areRules ? liftColour(result.lift) : "var(--bar)";
  const head = (label) => svg("path", { d: `M${edge + 1} ${heightOf(label)}l7 -3v6z`, fill: colour });
  const pointerenter = () => show(byId("graph-readout"), explained(result));
  return svg("g", { class: "link", stroke: colour, fill: "none", pointerenter },
    heights.map((height) => svg("path", { d: `M${edge + 1} ${height}Q${x} ${height} ${x} ${y}` })),
    areRules ? result.consequent.map(head) : [],
    heights.length > 2 ? svg("circle", { cx: x, cy: y, r: 3, fill: colour }) : []);
}

/** Fades the lines that do not touch an item, or none. */
function highlight(lines, label) {
  lines.forEach((line, result) => line.classList.toggle("faded", label !== null && !result.items.includes(label)));
}

function drawNode({ label, text, width }, edge, y, lines) {
  const [enter, leave] = [() => highlight(lines, label), () => highlight(lines, null)];
  const click = () => listItem(label);
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    click();
  };
  const listeners = { click, keydown, pointerenter: enter, focus: enter, pointerleave: leave, blur: leave };
  return svg("g", { class: "node", role: "button", tabindex: 0, ...listeners },
    svg("title", {}, label),
    svg("rect", { x: edge - width, y: y - GRAPH.label / 2, width, height: GRAPH.label, rx: 6 }),
    svg("text", { x: edge - width / 2, y }, text));
}

function drawCluster(labels, links, room, lines) {
  const height = labels.length * GRAPH.row;
  const widestBend = Math.min(GRAPH.leastBend + height / 4, GRAPH.mostBend, room / 3);
  const bend = (span) => GRAPH.leastBend + ((widestBend - GRAPH.leastBend) * span) / height;
  const nodes = labels.map((label) => fitted(label, room - widestBend - 8));
  const edge = 2 + extent(nodes.map(({ width }) => width))[1];
  const heightOf = (label) => (labels.indexOf(label) + 0.5) * GRAPH.row;
  const own = links.filter(({ items }) => labels.includes(items[0]));
  own.forEach((result) => lines.set(result, drawLink(result, heightOf, edge, bend)));
  return canvas(edge + widestBend + 4, height, own.map((result) => lines.get(result)), nodes.map((node) => drawNode(node, edge, heightOf(node.label), lines)));
}

function graphNote(links, words) {
  const which = `${noun}s${words && ` ${words}`}`;
  if (links.length === 0) return `No links among the ${which}.`;
  const lines = areRules ? "An arrow reads “baskets with this also have that”, and is coloured by lift." : "A line joins items that share baskets.";
  const junctions = links.some(({ items }) => items.length > 2) ? " Lines that meet at a dot belong together." : "";
  const where = report.groups && !chosenGroup() ? ` in any one ${report.group_noun}` : "";
  return `The shortest ${which} with the highest ${strength.replace("-", " ")}${where}. ${lines}${junctions}`;
}

function drawGraph({ matches, words }) {
  const [links, lines] = [strongestLinks(matches), new Map()];
  show(byId("graph"), clusters(links).map((labels) => drawCluster(labels, links, Math.min(byId("graph").clientWidth, GRAPH.widest), lines)));
  byId("graph-note").textContent = graphNote(links, words);
  byId("graph-readout").textContent = `Point at a line to read it, or choose an item to list its ${noun}s.`;
}

if (!byId("graph-section").hidden) {
  watchers.push(drawGraph);
  drawToWidth(byId("graph"), () => drawGraph(currentView()));
}
