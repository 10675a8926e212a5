// Drives headless Chromium through its DevTools pipe, which needs no package and no port.

import { spawn } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--hide-scrollbars",
  // Chromium has no sandbox for root, as in a container.
  ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
];

const KEY_CODES = { Tab: 9, Enter: 13, ArrowRight: 39, ArrowDown: 40 };

/** A browser with one tab. */
export class Browser {
  /** Since the page was opened: script errors and what the security policy blocked. */
  problems = [];
  /** Since the page was opened: every address that it asked for. */
  requests = [];

  #process;
  #session;
  #lastId = 0;
  #messages = new EventEmitter();

  static async start(profile) {
    const browser = new Browser();
    await browser.#connect(profile);
    return browser;
  }

  async #connect(profile) {
    const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
    this.#process = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${profile}`, "about:blank"], { stdio });
    await once(this.#process, "spawn");
    let unfinished = "";
    this.#process.stdio[4].setEncoding("utf8").on("data", (text) => {
      const messages = (unfinished + text).split("\0");
      unfinished = messages.pop();
      for (const message of messages.map((json) => JSON.parse(json))) {
        this.#messages.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
      }
    });
    this.#messages
      .on("Runtime.exceptionThrown", ({ exceptionDetails }) => this.problems.push(exceptionDetails.exception.description))
      .on("Log.entryAdded", ({ entry }) => entry.level === "error" && this.problems.push(entry.text))
      .on("Network.requestWillBeSent", ({ request }) => this.requests.push(request.url));

    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.#session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await this.send(`${domain}.enable`);
  }

  #next(name) {
    return once(this.#messages, name, { signal: AbortSignal.timeout(60_000) });
  }

  async send(method, params = {}) {
    const id = ++this.#lastId;
    this.#process.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
    const [{ result, error }] = await this.#next(`reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Opens a file, or a URL. */
  async open(path, { width = 1280, height = 900 } = {}) {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    [this.problems, this.requests] = [[], []];
    await Promise.all([this.#next("Page.loadEventFired"), this.send("Page.navigate", { url: path.startsWith("http:") ? path : pathToFileURL(path).href })]);
  }

  /** Calls a function in the page, and returns its result. */
  async run(action, ...values) {
    const expression = `(${action})(...${JSON.stringify(values)})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  /** The text of each visible element that matches. */
  texts(selector) {
    const read = (selector) =>
      [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility()).map((it) => it.innerText ?? it.textContent);
    return this.run(read, selector);
  }

  async click(selector) {
    const middle = await this.run((selector) => {
      const element = document.querySelector(selector);
      element.scrollIntoView({ block: "center" });
      const { x, y, width, height } = element.getBoundingClientRect();
      return { x: x + width / 2, y: y + height / 2 };
    }, selector);
    for (const type of ["mousePressed", "mouseReleased"]) {
      await this.send("Input.dispatchMouseEvent", { type, button: "left", clickCount: 1, ...middle });
    }
  }

  async type(selector, text) {
    await this.click(selector);
    await this.send("Input.insertText", { text });
  }

  async press(key) {
    const event = { key, windowsVirtualKeyCode: KEY_CODES[key] };
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", text: key === "Enter" ? "\r" : "", ...event });
    await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
  }

  /** Waits until a function in the page gives something true. */
  async until(condition, ...values) {
    for (const end = Date.now() + 30_000; !(await this.run(condition, ...values)); ) {
      if (Date.now() > end) throw new Error(`never: ${condition} ${values}`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }

  /** Clicks something, and returns the bytes of the file that it saves in a folder. */
  async download(selector, downloadPath) {
    await this.send("Browser.setDownloadBehavior", { behavior: "allowAndName", downloadPath, eventsEnabled: true });
    const progress = on(this.#messages, "Browser.downloadProgress", { signal: AbortSignal.timeout(60_000) });
    await this.click(selector);
    for await (const [{ state, guid }] of progress) {
      if (state !== "inProgress") return readFileSync(join(downloadPath, guid));
    }
  }

  async screenshot() {
    return Buffer.from((await this.send("Page.captureScreenshot")).data, "base64");
  }

  async stop() {
    this.#session = undefined;
    await Promise.all([once(this.#process, "exit"), this.send("Browser.close")]);
  }
}
