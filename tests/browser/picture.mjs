// Makes the manual's pictures, of a report or of the explorer at an address.
//
//     node tests/browser/picture.mjs FILE|URL PICTURE [WIDTH HEIGHT]

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Browser } from "./browser.mjs";
import { answered } from "./explorer.mjs";

const [page, picture, width = 1280, height = 900] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), "cobasket-picture-"));
const browser = await Browser.start(profile);
try {
  await browser.open(page, { width: Number(width), height: Number(height) });
  if (page.startsWith("http:")) await answered(browser, "");
  writeFileSync(picture, await browser.screenshot());
} finally {
  await browser.stop();
  rmSync(profile, { recursive: true, maxRetries: 5 });
}
