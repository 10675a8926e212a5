// The results that pass the filter: as a table, and as a file.

let view = currentView();

function tableStatus({ matches, words }, shown) {
  const isPartial = results.length < kept;
  const what = isPartial ? `listed ${noun}` : noun;
  if (matches.length === 0) {
    return `No ${what}s ${words}.${isPartial ? " Some that are not listed may match." : ""}`;
  }
  return `${firstOf(shown, matches.length, what)}${words && ` ${words}`}.`;
}

const table = resultsTable(report, {
  heading: capitalised(noun),
  mark: (result, { name }) => (areRules && name === "lift" ? swatch(liftColour(result.lift)) : []),
  drawn(shown) {
    byId("matches").textContent = tableStatus(view, shown);
    byId("clear").hidden = !view.words;
  },
});

/** Which results the page holds, and how to see the others. */
function selectionNote() {
  const order = report.order === "p" ? "evidence" : report.order;
  if (results.length === report.found) return `Every ${noun} that was found is listed.`;
  if (results.length === kept) return `The ${whole(kept)} best by ${order} are listed, of ${whole(report.found)} found.`;
  const { best, commonest, links, of_each_group: ofEachGroup } = report.selection;
  const parts = [
    `the ${whole(best)} best by ${order}`,
    order !== "count" && `the ${whole(commonest)} commonest`,
    `the ${whole(links)} strongest short ones`,
    "the surest findings",
    areRules && "the strongest of each dot in the plot",
    report.groups && `a few of each ${report.group_noun} (its ${whole(ofEachGroup)} strongest, and what is special to it)`,
  ];
  return `This page lists ${whole(results.length)} of ${counted(kept, noun)}: ${inSeries(parts.filter(Boolean)).join("")}. ` +
    `Searching and sorting cover only these. For the rest, use cobasket explore, or run again with -o ${noun}s.csv.`;
}

/** A spreadsheet would run text that starts as a formula does, even after a semicolon. */
const csvText = (text) => `"${text.replace(/(^|;)(?=\s*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;

function download() {
  const headings = [...(report.groups ? [capitalised(report.group_noun)] : []), ...report.headings];
  const line = (result) => {
    const sides = [result.antecedent, result.consequent].slice(0, report.headings.length).map((side) => side.join(" + "));
    const numbers = report.terms.map(({ name }) => (Number.isNaN(result[name]) ? "" : result[name]));
    return [...[...(report.groups ? [result.group.name] : []), ...sides].map(csvText), ...numbers];
  };
  const lines = [[...headings, ...report.terms.map(({ title }) => title)].map(csvText), ...table.sorted().map(line)];
  // The mark at the start tells Excel that it is UTF-8.
  offerFile(new Blob(["\ufeff", ...lines.map((cells) => `${cells}\r\n`)], { type: "text/csv" }), `${noun}s.csv`);
}

const interestNote = `Left out: ${counted(report.uninteresting, "rule")} that wider ranges explain. To keep all, add --min-interest 0.`;

byId("selection").textContent = selectionNote() + (report.uninteresting > 0 ? ` ${interestNote}` : "");
byId("table-section").append(table.element, glossary(report.terms));
byId("download").addEventListener("click", download);
watchers.push((latest) => table.list((view = latest).matches));
table.list(view.matches);
