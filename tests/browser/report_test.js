// Uses the reports as a reader would, in each browser.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { Browser } = require("./browser.js");
const { makePages } = require("./pages.js");

const oneRun = "occupancy pauses ages threshold lanes phases percentiles utilisation";
const curves = "occupancy pauses percentiles utilisation";
const figuresOfPages = [
  ["run.html", 1200, oneRun],
  ["run.html", 500, oneRun],
  ["experiment/report.html", 1200, `cost-0 speed-up-0 total-pause-ms ${oneRun}`],
  ["mixed.html", 1200, oneRun],
  ["markup.html", 1200, `${curves} lanes phases`],
  ["long.html", 1200, "occupancy pauses percentiles"],
  ["idle.html", 1200, ""],
  ["mark-region.html", 1200, `${curves} wasted gauge-fragmentation gauge-largest-free-block`],
  ["regional.html", 1200, `${curves} regions concurrent`],
];
const checks = fs.readFileSync(`${__dirname}/checks.js`, "utf8");

async function backShowsTheDataOfTheChosenHeap(browser) {
  const shown = () =>
    browser.call(() =>
      ["#view", "#run"].map((id) => find(id).value).concat(find("#headline").textContent),
    );
  await browser.open("experiment/report.html");
  const first = await shown();
  await browser.call(() => find("#view").focus());
  await browser.press("\uE015"); // the down arrow
  const chosen = await shown();
  assert.notDeepEqual(chosen, first);
  await browser.go("elsewhere.html");
  await browser.back();
  assert.deepEqual(await shown(), chosen);
  await browser.reload();
  assert.deepEqual(await shown(), chosen);
}

async function aHiddenLayerLeavesItsStack(browser) {
  await browser.open("mark-region.html");
  const top = await browser.call(() => {
    const chart = Chart.getChart(find("#occupancy canvas"));
    chart.hide(chart.data.datasets.findIndex(({ label }) => label === "large"));
    return chart.getDatasetMeta(1).controller.getParsed(0).y;
  });
  assert.equal(top, 24);
}

async function anExperimentOpensWithItsFailures(browser) {
  await browser.open("experiment/report.html");
  assert.match(
    await browser.call(() => find("#failures").innerText),
    /serial in 2.0 MB: out of memory/,
  );
}

makePages(process.env.GCLAB);
for (const name of ["chromium", "firefox"]) {
  test(name, async (t) => {
    const browser = await Browser.start(name);
    try {
      for (const [page, width, figures] of figuresOfPages) {
        await t.test(`${page}, ${width} pixels wide`, async () => {
          await browser.open(page, width);
          await browser.call(`(expectedFigures) => {${checks}}`, figures);
        });
      }
      for (const use of [
        backShowsTheDataOfTheChosenHeap,
        aHiddenLayerLeavesItsStack,
        anExperimentOpensWithItsFailures,
      ]) {
        await t.test(use.name, () => use(browser));
      }
      assert.deepEqual(browser.errors, []);
    } finally {
      await browser.stop();
    }
  });
}
