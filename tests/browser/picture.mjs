// Makes the README's picture from a report of examples/shop.csv.
//
//     node tests/browser/picture.mjs report.html docs/report.png

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Browser } from "./browser.mjs";

const [report, picture] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), "cobasket-picture-"));
const browser = await Browser.start(profile);
try {
  await browser.open(report, { width: 1280, height: 1138 });
  writeFileSync(picture, await browser.screenshot());
} finally {
  await browser.stop();
  rmSync(profile, { recursive: true, maxRetries: 5 });
}
