// The findings of a report in sentences. Those that share items are folded into themes.

const MOST_THEMES = 6;
const ITEMS_IN_A_THEME = 6;
const FINDINGS_IN_A_THEME = 2;
const MOST_SINGLE_FINDINGS = 6;

/** Each finding, surest first, joins the first theme that has one of its items and room for the rest. */
function themesOf(findings) {
  const themes = [];
  for (const finding of findings) {
    const touched = themes.filter(({ items }) => finding.items.some((item) => items.has(item)));
    const theme = touched.find(({ items }) => new Set([...items, ...finding.items]).size <= ITEMS_IN_A_THEME);
    if (touched.length === 0) themes.push({ items: new Set(finding.items), findings: [finding] });
    finding.items.forEach((item) => theme?.items.add(item));
    theme?.findings.push(finding);
  }
  return themes;
}

/** Who and how much stand behind a finding, where that is known. */
function worth(result) {
  const customers = result.customers ?? result["store-customers"];
  const extra = result["extra-value"];
  const parts = [customers > 0 && counted(customers, "customer"), extra > 0 && `${whole(Math.round(extra))} in extra value`];
  return parts.some(Boolean) ? html("span", { class: "detail" }, parts.filter(Boolean).join(" · ")) : [];
}

function findingWords(result, item) {
  const direction = result.change > 0 ? " more often" : result.change < 0 ? " less often" : "";
  const isSeldom = result.report.kind === "rules" && result.report.findings.instead.includes(result);
  const detail = html("span", { class: "detail" }, evidence(result));
  return [html("p", {}, sentence(result, item), isSeldom ? " less often than expected" : direction, "."), detail, worth(result)];
}

function themeCard({ items, findings }, item) {
  const [shown, rest] = [findings.slice(0, FINDINGS_IN_A_THEME), findings.slice(FINDINGS_IN_A_THEME)];
  const list = (some) => html("ul", {}, some.map((finding) => html("li", {}, findingWords(finding, item))));
  return html("article", {},
    html("h3", {}, inSeries([...items].map((label) => html("bdi", {}, label)))),
    list(shown),
    rest.length > 0 ? html("details", {}, html("summary", {}, `${whole(rest.length)} more`), list(rest)) : []);
}

/** No item is in two of them, so that one product does not fill the list. */
const singleCards = (findings, item) =>
  themesOf(findings).slice(0, MOST_SINGLE_FINDINGS).map(({ findings: [surest] }) => html("article", {}, findingWords(surest, item)));

/** Cards for one list of a report's findings: `together`, `instead` or `changed`. */
function findingCards({ findings }, list, item) {
  const cards = list === "together" ? themesOf(findings[list]).slice(0, MOST_THEMES).map((theme) => themeCard(theme, item)) : singleCards(findings[list], item);
  return html("div", { class: "cards findings" }, cards);
}
