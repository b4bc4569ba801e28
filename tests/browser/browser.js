// A headless browser, driven over WebDriver BiDi with real clicks and keys. It has no network.
const { spawn } = require("node:child_process");
const { EventEmitter, once } = require("node:events");
const fs = require("node:fs");
const { setTimeout } = require("node:timers/promises");
const WebSocket = require("ws");

// Each starts its browser with an empty profile, and gives the process and the capabilities.
const launchers = {
  chromium(profile) {
    const args = `--headless --disable-gpu --disable-quic --no-first-run --disable-sync
      --disable-background-networking --disable-component-update`.split(/\s+/);
    args.push("--host-resolver-rules=MAP * ~NOTFOUND", `--user-data-dir=${profile}`);
    if (process.getuid() === 0) args.push("--no-sandbox"); // or it will not start
    const prefs = {
      "download.default_directory": `${profile}/Downloads`,
      "profile.default_content_setting_values.automatic_downloads": 1,
    };
    return [spawn("chromedriver", ["--port=0"]), { "goog:chromeOptions": { args, prefs } }];
  },
  firefox(profile) {
    const prefs = {
      "network.dns.disabled": true,
      "browser.download.folderList": 2,
      "browser.download.dir": `${profile}/Downloads`,
      "browser.download.viewableInternally.enabledTypes": "",
      "browser.download.alwaysOpenPanel": false,
    };
    const lines = Object.entries(prefs).map(
      (pref) => `user_pref(${JSON.stringify(pref).slice(1, -1)});`,
    );
    fs.writeFileSync(`${profile}/user.js`, lines.join("\n"));
    const args = ["--headless", "--profile", profile, "--remote-debugging-port=0"];
    return [spawn("firefox-esr", args, { env: { ...process.env, HOME: profile } }), {}];
  },
};

const portOf = (child) =>
  new Promise((resolve, reject) => {
    let output = "";
    const read = (text) => {
      const [, port] =
        /(?:successfully on port |ws:\/\/[\d.]+:)(\d+)\D/.exec((output += text)) ?? [];
      if (port) resolve(port);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", read);
    child.on("error", reject).on("exit", () => reject(new Error(output)));
  });

async function eventually(attempt) {
  for (let tries = 0; tries < 1200; tries++) {
    const value = await attempt();
    if (value) return value;
    await setTimeout(50);
  }
  throw new Error(`waited in vain for ${attempt}`);
}

const helpers = {
  $: (selector) => document.querySelector(selector),
  $$: (selector) => [...document.querySelectorAll(selector)],
};

class Browser {
  errors = []; // all that pages have thrown or written to the console
  #replies = new EventEmitter();
  #lastId = 0;

  static async start(name) {
    const browser = new Browser();
    const profile = fs.mkdtempSync(`${process.cwd()}/${name}-`);
    browser.downloads = `${profile}/Downloads`;
    fs.mkdirSync(browser.downloads);
    const [child, alwaysMatch] = launchers[name](profile);
    browser.child = child;
    browser.socket = new WebSocket(`ws://127.0.0.1:${await portOf(child)}/session`);
    browser.socket.on("message", (text) => {
      const message = JSON.parse(text);
      if (message.method === "log.entryAdded") browser.errors.push(message.params.text);
      browser.#replies.emit(`${message.id}`, message);
    });
    await once(browser.socket, "open");
    await browser.send("session.new", { capabilities: { alwaysMatch } });
    await browser.send("session.subscribe", { events: ["log.entryAdded"] });
    browser.context = (await browser.send("browsingContext.create", { type: "tab" })).context;
    return browser;
  }

  async stop() {
    await this.send("browser.close");
    this.socket.terminate();
    if (this.child.kill()) await once(this.child, "exit");
  }

  async send(method, params = {}) {
    const id = ++this.#lastId;
    this.socket.send(JSON.stringify({ id, method, params }));
    const [reply] = await once(this.#replies, `${id}`);
    if (reply.error) throw new Error(`${method}: ${reply.message}`);
    return reply.result;
  }

  #command(name, params) {
    return this.send(name, { context: this.context, ...params });
  }

  async open(page, width = 1200) {
    await this.#command("browsingContext.navigate", { url: "about:blank", wait: "complete" });
    await this.#command("browsingContext.setViewport", { viewport: { width, height: 900 } });
    await this.go(page);
  }

  go(page) {
    const url = `file://${process.cwd()}/${page}`;
    return this.#command("browsingContext.navigate", { url, wait: "complete" });
  }

  reload() {
    return this.#command("browsingContext.reload", { wait: "complete" });
  }

  // The command may return before the earlier page is back.
  async back() {
    const left = await this.call(() => location.href);
    await this.#command("browsingContext.traverseHistory", { delta: -1 });
    await this.until((left) => location.href !== left && document.readyState === "complete", left);
  }

  // Waits for a function to return something in the page.
  until(code, ...args) {
    return eventually(() => this.call(code, ...args).catch(() => undefined));
  }

  // Waits for a file that the page saves, and takes it away.
  async saved(name) {
    const path = `${this.downloads}/${name}`;
    const isWhole = () => `${fs.readdirSync(this.downloads)}` === name && fs.statSync(path).size;
    await eventually(isWhole);
    const text = fs.readFileSync(path, "utf8");
    fs.rmSync(path);
    return text;
  }

  // Calls a function in the page. It may use `helpers`. Arguments and result travel as JSON.
  async call(code, ...args) {
    const call = `JSON.stringify(await (${code})(...${JSON.stringify(args)}))`;
    const expression = `(async (${Object.keys(helpers)}) => ${call})(${Object.values(helpers)})`;
    const target = { context: this.context };
    const reply = await this.send("script.evaluate", { expression, target, awaitPromise: true });
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.text);
    return reply.result.value && JSON.parse(reply.result.value);
  }

  // Presses the mouse at one point of the window, and lets go at another.
  drag(from, to = from) {
    const move = ({ x, y }) => ({ type: "pointerMove", x: Math.round(x), y: Math.round(y) });
    const button = (type) => ({ type, button: 0 });
    const actions = [move(from), button("pointerDown"), move(to), button("pointerUp")];
    return this.#command("input.performActions", {
      actions: [{ type: "pointer", id: "mouse", actions }],
    });
  }

  // Scrolls to an element, and gives its place in the window. `text` picks one of several.
  box(selector, text = "") {
    const locate = (selector, text) => {
      const node = $$(selector).find(({ textContent }) => textContent.includes(text));
      node.scrollIntoView({ block: "center" });
      return node.getBoundingClientRect();
    };
    return this.call(locate, selector, text);
  }

  async click(selector, text) {
    const { x, y, width, height } = await this.box(selector, text);
    await this.drag({ x: x + width / 2, y: y + height / 2 });
  }

  text(selector) {
    return this.call((selector) => $(selector).innerText.replaceAll("\u00a0", " "), selector);
  }

  press(...keys) {
    const actions = keys.flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    return this.#command("input.performActions", {
      actions: [{ type: "key", id: "keys", actions }],
    });
  }
}

module.exports = { Browser };
