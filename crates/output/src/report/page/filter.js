// Which results are in view. The table and the graph both follow it.

/** An item or a dot that was picked in a chart: its `words`, and a `test` of a result. */
let picked = null;

const watchers = [];
const lowerCase = new Map(report.labels.map((label) => [label, label.toLowerCase()]));
const chosenGroup = () => report.groups?.[byId("group").value];

/** A field for the least and for the most of each column. Shares are typed as percentages. */
const bounds = report.terms.flatMap((term) => {
  const isShare = ["share", "change"].includes(term.form);
  return [["at least", 1], ["at most", -1]].map(([words, sign]) => {
    const field = html("input", { type: "number", step: "any", placeholder: words, "aria-label": `${term.title} ${words}`, input: () => refilter() });
    // What is typed as 7% must admit a share of 0.07.
    const limit = () => (isShare ? Number((field.valueAsNumber / 100).toPrecision(15)) : field.valueAsNumber);
    return { term, field, isShare, sign, limit, words: () => `${term.title.toLowerCase()} ${words} ${field.value}${isShare ? "%" : ""}` };
  });
});

/** The results that pass the filter, and what it is in words. */
function currentView() {
  const text = byId("search").value.trim();
  const [side, group] = [byId("side").value, chosenGroup()];
  const labelsByWord = (text.toLowerCase().match(/\S+/g) ?? []).map(
    (word) => new Set(report.labels.filter((label) => lowerCase.get(label).includes(word))));
  const typed = bounds.filter(({ field }) => field.value !== "").map((bound) => ({ ...bound, limit: bound.limit() }));
  const matches = results.filter((result) =>
    typed.every(({ term, sign, limit }) => sign * result[term.name] >= sign * limit) &&
    (!group || result.group === group) &&
    (!picked || picked.test(result)) &&
    labelsByWord.every((labels) => result[side].some((label) => labels.has(label))));
  const words = [text && `matching “${text}”`, picked?.words, group && `in ${titleOf(group)}`, typed.length > 0 && `with ${inSeries(typed.map(({ words }) => words())).join("")}`];
  return { matches, words: words.filter(Boolean).join(", ") };
}

function refilter() {
  const view = currentView();
  watchers.forEach((watcher) => watcher(view));
}

/** Replaces the whole filter, and takes the reader to the table. */
function listOnly({ pick = null, group = "" }) {
  picked = pick;
  for (const field of [byId("search"), ...bounds.map(({ field }) => field)]) field.value = "";
  byId("group").value = group;
  refilter();
  byId("table-title").focus({ preventScroll: true });
  byId("table-section").scrollIntoView();
}

const listItem = (label) =>
  listOnly({ pick: { words: `with “${label}”`, test: (result) => result.items.includes(label) } });

show(byId("bounds"), report.terms.map((term, place) =>
  html("fieldset", {}, html("legend", {}, term.title, bounds[2 * place].isShare ? ", %" : ""), bounds[2 * place].field, bounds[2 * place + 1].field)));
byId("side-control").hidden = noun !== "rule";
byId("group-control").prepend(capitalised(report.group_noun));
byId("group").append(html("option", { value: "" }, `all ${plural(report.group_noun)}`));
byId("group-control").hidden = !report.groups;
report.groups?.forEach((group, place) => {
  if (group.results > 0) byId("group").append(html("option", { value: place }, group.name));
});
for (const id of ["search", "side", "group"]) byId(id).addEventListener("input", refilter);
byId("clear").addEventListener("click", () => listOnly({}));
