// A table of results that can be sorted. Only the rows that were asked for are in the document.

const FIRST_ROWS = 10;
const MORE_ROWS = 50;

/**
 * `describe` gives a result's first cell, under `heading`, and `mark` anything to follow a number.
 * `drawn` hears how many rows are on show. Returns the `element`, `list` to give it results, and `sorted`.
 */
function resultsTable(report, { terms = report.terms, heading, describe = explained, mark = () => [], drawn = () => {} }) {
  const bestFirst = (term) => ({ term, isAscending: term?.is_better_when_lower });
  const state = { results: [], shown: FIRST_ROWS, order: bestFirst(terms.find(({ name }) => name === report.order)) };
  const sortBy = (term) => change({ order: term === state.order.term ? { term, isAscending: !state.order.isAscending } : bestFirst(term) });
  const headings = terms.map((term) => html("th", { scope: "col" }, html("button", { title: term.meaning, click: () => sortBy(term) }, term.title)));
  const body = html("tbody", {});
  const more = html("button", { class: "more", click: () => change({ shown: state.shown + MORE_ROWS }) }, "Show more");

  /** Undefined values come last either way. Ties keep the order of the run. */
  function sorted() {
    const { term, isAscending } = state.order;
    if (!term) return state.results;
    const [name, sign] = [term.name, isAscending ? 1 : -1];
    return [...state.results].sort((a, b) => Number.isNaN(a[name]) - Number.isNaN(b[name]) || sign * (a[name] - b[name]) || 0);
  }

  const row = (result) =>
    html("tr", {}, html("td", {}, describe(result)), terms.map((term) => html("td", { "data-label": term.title }, figure(result, term), mark(result, term))));

  function change(changes) {
    const { results, shown, order } = Object.assign(state, { shown: FIRST_ROWS }, changes);
    show(body, sorted().slice(0, shown).map(row));
    more.hidden = shown >= results.length;
    terms.forEach((term, place) => (headings[place].ariaSort = term !== order.term ? null : order.isAscending ? "ascending" : "descending"));
    drawn(shown);
  }

  const table = html("table", {}, html("thead", {}, html("tr", {}, html("th", { scope: "col" }, heading), headings)), body);
  return { element: html("div", {}, html("div", { class: "scroll" }, table), more), list: (results) => change({ results }), sorted };
}

/** What each column means. A comparison has most of its columns twice. */
const glossary = (terms) =>
  html("dl", { class: "glossary" },
    terms.filter((term, place) => terms.findIndex(({ meaning }) => meaning === term.meaning) === place)
      .map(({ title, meaning }) => html("div", {}, html("dt", {}, title.split(", ")[0]), html("dd", {}, meaning))));
