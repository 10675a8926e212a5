// The report of this page, and the colours of its rules.

const report = unpack(JSON.parse(byId("data").textContent));
const { results, noun } = report;
const areRules = report.kind === "rules";
const hasDegrees = report.t_norm !== null;

/** Results within any limit. The page may list fewer. */
const kept = report.lengths.reduce((sum, [, results]) => sum + results, 0);

const titleOf = (group) => groupTitle(group.name, report.group_noun);

const dots = report.cells.map(([cell, rules, lift, strongest]) => ({ cell, rules, lift, strongest: results[strongest] }));

/** What makes a result strong. */
const strength = { itemsets: "count", together: "adjusted-lift" }[report.kind] ?? "lift";

/** What a group is compared with the chain on. */
const compared = areRules ? "confidence" : "support";

const LIFT_COLOURS = ["#e8b84a", "#ec8a3c", "#d6534e", "#9c2f6c", "#4b1d6e"];
const NO_LIFT_COLOUR = "#9aa7b2";

/** Where each colour starts: round numbers, at even ratios over the lifts that the plot has. */
const liftSteps = (() => {
  const [least, most] = extent(dots.map((dot) => dot.lift)).map((lift) => Math.max(lift, 1));
  const step = (place) => Number((least * (most / least) ** (place / LIFT_COLOURS.length)).toPrecision(2));
  return [...new Set(LIFT_COLOURS.map((_, place) => (place === 0 ? 1 : step(place))))];
})();

const liftColour = (lift) => LIFT_COLOURS[liftSteps.findLastIndex((step) => lift >= step)] ?? NO_LIFT_COLOUR;
