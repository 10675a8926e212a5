// Uses the HTML report as a reader would.
//
//     cargo build && node --test tests/browser/report.test.mjs

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import { Browser } from "./browser.mjs";
import { cobasket, root } from "./explorer.mjs";

const SHOP = join(root, "examples/shop.csv");
const MEMBERS = join(root, "examples/members.csv");
const DAYS = join(root, "examples/days.csv");
const TILL = join(root, "examples/till.csv");
const RECEIPTS = "--basket receipt --item product --where quantity>0";
const PHONE = { width: 375, height: 700 };

describe("the report", () => {
  const folder = mkdtempSync(join(tmpdir(), "cobasket-report-"));
  let browser;

  const mine = (command, file, options) =>
    execFileSync(cobasket, [command, file, ...(options.match(/\S+/g) ?? [])], { cwd: folder, encoding: "utf8", stdio: "pipe" });

  const rulesOf = (options) => mine("rules", SHOP, `${options} --format jsonl`).trim().split("\n").map((line) => JSON.parse(line));

  async function open(command, file, options = "", screen = {}) {
    mine(command, file, `${options} -o report.html`);
    await browser.open(join(folder, "report.html"), screen);
  }

  function fileOf(name, lines) {
    writeFileSync(join(folder, name), lines.join("\n"));
    return name;
  }

  const text = async (selector) => (await browser.texts(selector))[0];
  const column = (title) => browser.texts(`td[data-label="${title}"]`);
  const overflow = () => browser.run(() => document.documentElement.scrollWidth - innerWidth);

  before(async () => (browser = await Browser.start(join(folder, "profile"))));

  afterEach(() => {
    assert.deepEqual(browser.problems, []);
    assert.equal(browser.requests.length, 1, "only the page itself is loaded");
  });

  after(async () => {
    await browser?.stop();
    rmSync(folder, { recursive: true, maxRetries: 5 });
  });

  it("reads each rule as a sentence with its counts", async () => {
    await open("rules", fileOf("few.txt", ["{tea,jam}{tea,jam}{tea,jam}{tea}{ham}"]), "--max confidence=0.8");
    assert.deepEqual(await browser.texts("tbody td"), [
      "Baskets with tea also have jam\n3 of 4 do (75.0%), against 60.0% of all baskets",
      ...["3", "60.0%", "75.0%", "1.25"],
    ]);
  });

  it("opens on findings that are folded into themes, under a title and a period", async () => {
    await open("pairs", TILL, `${RECEIPTS} --time date --customer customer`);
    assert.deepEqual(await browser.texts("h1, #period"), ["What sells together", "1 February 2025 to 31 March 2025"]);
    assert.equal(await text("h2"), "What goes together");
    const themes = await browser.texts(".findings h3");
    assert.equal(themes.filter((theme) => /charcoal/.test(theme) && /sausages/.test(theme) && /burger buns/.test(theme)).length, 1, `${themes}`);
    assert.ok((await browser.texts(".findings li")).some((it) => /^gin is bought with tonic water\.\s+94 of its 207 baskets.*\s86 customers$/.test(it)));
  });

  it("says what is bought instead, and only those changes that are sure", async () => {
    await open("pairs", fileOf("either.txt", ["{tea,jam}{coffee,ham}{tea,ham}{coffee,jam}".repeat(50)]), "--apart");
    assert.deepEqual(await browser.texts(".findings p"), ["ham is bought instead of jam.", "coffee is bought instead of tea."].sort());
    await open("compare", TILL, `${RECEIPTS} --by date:month --max-length 2`);
    assert.deepEqual(await browser.texts("h1, #period"), ["What changed from 2025-02 to 2025-03", ""]);
    assert.deepEqual(await browser.texts(".findings p"), ["Baskets with cola also have pizza less often."]);
  });

  it("filters by numbers, and downloads what passes", async () => {
    await open("rules", SHOP);
    await browser.click("#numbers summary");
    await browser.type('[aria-label="Confidence at least"]', "75");
    await browser.type('[aria-label="Baskets at most"]', "100");
    const expected = rulesOf("--min-confidence 75% --max count=100 --sort lift");
    const lines = String(await browser.download("#download", folder)).trim().split("\r\n");
    assert.equal(lines[0], '"Baskets with","Also have","Baskets","Support","Confidence","Lift"');
    const line = (it) => `"${it.antecedent.join(" + ")}","${it.consequent.join(" + ")}",${[it.count, it.support, it.confidence, it.lift]}`;
    assert.ok(expected.length > 3);
    assert.deepEqual(lines.slice(1), expected.map(line));
    await open("rules", fileOf("formula.txt", ["{=1+1,x;@y}"]));
    assert.match(String(await browser.download("#download", folder)), /\n"'=1\+1","x;'@y",1/);
  });

  it("draws no line behind a label on a phone", async () => {
    await open("rules", SHOP, "--min-support 0.5% --min-length 3", PHONE);
    const gaps = await browser.run(() =>
      [...document.querySelectorAll("#graph svg")].map((chart) => {
        const edges = (selector, side) => [...chart.querySelectorAll(selector)].map((it) => it.getBoundingClientRect()[side]);
        return Math.min(...edges(".link path", "left")) - Math.max(...edges(".node rect", "right"));
      }));
    assert.ok(gaps.length > 0 && gaps.every((gap) => gap >= 0), `${gaps}`);
  });

  it("searches for every word, in any letter case", async () => {
    await open("rules", SHOP);
    await browser.type("#search", "GIN tonic");
    const expected = rulesOf("").filter((rule) => ["gin", "tonic water"].every((item) => [...rule.antecedent, ...rule.consequent].includes(item)));
    assert.equal(await text("#matches"), `${expected.length} rules matching “GIN tonic”.`);
    assert.deepEqual((await browser.texts("#graph text")).sort(), ["gin", "tonic water"]);
    await browser.click("#clear");
    assert.equal(await text("#matches"), `The first 10 of ${rulesOf("").length} rules.`);
  });

  it("sorts either way, by mouse and by keyboard", async () => {
    await open("rules", SHOP);
    const counts = rulesOf("--sort count").map((rule) => String(rule.count));
    await browser.click("thead button");
    assert.deepEqual(await column("Baskets"), counts.slice(0, 10));
    await browser.press("Enter");
    assert.deepEqual(await column("Baskets"), counts.reverse().slice(0, 10));
    assert.deepEqual(await browser.texts("[aria-sort=ascending]"), ["Baskets"]);
  });

  it("starts in the order of the run, whatever the measure", async () => {
    const measures = Object.keys(rulesOf("--measures all --limit 1")[0]).filter((name) => !/cedent|sequent/.test(name));
    for (const measure of measures) {
      await open("rules", SHOP, `--sort ${measure}`);
      const expected = rulesOf(`--sort ${measure} --limit 10`).flatMap((rule) => [...rule.antecedent, ...rule.consequent]);
      assert.deepEqual(await browser.texts("tbody .item"), expected, measure);
      assert.ok(!(await browser.texts(".glossary dd")).includes(""), `${measure} is explained`);
    }
  });

  it("lists the rules of a dot that is chosen by keyboard", async () => {
    await open("rules", SHOP);
    await browser.run(() => document.getElementById("plot").focus());
    await browser.press("ArrowRight");
    const strongest = await text("#plot-readout .detail");
    await browser.press("Enter");
    assert.match(await text("#matches"), /in the chosen dot/);
    assert.equal(await text("tbody .detail"), strongest);
  });

  it("lists the rules of a dot or an item that is clicked", async () => {
    await open("rules", SHOP);
    await browser.click("#plot circle:last-of-type");
    assert.deepEqual(await column("Baskets"), [String(rulesOf("--sort count")[0].count)]);
    await browser.click("#items button");
    assert.match(await text("#matches"), new RegExp(`\\b${rulesOf("--containing milk").length} rules with “milk”`));
  });

  it("fits a narrow screen", async () => {
    await open("rules", SHOP, "--measures all", PHONE);
    assert.equal(await overflow(), 0);
    await open("rules", fileOf("long.txt", [`{${"x".repeat(200)},b}`]), "", PHONE);
    assert.equal(await overflow(), 0);
  });

  it("shows markup in labels, groups and file names as text", async () => {
    const labels = ["<script>", "</script><img src=x>", "it's \"a\u2028b\""];
    const rows = [1, 2, 3, 4, 5].flatMap((id) => labels.map((item) => JSON.stringify({ id, item, store: "<h1>" })));
    await open("rules", fileOf("<i>.jsonl", rows), "--basket id --item item --by store --min-count 5");
    assert.deepEqual((await browser.texts("#items button")).sort(), labels.sort());
    assert.deepEqual(await browser.texts("#groups h3"), ["<h1>"]);
    assert.match(await text("#run dd"), /^<i>\.jsonl/);
    await browser.type("#search", "<script>");
    assert.equal(await text("#matches"), "10 rules matching “<script>”.");
  });

  it("compares groups, and lists those that are too small", async () => {
    const baskets = readFileSync(SHOP, "utf8").trim().split("\n");
    const store = (id) => (id < 3 ? "kiosk" : `store ${id % 8}`);
    const rows = baskets.flatMap((basket, id) => {
      const planted = store(id) === "store 5" && basket.includes("coffee") ? ["cake"] : [];
      return [...basket.split(","), ...planted].map((item) => `${id},${store(id)},${item}`);
    });
    await open("rules", fileOf("chain.csv", ["id,store,item", ...rows]), "--basket id --item item --by store", PHONE);
    assert.equal(await overflow(), 0);
    assert.equal(await text("#small-groups summary"), "1 store too small to mine");
    await browser.type("#group-search", "store 5");
    assert.match(await text("#groups li"), /^Baskets with coffee also have cake\sHere\s+100%/);
    await browser.click("#groups button");
    assert.match(await text("#matches"), /rules in store 5\.$/);
  });

  it("shows the ranges of each column, and says that some rules lack interest", async () => {
    await open("rules", MEMBERS, "--layout table --min-count 3", PHONE);
    assert.equal(await overflow(), 0);
    assert.deepEqual(await browser.texts("#scales h3"), ["age", "visits"]);
    assert.deepEqual((await browser.texts("#scales li > *")).slice(0, 3), ["age=[19,22]", "", "3 · 15.0%"]);
    assert.match(await text("#selection"), /Left out: \d+ rules that wider ranges explain/);
    await browser.click("#scales button");
    assert.match(await text("#matches"), /with “age=\[19,22\]”/);
    await open("rules", MEMBERS, "--layout table --min-count 3 --min-interest 0");
    assert.equal(await text("#selection"), "Every rule that was found is listed.");
  });

  it("draws fuzzy terms, and gives counts as sums of degrees", async () => {
    const terms = fileOf("terms.toml", [readFileSync(join(root, "examples/days.toml"), "utf8")]);
    await open("rules", DAYS, `--terms ${terms} --min-support 20% --min-confidence 90%`, PHONE);
    assert.equal(await overflow(), 0);
    assert.match(await text("#degrees-note"), /sum of degrees/);
    assert.equal(await text("tbody .detail"), "4.17 of 4.17 do (100%), against 42.7% of all baskets");
    assert.equal(await text("#items li > :last-child"), "7.00 · 58.3%");
    assert.deepEqual(await browser.texts("#scales li .detail"), [
      "Full up to 10, gone at 18",
      "Rises from 10, full from 18 to 22, gone at 28",
      "Rises from 22, full from 28",
      "Rises from 60, full from 100",
    ]);
    const heights = await browser.run(() =>
      [...document.querySelectorAll("#scales polyline")].map(({ points }) => [...points].map(({ y }) => Number(y < 50)).join("")));
    assert.deepEqual(heights, ["110", "0110", "011", "011"]);
  });

  it("shows markup in the names of columns and terms as text", async () => {
    const terms = fileOf("odd.toml", ['["<b>"]', '"</svg><img src=x>" = [0, 2, 4]']);
    await open("itemsets", fileOf("odd.csv", ["<b>,y", "1,a", "2,a"]), `--terms ${terms}`);
    assert.deepEqual(await browser.texts("#scales h3, #scales bdi"), ["<b>", "<b>=</svg><img src=x>"]);
  });

  it("says which results it lists when it cannot list all", async () => {
    await open("rules", fileOf("wide.dat", ["1 2 3 4 5 6 7 8 9"]));
    assert.match(await text("#selection"), /^This page lists [\d,]+ of 18,660 rules: the 10,000 best by lift/);
    await open("rules", SHOP, "--limit 7");
    assert.match(await text("#selection"), /^The 7 best by lift are listed/);
  });

  it("has the sections that suit itemsets, and an empty answer", async () => {
    await open("itemsets", SHOP);
    assert.deepEqual(await browser.texts("nav a"), ["Findings", "Itemsets", "Links", "Sizes", "Items", "Method"]);
    await open("rules", SHOP, "--min-support 90%");
    assert.deepEqual(await browser.texts("h2"), ["Nothing was found", "Commonest items", "How this was made"]);
  });
});
