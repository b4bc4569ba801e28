// Uses the reports as a reader would, in each browser.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { test } = require("node:test");
const { Browser } = require("./browser.js");
const { makePages, markup } = require("./pages.js");
const { uses } = require("./uses.js");

const oneRun = "occupancy pauses ages threshold lanes phases percentiles utilisation";
const curves = "pauses percentiles utilisation";
const figuresOfPages = [
  ["run.html", 1200, oneRun],
  ["run.html", 390, oneRun],
  ["experiment/report.html", 1200, `cost-0 speed-up-0 total-pause-ms ${oneRun}`],
  ["sweep.html", 390, `${curves} cost-0 speed-up-0 total-pause-ms latency`],
  ["mixed.html", 1200, oneRun],
  ["markup.html", 1200, `${curves} occupancy lanes phases`],
  ["long.html", 1200, "occupancy pauses percentiles"],
  ["idle.html", 1200, ""],
  ["back-to-back.html", 1200, `${curves} occupancy`],
  [
    "mark-region.html",
    1200,
    `${curves} occupancy wasted gauge-fragmentation gauge-largest-free-block`,
  ],
  ["regional.html", 1200, `${curves} occupancy regions concurrent region-map`],
];

// Runs in the page, and says what is wrong with it, also under the last entry of each list.
async function faults() {
  const found = [];
  for (const select of [undefined, ...$$("select")]) {
    if (select?.length > 1) {
      select.selectedIndex = select.length - 1;
      select.dispatchEvent(new Event("change"));
      await new Promise((resolve) => setTimeout(resolve));
    }
    for (const figure of $$("figure")) {
      if (!figure.querySelector(".role-mark path")) found.push(`no data in ${figure.id}`);
      if (/NaN|undefined/.test(figure.querySelector("svg").innerHTML))
        found.push(`NaN in ${figure.id}`);
    }
    if (/NaN|undefined|null|\[object/.test($("main").innerText)) found.push("a gap in the text");
    if (!$("#answer").innerText || !$("#headline td, #headline .failure")) found.push("no answer");
    if ($("img")) found.push("markup from a name");
    if (document.documentElement.scrollWidth > innerWidth) found.push("sideways scrolling");
  }
  return found.concat(performance.getEntriesByType("resource").map(({ name }) => name));
}

async function showsItsFigures(browser, [page, width, figures]) {
  await browser.open(page, width);
  const present = await browser.call(() => $$("figure").map(({ id }) => id));
  // Whether a real run wastes any space depends on how its workers were scheduled.
  const certain = present.filter((id) => id !== "wasted" || figures.includes(id));
  assert.deepEqual(certain.sort(), figures.split(" ").filter(Boolean).sort());
  if (page === "markup.html") assert.ok((await browser.text("#summary")).includes(markup));
  assert.deepEqual(await browser.call(faults), []);
}

// Runs in the page, and says what is wrong with a saved figure.
function faultsOfFigure(svg) {
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
  if (parsed.querySelector("parsererror, img, script")) return ["not plain SVG"];
  document.body.replaceChildren(parsed.documentElement);
  const [page, drawn] = [$("svg"), $("svg > g")].map((node) => node.getBoundingClientRect());
  if (drawn.right > page.right || drawn.left < page.left) return ["a label is cut off"];
  if (page.right - drawn.right > 0.2 * page.width) return ["a wide empty margin"];
  const symbols = $$(".role-legend-symbol path").map((path) => path.getBoundingClientRect());
  return $$(".role-legend-label text")
    .filter((label, i) => label.getBoundingClientRect().left < symbols[i].right)
    .map((label) => `the legend's symbol covers ${label.textContent}`);
}

async function theCommandLinesFiguresAreWellFormed(browser) {
  const folder = fs.mkdtempSync("figures-");
  const inputs = ["run.json", "regional.json", "back-to-back.json", `./${markup}.log`];
  execFileSync(process.env.GCLAB, ["report", ...inputs, "--figures", folder], { stdio: "pipe" });
  const names = fs.readdirSync(`${folder}/runs`).filter((name) => name.endsWith(".svg"));
  assert.ok(names.length > 15);
  await browser.open("elsewhere.html");
  for (const name of names) {
    const svg = fs.readFileSync(`${folder}/runs/${name}`, "utf8");
    assert.deepEqual(await browser.call(faultsOfFigure, svg), [], name);
  }
}

makePages(process.env.GCLAB);
for (const name of (process.env.BROWSERS ?? "chromium firefox").split(" ")) {
  test(name, async (t) => {
    const browser = await Browser.start(name);
    const check = (title, use) =>
      t.test(title, async () => {
        await use(browser);
        assert.deepEqual(browser.errors.splice(0), []);
      });
    try {
      for (const page of figuresOfPages) {
        await check(`${page[0]}, ${page[1]} pixels wide`, () => showsItsFigures(browser, page));
      }
      for (const [title, use] of Object.entries(uses)) await check(title, use);
      await check(
        "the command line's figures are well formed",
        theCommandLinesFiguresAreWellFormed,
      );
    } finally {
      await browser.stop();
    }
  });
}
