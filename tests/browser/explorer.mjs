// Starts `cobasket explore`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cobasket = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/cobasket");

/** Returns its `url`, and `stop`. */
export async function startExplorer(words, cwd) {
  const server = spawn(cobasket, ["explore", ...words], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  const [url] = await once(createInterface(server.stdout), "line", { signal: AbortSignal.timeout(120_000) });
  return { url, stop: () => (server.kill(), once(server, "exit")) };
}

/** Waits for the answer under a heading that starts with these words. */
export const answered = (browser, words) =>
  browser.until((words) => document.querySelector("#answer[aria-busy=false] h2")?.innerText.startsWith(words), words);
