// Unpacks a document that content.rs wrote, and reads its results as sentences.

const NOUNS = { itemsets: "itemset", rules: "rule", together: "pair", instead: "pair", changes: "rule" };

/** Adds `results`, each with its numbers under the names of their CSV columns, and puts them in `findings`. */
function unpack(data) {
  const report = { ...data, noun: NOUNS[data.kind] };
  report.results = data.rows.map(([group, left, right, cell, numbers]) => {
    const [antecedent, consequent] = [left, right].map((side) => side.map((place) => data.labels[place]));
    const result = { report, group: data.groups?.[group], antecedent, consequent, items: [...antecedent, ...consequent], cell };
    data.columns.forEach((name, place) => (result[name] = Number(numbers[place])));
    return result;
  });
  const [together, instead, changed] = data.findings.map((places) => places.map((place) => report.results[place]));
  return Object.assign(report, { findings: { together, instead, changed } });
}

/** A result's number in one of the report's terms. */
const figure = (result, { name, form }) => (Number.isNaN(result[name]) ? "–" : FORMS[form](result[name], result.report));

/** A bare number, such as a store's, would read as one more count. */
const groupTitle = (name, noun) => (/^\d+$/.test(name) ? `${capitalised(noun)} ${name}` : name);

const chip = (label, kind = "") => html("bdi", { class: `item ${kind}`.trim() }, label);

/** `item` draws one label. */
function sentence({ report, antecedent, consequent }, item = chip) {
  const [left, right] = [inSeries(antecedent.map((label) => item(label))), inSeries(consequent.map((label) => item(label, "also")))];
  if (report.kind === "itemsets") return left;
  if (report.kind === "together") return [left, " is bought with ", right];
  if (report.kind === "instead") return [left, " is bought instead of ", right];
  return ["Baskets with ", left, " also have ", right];
}

/** The counts behind a result. */
function evidence(result) {
  const { report, group, count } = result;
  const baskets = group?.baskets ?? report.baskets;
  const place = group ? [html("bdi", {}, groupTitle(group.name, report.group_noun)), ": "] : [];
  const expected = () => `${FORMS.estimate(result.expected)} that basket size explains`;
  const share = (side, name) =>
    result[`${side}_antecedent_count`] === 0
      ? `no such basket in ${name}`
      : `${percent(result[`${side}_confidence`])} of ${whole(result[`${side}_antecedent_count`])} in ${name}`;
  const words = {
    itemsets: () => `${amount(count, report)} of ${counted(baskets, "basket")}`,
    rules: () =>
      `${amount(count, report)} of ${amount(result.antecedent_count, report)} do (${percent(result.confidence)}), ` +
      `against ${percent(result.consequent_count / baskets)} of all baskets${group ? " there" : ""}`,
    together: () => `${whole(count)} of its ${counted(result.item_count, "basket")} (${percent(count / result.item_count)}), against ${expected()}`,
    instead: () => `Together in ${counted(count, "basket")}, against ${expected()}`,
    changes: () => `From ${share("from", report.sides[0][0])} to ${share("to", report.sides[1][0])}`,
  };
  return [place, words[report.kind]()];
}

const explained = (result, item) => [sentence(result, item), html("span", { class: "detail" }, evidence(result))];
