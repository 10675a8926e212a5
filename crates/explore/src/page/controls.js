// The controls, which follow the question and change it.

const counterparts = newestOnly("counterparts");
const groupNoun = choices.group_noun ?? "group";
const unitOf = new Map(choices.periods);

const option = (value, text) => html("option", { value: JSON.stringify(value) }, text);
const groupOption = (value, [name, baskets]) => option(value, `${groupTitle(name, groupNoun)} (${whole(baskets)})`);
const optionGroup = (label, options) => (options.length > 0 ? html("optgroup", { label: capitalised(label) }, options) : []);

/** Largest first, as a chain has many stores with a handful of baskets. */
const groups = [...choices.groups].sort((a, b) => b[1] - a[1]);

/** Shows a list if there is any choice in it, and has `choose` hear of a new value. */
function offerChoice(id, isOffered, options, choose) {
  byId(id).closest("label").hidden = !isOffered;
  show(byId(id), options);
  byId(id).addEventListener("change", () => choose(JSON.parse(byId(id).value)));
}

/** The items become their categories, or the best sellers of those. */
async function moveToLevel(to) {
  const { level: from, items } = currentQuestion();
  const others = await counterparts({ items, from, to }).catch(() => []);
  ask({ level: to, items: [...new Set(others)] });
}

/** A comparison stays for as long as it makes sense. */
function choosePlace(changes) {
  const { group, period, from_group, from_period } = { ...currentQuestion(), ...changes };
  ask({
    ...changes,
    from_group: group !== null && from_group !== group ? from_group : null,
    from_period: from_period !== period && unitOf.get(from_period) === unitOf.get(period) ? from_period : null,
  });
}

function showBaselines({ group, period, from_group, from_period }) {
  const periods = choices.periods.filter(([name, unit]) => name !== period && unit === unitOf.get(period));
  const others = group === null ? [] : groups.filter(([name]) => name !== group);
  const hasAny = periods.length + others.length > 0;
  const wanted = [choices.periods.length > 0 && "period", groups.length > 0 && groupNoun].filter(Boolean).join(" or ");
  show(byId("baseline"),
    option([null, null], "nothing"),
    optionGroup(plural(unitOf.get(period) ?? ""), periods.map(([name]) => option([null, name], name))),
    optionGroup(plural(groupNoun), others.map((other) => groupOption([other[0], null], other))));
  Object.assign(byId("baseline"), { disabled: !hasAny, title: hasAny ? "" : `First pick a ${wanted}`, value: JSON.stringify([from_group, from_period]) });
}

function showChosen({ items, level }) {
  const remove = (label) => () => {
    byId("search").focus();
    ask({ items: items.filter((other) => other !== label) });
  };
  const chips = items.map((label) => html("button", { class: "item", "aria-label": `Remove ${label}`, click: remove(label) }, html("bdi", {}, label), " ×"));
  show(byId("chosen"), items.length > 0 ? ["Baskets with", chips] : "Type a name to see what is bought with it, or choose any item below.");
  byId("search-label").textContent = items.length > 0 ? "Add another, to narrow it" : `Find a ${choices.levels[level] ?? "product"}`;
}

function follow() {
  const question = currentQuestion();
  for (const id of ["level", "group", "period"]) byId(id).value = JSON.stringify(question[id]);
  if (document.activeElement !== byId("min-count")) byId("min-count").value = question.min_count;
  showBaselines(question);
  showChosen(question);
  showAnswer(question);
}

const periodsBy = (unit) => optionGroup(plural(unit), choices.periods.filter((period) => period[1] === unit).map(([name]) => option(name, name)));

show(byId("headline"), html("b", {}, counted(choices.baskets, "basket")), choices.period ? `, ${choices.period}` : "");
byId("headline").title = choices.source;
byId("group-label").textContent = capitalised(groupNoun);
offerChoice("level", choices.levels.length > 1, choices.levels.map((name, level) => option(level, name)), moveToLevel);
offerChoice("group", groups.length > 0, [option(null, "all"), groups.map((group) => groupOption(group[0], group))], (group) => choosePlace({ group }));
offerChoice("period", choices.periods.length > 0, [option(null, "all"), [...new Set(unitOf.values())].map(periodsBy)], (period) => choosePlace({ period }));
offerChoice("baseline", groups.length + choices.periods.length > 0, [], ([from_group, from_period]) => ask({ from_group, from_period }));
byId("min-count").addEventListener("input", ({ target }) => target.value !== "" && target.validity.valid && ask({ min_count: target.valueAsNumber }));
addEventListener("hashchange", follow);
follow();
