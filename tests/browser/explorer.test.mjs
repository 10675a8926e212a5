// Uses the explorer as a buyer would. With COBASKET_TEST_DATA, also on the chain.
//
//     cargo build && node --test tests/browser/explorer.test.mjs

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";

import { Browser } from "./browser.mjs";
import { answered, cobasket, root, startExplorer } from "./explorer.mjs";

const data = process.env.COBASKET_TEST_DATA;

const TILL = {
  words: `${root}examples/till.csv --basket receipt --item product --where quantity>0 --customer customer --value quantity*price ` +
    `--by store --time date --catalog ${root}examples/categories.csv --label product`,
  typed: ["CHAR", "saus"],
  items: ["charcoal", "sausages"],
  store: "harbour",
  periods: ["2025-02", "2025-03"],
  category: [1, "household"],
};

const CHAIN = {
  words: `${data}/stores/chain-transactions.parquet --basket basket_id --item product_id --customer household_id --value sales_value ` +
    `--by store_id --time transaction_timestamp --catalog ${data}/stores/chain-products.parquet --label product_type --levels product_category`,
  typed: ["bananas", "strawberries"],
  items: ["BANANAS [1082185]", "STRAWBERRIES [1127831]"],
  store: "367",
  periods: ["2017-Q3", "2017-Q4"],
  category: [1, "TROPICAL FRUIT"],
};

