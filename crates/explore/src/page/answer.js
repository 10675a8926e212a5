// The lists that answer a question.

/** A comparison has each figure twice, which leaves room for only some. */
const LEFT_OUT = /^(support|lift|p|basket-value|(from|to)_(extra-value|basket-value))$/;

const SAVED = { csv: "CSV", xlsx: "Excel", html: "Report" };

/** A look at all items takes a search, so with more baskets than this it waits to be asked for. */
const MOST_BASKETS_UNASKED = 1_000_000;

const itemLink = (label, kind = "") =>
  html("button", { class: `item ${kind}`.trim(), title: "Go to this item", click: () => ask({ items: [label] }) }, html("bdi", {}, label));

function headingOf(list, { items }, report) {
  const labels = items.map((label) => html("bdi", {}, label));
  const names = inSeries(labels);
  if (list === "changed") return [report.title, items.length > 0 ? [", in baskets with ", names] : []];
  if (items.length === 0) return list === "together" ? "What goes together" : "What is bought instead";
  return list === "together" ? ["Bought with ", names] : ["Bought instead of ", labels.map((label, place) => [place > 0 ? " or " : "", label])];
}

function noteOf(list, { items }, report) {
  const baskets = report.sides ? inSeries(report.sides.map(([name, baskets]) => `${counted(baskets, "basket")} of ${name}`)).join("") : counted(report.baskets, "basket");
  const notes = {
    together: items.length > 1 ? "Items that are in these baskets more often than basket size explains, commonest first. On few baskets, that may be chance." : "Only links that chance and basket size do not explain, surest first.",
    instead: "Items that meet less often than basket size explains, surest first. They may stand in for each other, or sell in different places or seasons.",
    changed: "Surest change first. Among so many comparisons, chance could explain any that is not marked as sure.",
  };
  const found = report.found === 0 ? "Nothing was found" : `${whole(report.found)} found`;
  return `${found} in ${baskets}. ${notes[list]}${report.results.length < report.found ? ` The first ${whole(report.results.length)} are listed; a saved file has them all.` : ""}`;
}

/** The item that a result adds to those of the question. */
function otherItem(result, { items }) {
  const own = result.items.find((label) => items.includes(label));
  const other = result.items.find((label) => !items.includes(label)) ?? result.items.at(-1);
  const canNarrow = items.length < choices.most_items && result.count !== 0 && !items.includes(other);
  const add = html("button", { class: "add", "aria-label": `Narrow to baskets that also have ${other}`, click: () => addItem(other) }, "+ narrow");
  const isPair = result.item_count !== undefined;
  const baskets = isPair ? (result.antecedent[0] === own ? result.item_count : result.other_count) : result.antecedent_count;
  const detail = result.report.kind === "changes" ? evidence(result) : `In ${percent(result.count / baskets)} of the ${counted(baskets, "basket")} with ${isPair ? own : "those"}`;
  return [itemLink(other, "also"), canNarrow ? add : [], html("span", { class: "detail" }, detail)];
}

async function save(question, list, format) {
  say("Saving…");
  try {
    offerFile(await (await request("save", { question, list, format })).blob(), `${list}.${format}`);
    say("");
  } catch (error) {
    say(error.message);
  }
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
  const formats = Object.entries(SAVED).map(([format, name]) => html("button", { click: () => save(question, list, format) }, name));
  return html("section", { id: list },
    html("div", { class: "top" }, html("h2", {}, headingOf(list, question, report)), report.found > 0 ? html("p", { class: "save" }, "Save as", formats) : []),
    html("p", { class: "note" }, noteOf(list, question, report)),
    isOverview && report.findings[list].length > 0 ? findingCards(report, list, itemLink) : [],
    report.found > 0 ? table.element : [],
    html("details", {}, html("summary", {}, "What the columns mean, and the command that gives this"), glossary(terms), html("code", {}, command)));
}

const answer = newestOnly("answer");
const bestSellers = newestOnly("items");

async function startSection(question) {
  const offers = await bestSellers({ level: question.level, text: "" });
  return html("section", { id: "start" },
    html("h2", {}, "Best sellers"),
    html("p", { class: "note" }, "Among all the baskets. Choose one, or type any name above."),
    html("p", {}, offers.map(([label]) => [itemLink(label), " "])),
    html("button", { class: "more", click: () => showAnswer(question, true) }, "Look at all items, which can take a minute"));
}

async function showAnswer(question, isAskedFor = question.items.length > 0 || choices.baskets <= MOST_BASKETS_UNASKED) {
  const element = byId("answer");
  element.ariaBusy = true;
  say(question.items.length > 0 && element.hasChildNodes() ? "" : "Counting…");
  (isAskedFor ? bestSellers : answer).cancel();
  const coming = isAskedFor ? answer(question).then((lists) => lists.map((list) => listSection(list, question))) : startSection(question);
  const sections = await coming.catch((error) => (say(error.message), null));
  // The button that was pressed is about to go, and the keyboard would lose its place.
  const hadFocus = element.contains(document.activeElement);
  show(element, sections ?? []);
  element.ariaBusy = false;
  if (sections) say("");
  if (hadFocus) fill(element.querySelector("h2") ?? byId("search"), { tabindex: sections ? -1 : 0 }, []).focus();
}
