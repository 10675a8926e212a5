// Builds elements. Text goes in as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

/** An attribute whose value is a function is a listener for the event of that name. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity));
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const show = (element, ...children) => element.replaceChildren(...children.flat(Infinity));

function offerFile(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const canvas = (width, height, ...children) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, children);

const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });

/** One line of a bar chart. */
const bar = (name, share, figure) =>
  html("li", {},
    html("span", {}, name),
    html("span", { class: "bar", style: `width: ${100 * share}%` }),
    html("span", {}, figure));

/** Draws now and whenever the width changes, so that text keeps its size on any screen. */
function drawToWidth(element, draw) {
  let drawnWidth;
  const redraw = () => {
    if (element.clientWidth !== drawnWidth) draw((drawnWidth = element.clientWidth));
  };
  redraw();
  addEventListener("resize", redraw);
}

/** The least and the greatest of some numbers. */
const extent = (numbers) =>
  numbers.reduce(([least, most], number) => [Math.min(least, number), Math.max(most, number)], [Infinity, -Infinity]);
