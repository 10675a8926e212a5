// Numbers and lists as a person reads them.

const formatter = (options) => new Intl.NumberFormat("en-US", options).format;
const withDecimals = [0, 1, 2].map((digits) => formatter({ minimumFractionDigits: digits, maximumFractionDigits: digits }));
const whole = formatter({});
const [, oneDecimal, twoDecimals] = withDecimals;
const twoDigits = formatter({ maximumSignificantDigits: 2 });
const exactlyTwoDigits = formatter({ minimumSignificantDigits: 2, maximumSignificantDigits: 2 });

const plural = (noun) => (/[^aeiou]y$/.test(noun) ? `${noun.slice(0, -1)}ies` : /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun}s`);
const counted = (number, noun) => `${whole(number)} ${number === 1 ? noun : plural(noun)}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A share is never rounded to nothing or to everything. */
function percent(share) {
  if (share === 0 || share === 1) return `${100 * share}%`;
  return `${share < 0.01 ? exactlyTwoDigits(100 * share) : oneDecimal(Math.min(100 * share, 99.9))}%`;
}

function rounded(value) {
  if (value === 0 || Math.abs(value) >= 0.1) return twoDecimals(value);
  return Math.abs(value) >= 1e-4 ? exactlyTwoDigits(value) : value.toExponential(1);
}

/** A count, which may be a sum of degrees. It is never rounded to nothing. */
const amount = (count, { decimals }) => (count > 0 && count < 0.5 / 10 ** decimals ? rounded : withDecimals[decimals])(count);

/** How to write each `Form` of glossary.rs. */
const FORMS = {
  whole,
  count: amount,
  share: percent,
  change: (change) => `${change < 0 ? "−" : "+"}${oneDecimal(100 * Math.abs(change))}`,
  money: twoDecimals,
  estimate: (count) => (count >= 1 ? oneDecimal : rounded)(count),
  small: (value) => (value >= 0 && value < 1e-99 ? "<1e-99" : rounded(value)),
  ratio: rounded,
};

/** How much of a list is on show. */
const firstOf = (shown, all, noun) => (shown < all ? `The first ${whole(shown)} of ` : "") + counted(all, noun);

/** `a, b and c`, of text or of elements. */
const inSeries = (parts) =>
  parts.flatMap((part, place) => (place === 0 ? [part] : [place === parts.length - 1 ? " and " : ", ", part]));