describe("the explorer", () => {
  const folder = mkdtempSync(join(tmpdir(), "cobasket-explorer-"));
  let browser, explorer;

  async function open(words, screen, heading = "What goes together") {
    explorer = await startExplorer(words.split(" "), folder);
    await browser.open(explorer.url, screen);
    await answered(browser, heading);
  }

  /** Does something that asks a new question, and waits for its answer. */
  async function asking(action) {
    await browser.run(() => (document.querySelector("#answer h2").textContent = "Waiting"));
    await action();
    await browser.until(() => !document.querySelector("#answer h2").textContent.startsWith("Waiting"));
  }

  const find = (text) => asking(() => browser.type("#search", text).then(() => browser.press("Enter")));

  const choose = (id, value) =>
    asking(() => browser.run((id, value) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("change")), id, JSON.stringify(value)));

  /** Runs the command that the page shows for a list. */
  async function commandLine(list, more) {
    const command = await browser.run((list) => document.querySelector(`#${list} code`).textContent, list);
    const env = { PATH: `${dirname(cobasket)}:${process.env.PATH}` };
    return execFileSync("sh", ["-c", `${command} ${more}`], { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
  }

  /** `columns` has the CSV name of each heading. */
  async function assertSameNumbers(list, columns) {
    const rows = (await commandLine(list, "--format jsonl --limit 10")).trim().split("\n").map((line) => JSON.parse(line));
    for (const [heading, name] of Object.entries(columns)) {
      const shown = (await browser.texts(`#${list} td[data-label="${heading}"]`)).map((cell) => Number(cell.replaceAll(",", "")));
      assert.equal(shown.length, rows.length, heading);
      rows.forEach((row, place) => assert.ok(Math.abs(row[name] - shown[place]) <= 0.0051, `${heading}: ${shown[place]}, ${row[name]}`));
    }
  }

  before(async () => (browser = await Browser.start(join(folder, "profile"))));

  afterEach(async () => {
    const { url, stop } = explorer;
    await stop();
    assert.deepEqual(browser.problems, []);
    assert.deepEqual(browser.requests.filter((request) => !request.startsWith(url) && !request.startsWith("data:")), []);
  });

  after(async () => {
    await browser?.stop();
    rmSync(folder, { recursive: true, maxRetries: 5 });
  });

  for (const [name, { words, typed, items, store, periods, category }] of Object.entries({ till: TILL, ...(data && { chain: CHAIN }) })) {
    it(`finds, narrows, compares and exports what the command line does, on the ${name}`, async () => {
      const figures = { Baskets: "count", "Adjusted lift": "adjusted-lift", Customers: "customers", Value: "value", "Extra value": "extra-value" };
      await open(words);
      await find(typed[0]);
      await answered(browser, `Bought with ${items[0]}`);
      await assertSameNumbers("together", figures);
      await find(typed[1]);
      await answered(browser, `Bought with ${items.join(" and ")}`);
      await assertSameNumbers("together", figures);

      await choose("group", store);
      await assertSameNumbers("together", figures);
      assert.equal(String(await browser.download("#together .save button", folder)), await commandLine("together", ""));
      assert.equal(String(await browser.download("#together .save button:nth-of-type(2)", folder)).slice(0, 2), "PK");
      assert.match(String(await browser.download("#together .save button:nth-of-type(3)", folder)), /^<!doctype html>/);

      await asking(() => browser.click("#chosen button:last-of-type"));
      await choose("period", periods[1]);
      await choose("baseline", [null, periods[0]]);
      await answered(browser, `What changed from ${periods.join(" to ")}`);
      await assertSameNumbers("changed", { [`Baskets, ${periods[0]}`]: "from_count", [`Customers, ${periods[1]}`]: "to_customers" });

      await choose("level", category[0]);
      assert.deepEqual(await browser.texts("#chosen bdi"), [category[1]]);
      await assertSameNumbers("changed", { [`Baskets, ${periods[1]}`]: "to_count" });
    });
  }

  it("works by keyboard alone, and fits a phone", async () => {
    await open(TILL.words, { width: 375, height: 700 });
    await browser.press("ArrowDown");
    await browser.until(() => document.querySelector("#offer-1"));
    const third = (await browser.texts("#offers bdi"))[2];
    await browser.press("ArrowDown");
    await browser.press("ArrowDown");
    await browser.press("Enter");
    await answered(browser, `Bought with ${third}`);
    for (let left = 30; !(await browser.run(() => document.activeElement.matches("tbody .item"))); await browser.press("Tab")) assert.ok(left-- > 0);
    const next = await browser.run(() => document.activeElement.textContent);
    await browser.press("Enter");
    await answered(browser, `Bought with ${next}`);
    assert.equal(await browser.run(() => document.activeElement.tagName), "H2");
    assert.equal(await browser.run(() => document.documentElement.scrollWidth - innerWidth), 0);
  });

  it("opens on the best sellers of over a million baskets, and says why a list was not saved", async () => {
    writeFileSync(join(folder, "many.dat"), "1 2\n3 4\n1 2\n".repeat(333_334));
    await open("many.dat", undefined, "Best sellers");
    assert.deepEqual(await browser.texts("#start .item"), ["1", "2", "3", "4"]);
    await browser.click("#start .more");
    await answered(browser, "What goes together");
    await browser.run(() => void (window.fetch = async () => new Response("the answer is too large", { status: 422 })));
    await browser.click("#together .save button");
    await browser.until(() => document.querySelector("#status").textContent === "The answer is too large");
  });

  it("shows markup and formulas as text", async () => {
    const baskets = Array.from({ length: 400 }, (_, id) => (id % 8 > 0 ? [`x${id % 23}`, `y${id % 19}`] : ["<script>", "=1+1"]));
    const rows = baskets.flatMap((items, id) => items.map((item) => JSON.stringify({ id, item, store: "</script><h1>" })));
    writeFileSync(join(folder, "odd.jsonl"), rows.join("\n"));
    await open("odd.jsonl --basket id --item item --by store");
    await choose("group", "</script><h1>");
    await find("<scr");
    assert.deepEqual(await browser.texts("#together h2, #together tbody .item"), ["Bought with <script>", "=1+1"]);
    assert.match(String(await browser.download("#together .save button", folder)), /\n<script>,'=1\+1,50,/);
    await assertSameNumbers("together", { Baskets: "count" });
  });
});
