// The lists that answer a question.

/** A comparison has each figure twice, which leaves room for only some. */
const LEFT_OUT = /^(support|lift|p|basket-value|(from|to)_(extra-value|basket-value))$/;

const SAVED = { csv: "CSV", xlsx: "Excel", html: "Report" };

const itemLink = (label, kind = "") =>
  html("button", { class: `item ${kind}`.trim(), title: "Go to this item", click: () => ask({ items: [label] }) }, html("bdi", {}, label));

function headingOf(list, { items }, report) {
  const names = inSeries(items.map((label) => html("bdi", {}, label)));
  if (list === "changed") return [report.title, items.length > 0 ? [", in baskets with ", names] : []];
  if (items.length === 0) return list === "together" ? "What goes together" : "What is bought instead";
  return [list === "together" ? "Bought with " : "Bought instead of ", names];
}

function noteOf(list, { items }, report) {
  const baskets = report.sides ? inSeries(report.sides.map(([name, baskets]) => `${counted(baskets, "basket")} of ${name}`)).join("") : counted(report.baskets, "basket");
  const notes = {
    together: items.length > 1 ? "Items that are in these baskets more often than basket size explains, commonest first. On few baskets, that may be chance." : "Only links that chance and basket size do not explain, surest first.",
    instead: items.length > 1 ? "Items that are in these baskets less often than basket size explains. That may be chance." : "Items that meet less often than basket size explains, surest first. They may stand in for each other, or sell in different places or seasons.",
    changed: "Surest change first. Among so many comparisons, chance could explain any that is not marked as sure.",
  };
  const found = report.found === 0 ? "Nothing was found" : `${whole(report.found)} found`;
  return `${found} in ${baskets}. ${notes[list]}${report.results.length < report.found ? ` The first ${whole(report.results.length)} are listed; a saved file has them all.` : ""}`;
}

/** The item that a result adds to those of the question. */
function otherItem(result, { items }) {
  const other = result.items.find((label) => !items.includes(label));
  const canNarrow = items.length < choices.most_items && result.count !== 0;
  const add = html("button", { class: "add", "aria-label": `Narrow to baskets that also have ${other}`, click: () => addItem(other) }, "+ narrow");
  const baskets = result.item_count === undefined ? result.antecedent_count : result.antecedent[0] === other ? result.other_count : result.item_count;
  const detail = result.report.kind === "changes" ? evidence(result) : `In ${percent(result.count / baskets)} of the ${counted(baskets, "basket")} with ${items.length > 1 ? "those" : items[0]}`;
  return [itemLink(other, "also"), canNarrow ? add : [], html("span", { class: "detail" }, detail)];
}

function listSection({ list, command, data }, question) {
  const report = unpack(data);
  const isOverview = question.items.length === 0;
  const terms = report.terms.filter(({ name }) => !LEFT_OUT.test(name) && name !== "confidence");
  const table = resultsTable(report, {
    terms,
    heading: isOverview ? capitalised(report.noun) : "Item",
    describe: (result) => (isOverview ? explained(result, itemLink) : otherItem(result, question)),
    mark: (result, { name }) => (name === "change" && result.p <= report.sure_p ? html("span", { class: "detail" }, "sure") : []),
  });
  table.list(report.results);
  const save = Object.entries(SAVED).map(([format, name]) => html("a", { href: address("save", { question, list, format }), download: "" }, name));
  return html("section", { id: list },
    html("div", { class: "top" }, html("h2", {}, headingOf(list, question, report)), report.found > 0 ? html("p", { class: "save" }, "Save as", save) : []),
    html("p", { class: "note" }, noteOf(list, question, report)),
    isOverview && report.findings[list].length > 0 ? findingCards(report, list, itemLink) : [],
    report.found > 0 ? table.element : [],
    html("details", {}, html("summary", {}, "What the columns mean, and the command that gives this"), glossary(terms), html("code", {}, command)));
}

const answer = newestOnly("answer");

async function showAnswer(question) {
  const element = byId("answer");
  element.ariaBusy = true;
  say(element.hasChildNodes() ? "" : "Counting…");
  const lists = await answer(question).catch((error) => (say(error.message), null));
  // The button that was pressed is about to go, and the keyboard would lose its place.
  const hadFocus = element.contains(document.activeElement);
  show(element, (lists ?? []).map((list) => listSection(list, question)));
  element.ariaBusy = false;
  if (lists) say("");
  if (hadFocus) fill(element.querySelector("h2") ?? byId("search"), { tabindex: lists ? -1 : 0 }, []).focus();
}
