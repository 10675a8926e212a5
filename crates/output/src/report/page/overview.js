// The headline, the findings, the sections that apply, the bar charts and the facts of the run.

function showHeadline() {
  const bold = (number, what) => html("b", {}, counted(number, what));
  document.title = document.querySelector("h1").textContent = report.title;
  byId("period").textContent = report.period ?? "";
  const baskets = report.sides ? inSeries(report.sides.map(([name, baskets]) => [bold(baskets, "basket"), ` of ${name}`])) : bold(report.baskets, "basket");
  show(byId("headline"),
    bold(report.found, noun), " in ", baskets, report.items > 0 && !report.sides ? [" of ", bold(report.items, "item")] : [],
    report.groups ? [", mined in ", bold(report.groups.length, report.group_noun)] : [],
    kept < report.found ? `. This report covers the ${whole(kept)} best.` : []);
}

function showFindings() {
  const isByLift = areRules && report.is_plain && !report.columns.some((name) => ["expected", "adjusted-lift", "extra-value"].includes(name));
  const parts = {
    together: [
      "What goes together",
      report.kind === "itemsets" ? "The commonest combinations, folded into themes." : "The surest links, folded into themes.",
      isByLift ? " Big baskets hold more of everything, which makes links look stronger than they are; cobasket pairs allows for that." : "",
    ],
    instead: ["What is bought instead", "Items that share fewer baskets than they should. One may stand in for the other, or they may sell in different places or seasons."],
    changed: ["What changed", "The surest changes. Chance does not explain them, even among all the rules that were compared."],
  };
  const sections = Object.entries(parts).filter(([list]) => report.findings[list].length > 0)
    .map(([list, [title, ...note]]) => html("div", {}, html("h2", {}, title), html("p", { class: "note" }, note), findingCards(report, list)));
  const none = [html("h2", {}, "Nothing stands out"), html("p", { class: "note" }, report.kind === "itemsets" ? "No two items are listed together." : `Chance could explain each of the ${noun}s below, or its link is slight.`)];
  show(byId("findings-section"), sections.length > 0 ? sections : none);
}

function showSections() {
  const applies = {
    nothing: kept === 0,
    "findings-section": kept > 0 && (report.t_norm !== "min" || report.kind !== "rules"),
    "plot-section": areRules && kept > 0,
    "lengths-section": report.kind === "itemsets" && kept > 0,
    "graph-section": !["instead", "changes"].includes(report.kind) && results.some((result) => result.items.length > 1),
    "table-section": kept > 0,
    "groups-section": report.groups !== null,
    "items-section": report.commonest_items.length > 0,
    "scales-section": report.scales.length > 0,
    "degrees-note": hasDegrees,
  };
  for (const [id, isShown] of Object.entries(applies)) byId(id).hidden = !isShown;
  byId("table-title").textContent = byId("table-section").dataset.nav = `${capitalised(noun)}s`;
  byId("groups-section").dataset.nav = capitalised(plural(report.group_noun));
  const sections = [...document.querySelectorAll("[data-nav]:not([hidden])")];
  show(document.querySelector("nav"), sections.map(({ id, dataset }) => html("a", { href: `#${id}` }, dataset.nav)));
}

function showBars(id, entries, nameOf, figureOf) {
  const [, most] = extent(entries.map(([, count]) => count));
  show(byId(id), entries.map(([key, count]) => bar(nameOf(key), count / most, figureOf(count))));
}

const itemButton = (label) => (lowerCase.has(label) ? html("button", { click: () => listItem(label) }, label) : label);

const countAndShare = (count, format = amount) => `${format(count, report)} · ${percent(count / report.baskets)}`;

showHeadline();
showFindings();
showSections();
showBars("items", report.commonest_items, itemButton, countAndShare);
showBars("lengths", report.lengths, (length) => counted(length, "item"), whole);
show(byId("run"), report.run.map(([heading, text]) => [html("dt", {}, heading), html("dd", {}, text)]));
