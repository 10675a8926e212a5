// Each group beside the chain, and the groups that were too small to mine.

const FIRST_GROUPS = 6;
const MORE_GROUPS = 30;

function comparison(result) {
  if (noun === "pair") return html("li", {}, explained(result));
  const trials = areRules ? "antecedent_count" : "baskets";
  const line = (name, prefix) => {
    const [share, count, among] = [compared, "count", trials].map((column) => result[prefix + column]);
    // An itemset's support is often too small to see on a scale that runs to 100%.
    const length = areRules ? share : share / result.support;
    return bar(name, length, `${percent(share)} · ${amount(count, report)} of ${(areRules ? amount : whole)(among, report)}`);
  };
  return html("li", {}, sentence(result), html("ol", { class: "bars pair" }, line("Here", ""), line("Chain", "chain_")));
}

function groupCard(group) {
  const found = counted(group.results, noun);
  const click = () => listOnly({ group: report.groups.indexOf(group) });
  const nothing = group.results > 0 ? "Nothing holds more often here than in the chain." : noun === "pair" ? "No link is special here." : "Nothing reaches the thresholds here.";
  return html("article", {},
    html("h3", {}, titleOf(group)),
    html("span", { class: "detail" }, `${counted(group.baskets, "basket")} · `, group.results > 0 ? html("button", { click }, found) : found),
    html("ul", {}, group.special.length > 0 ? group.special.map((place) => comparison(results[place])) : html("li", {}, nothing)));
}

function drawGroups(shown) {
  const wanted = byId("group-search").value.trim().toLowerCase();
  const isWanted = (name) => name.toLowerCase().includes(wanted);
  const matches = report.groups.filter((group) => isWanted(titleOf(group)));
  if (byId("group-order").value === "size") matches.sort((a, b) => b.baskets - a.baskets);
  show(byId("groups"), matches.slice(0, shown).map(groupCard));
  byId("group-matches").textContent = `${firstOf(shown, matches.length, `mined ${report.group_noun}`)}.`;
  byId("more-groups").hidden = shown >= matches.length;
  drawSmallGroups(report.small_groups.filter(([name]) => isWanted(name)));
}

function drawSmallGroups(groups) {
  const [summary, note, list] = byId("small-groups").children;
  const least = report.least_group_count;
  byId("small-groups").hidden = groups.length === 0;
  summary.textContent = `${counted(groups.length, report.group_noun)} too small to mine`;
  note.textContent = `The minimum count would be under ${least} baskets there. To mine them, add --min-count ${least}.`;
  show(list, groups.map(([name, baskets]) => html("li", {}, html("bdi", {}, name), ` (${counted(baskets, "basket")})`)));
}

if (report.groups) {
  const group = report.group_noun;
  byId("groups-title").textContent = `What is special to each ${group}`;
  byId("group-search").before(`Find a ${group}`);
  byId("groups-note").textContent = noun === "pair"
    ? `The surest pairs of each ${group}.`
    : `The ${noun}s whose ${compared} in a ${group} is most clearly above that in the whole chain, allowing for the number of baskets. ` +
      (kept < report.found ? `Only the ${whole(kept)} best ${noun}s are compared. ` : "") +
      "Among many comparisons some stand out by chance, so check the counts.";
  for (const id of ["group-search", "group-order"]) byId(id).addEventListener("input", () => drawGroups(FIRST_GROUPS));
  byId("more-groups").addEventListener("click", () => drawGroups(byId("groups").children.length + MORE_GROUPS));
  addEventListener("beforeprint", () => (byId("small-groups").open = true));
  drawGroups(FIRST_GROUPS);
}
