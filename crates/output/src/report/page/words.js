// Numbers, measures and results as a person reads them.

const noun = areRules ? "rule" : "itemset";

const formatter = (options) => new Intl.NumberFormat("en-US", options).format;
const whole = formatter({});
const oneDecimal = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });
const twoDecimals = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const twoDigits = formatter({ maximumSignificantDigits: 2 });
const exactlyTwoDigits = formatter({ minimumSignificantDigits: 2, maximumSignificantDigits: 2 });

const withDecimals = formatter({ minimumFractionDigits: report.decimals, maximumFractionDigits: report.decimals });

/** A count, which may be a sum of degrees. It is never rounded to nothing. */
const amount = (count) => (count > 0 && count < 0.5 / 10 ** report.decimals ? rounded(count) : withDecimals(count));

const counted = (number, what) => `${whole(number)} ${what}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** A share is never rounded to nothing or to everything. */
function percent(share) {
  if (share === 0 || share === 1) return `${100 * share}%`;
  return `${share < 0.01 ? exactlyTwoDigits(100 * share) : oneDecimal(Math.min(100 * share, 99.9))}%`;
}

function rounded(value) {
  if (Number.isNaN(value)) return "undefined";
  if (value === 0 || Math.abs(value) >= 0.1) return twoDecimals(value);
  return Math.abs(value) >= 1e-4 ? exactlyTwoDigits(value) : value.toExponential(1);
}

const NO_LINK = report.t_norm === "min" ? "Under the min t-norm, even unrelated fuzzy items pass 1." : "1 means no link.";

const MEASURES = {
  count: { title: "Baskets", format: amount, meaning: `How many baskets hold all of the items${hasDegrees ? ", each counted to its degree" : ""}.` },
  support: { format: percent, meaning: `Those baskets as a share of ${report.groups ? "the group's" : "all"} baskets.` },
  confidence: { format: percent, meaning: "Of the baskets with the first items, the share that also have the others." },
  lift: { meaning: `How many times as likely the first items make the others. ${NO_LINK} On few baskets, a high lift may be chance.` },
  [`chain_${compared}`]: { title: "In chain", format: percent, meaning: `The ${compared} among the baskets of all groups.` },
  leverage: { meaning: "The support, less what it would be with no link." },
  conviction: { meaning: "How many times as often the rule would fail with no link." },
  jaccard: { meaning: "Of the baskets with either side, the share with both." },
  cosine: { meaning: "The geometric mean of the confidence in each direction." },
  kulczynski: { meaning: "The average of the confidence in each direction." },
  imbalance: { meaning: "From 0, if both sides are equally common, towards 1." },
  zhang: { meaning: "From −1, never together, through 0, no link, to 1." },
  certainty: { meaning: "How far the confidence goes from the usual share towards 100%." },
  "odds-ratio": { meaning: "The odds of one side with the other, over its odds without." },
  "chi-squared": { meaning: "How far the counts are from having no link." },
  fisher: { meaning: "The chance of so many shared baskets with no link. Less is stronger." },
  "all-confidence": { meaning: "Of the baskets with the commonest of the items, the share with all." },
  improvement: { meaning: "The confidence gained over the best simpler rule." },
  "chain-ratio": { meaning: "The support in the group, over the support in the chain." },
  expected: { meaning: "How many baskets their sizes alone would give, with no link." },
  "adjusted-lift": { title: "Adjusted lift", meaning: "The baskets, over those that their sizes alone would give. 1 means no link." },
  customers: { format: whole, meaning: "How many different customers bought those baskets." },
  "store-customers": { title: "Store customers", format: whole, meaning: "The different customers of each store, added up." },
  value: { format: twoDecimals, meaning: "What these items took in those baskets." },
  "extra-value": { title: "Extra value", format: twoDecimals, meaning: "The part of the value that the sizes of the baskets do not explain." },
  "basket-value": { title: "Basket value", format: twoDecimals, meaning: "The mean total of those baskets." },
};

const measure = (name) => ({ name, title: capitalised(name), format: rounded, meaning: "", ...MEASURES[name] });

/** How much of a list is on show. */
const firstOf = (shown, all, what) => (shown < all ? `The first ${whole(shown)} of ` : "") + counted(all, what);

/** `a, b and c`, of text or of elements. */
const inSeries = (parts) =>
  parts.flatMap((part, place) => (place === 0 ? [part] : [place === parts.length - 1 ? " and " : ", ", part]));

const named = (labels, kind) => inSeries(labels.map((label) => html("bdi", { class: kind }, label)));

function sentence({ antecedent, consequent }) {
  if (!areRules) return named(antecedent, "item");
  return ["Baskets with ", named(antecedent, "item"), " also have ", named(consequent, "item also")];
}

/** A bare number, such as a store's, would read as one more count. */
const groupTitle = ({ name }) => (/^\d+$/.test(name) ? `Group ${name}` : name);

/** The counts behind a result. */
function evidence(result) {
  const { group, count } = result;
  const baskets = group?.baskets ?? report.baskets;
  const place = group ? [html("bdi", {}, groupTitle(group)), ": "] : [];
  if (!areRules) return [place, `${amount(count)} of ${counted(baskets, "basket")}`];
  const usual = `${percent(result.consequent_count / baskets)} of all baskets${group ? " there" : ""}`;
  return [place, `${amount(count)} of ${amount(result.antecedent_count)} do (${percent(result.confidence)}), against ${usual}`];
}

const explained = (result) => [sentence(result), html("span", { class: "detail" }, evidence(result))];
