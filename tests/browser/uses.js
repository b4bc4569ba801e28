// What a reader does with a report, and what must come of it. pages.js has the figures.
const assert = require("node:assert/strict");

const keys = { tab: "\uE004", enter: "\uE007", down: "\uE015" };

// The marks of a figure: Vega keeps each one's point with its element.
const marksIn = (browser, id, type) =>
  browser.call(
    (id, type) => {
      $(`#${id} .plot`).scrollIntoView({ block: "center" });
      return $$(`#${id} .role-mark.mark-${type} > *`).map((node) => {
        const { left, right, top, bottom } = node.getBoundingClientRect();
        const { datum, stroke, strokeDash, shape, items } = node.__data__;
        const place = { left, right, top, x: (left + right) / 2, y: (top + bottom) / 2 };
        return { ...place, datum: datum ?? items[0].datum, stroke, strokeDash, shape };
      });
    },
    id,
    type,
  );

const choicesOf = async (browser) =>
  new URLSearchParams(await browser.call(() => location.hash.slice(1)));
const zoomOf = async (browser) =>
  (await choicesOf(browser)).get("zoom")?.split(",").at(-1).split("~").map(Number);

// All that a reader sees.
const sightOf = (browser) =>
  browser.call(() => [
    $$("select").map(({ value }) => value),
    $("main").innerText,
    $$(".role-mark path").map((path) => path.getAttribute("d") + path.getAttribute("transform")),
  ]);

async function pickNext(browser, list) {
  await browser.call((list) => $(list).focus(), list);
  await browser.press(keys.down);
}

const uses = {
  async "an experiment opens with its failures"(browser) {
    await browser.open("experiment/report.html");
    assert.match(await browser.text("#failures"), /serial in 2.0 MB: out of memory/);
  },

  async "choices outlast a reload, and leaving the page"(browser) {
    await browser.open("sweep.html");
    const first = await sightOf(browser);
    for (const list of ["#view", "#metric", "#run"]) await pickNext(browser, list);
    await browser.click("#previous");
    await browser.click("#zoom-in");
    await browser.click("#cost-0 .legend button", "immix");
    assert.deepEqual(
      [...(await choicesOf(browser)).keys()],
      ["view", "metric", "run", "pause", "zoom", "hide"],
    );
    const chosen = await sightOf(browser);
    assert.notDeepEqual(chosen, first);
    await browser.go("elsewhere.html");
    await browser.back();
    assert.deepEqual(await sightOf(browser), chosen);
    await browser.reload();
    assert.deepEqual(await sightOf(browser), chosen);
  },

  async "the view follows the address, and Back"(browser) {
    await browser.open("sweep.html#view=1");
    await browser.call(() => (location.hash = "view=4&metric=request_p999_ms&pause=3"));
    await browser.until(() => $("#view").value === "4");
    assert.match(await browser.text("#run-name"), /in 64.0 MB/);
    assert.match(await browser.text("#cost-0"), /Request p99.9 \(ms\)/);
    assert.match(await browser.text("#pause-title"), /^#3 /);
    await browser.back();
    await browser.until(() => $("#view").value === "1");
    assert.match(await browser.text("#run-name"), /in 24.0 MB/);
  },

  async "an unknown choice is named"(browser) {
    const unknown = [
      "run=length",
      "view=-1",
      "metric=constructor",
      "pause=12",
      "zoom=9~1",
      "only=x",
      "colour=red",
    ];
    await browser.open(`sweep.html#${unknown.join("&")}`);
    const text = await browser.text("#unknown");
    for (const choice of unknown) assert.ok(text.includes(choice), choice);
    assert.match(await browser.text("#pause-title"), /^#11 /);
  },

  async "request percentiles, phases and workers are in tables"(browser) {
    await browser.open("sweep.html#view=1");
    assert.match(
      await browser.text("#requests"),
      /p99\.9\s[^]*serial\s+(\S+ ms\s+\S+–\S+\s+){3}1\.00 ms\s+0\.981–1\.02/,
    );
    await browser.open("run.html");
    assert.match(await browser.text("#pause-tables"), /safepoint|roots/);
    assert.match(
      await browser.text("#pause-tables"),
      /worker 1\s+[\d.]+ ms\s+[\d.]+ ms\s+[\d,]+\s+[\d,]+/,
    );
    await browser.open("regional.html");
    assert.match(
      await browser.text("#concurrent-table"),
      /Concurrent Mark\s+4\s+380 ms\s+80.0 ms[^]*stall\s+3\s+36.0 ms/,
    );
  },

  async "a comparison is explained"(browser) {
    await browser.open("sweep.html#view=1");
    assert.match(
      await browser.text("#work"),
      /Objects traced\s+Pause per object[^]*serial\s+1,200,000\s+35.6 ns/,
    );
    assert.match(await browser.text("#reasons"), /objects/);
    assert.match(
      await browser.text("#speed-up-table"),
      /Idle workers[^]*parallel, 24.0 MB\s+1 to 4\s+2.64×\s+\S+\s+3.03×\s+66%/,
    );
    assert.match(await browser.text("#speed-up-0 .legend"), /parallel, 24.0 MB \(simulated\)/);
  },

  async "the keyboard reaches a chart's legend and its data"(browser) {
    await browser.open("mark-region.html");
    await browser.call(() => $$("#occupancy figcaption button").at(-1).focus());
    await browser.press(keys.tab, keys.enter);
    assert.equal((await choicesOf(browser)).get("hide"), "occupancy:large");
    await browser.press(keys.tab, keys.tab, keys.tab, keys.enter);
    await browser.until(() => $("#occupancy table"));
    assert.match(await browser.text("#occupancy table"), /In use \(MB\)[^]*blocks\s+50\s+24\n/);
  },

  async "a button keeps the keyboard's focus when it has nothing more to do"(browser) {
    await browser.open("back-to-back.html#pause=1");
    await browser.call(() => $("#previous").focus());
    await browser.press(keys.enter, keys.enter);
    assert.match(await browser.text("#pause-title"), /^#0 /);
    assert.deepEqual(
      await browser.call(() => [document.activeElement.id, $("#previous").ariaDisabled]),
      ["previous", "true"],
    );
  },

  async "a hidden layer leaves its stack, and stays hidden in a zoom"(browser) {
    await browser.open("mark-region.html");
    const tops = async () =>
      (await marksIn(browser, "occupancy", "area")).map(({ datum }) => datum.top);
    assert.deepEqual(await tops(), [6, 30]);
    await browser.click("#occupancy .legend button", "large");
    assert.deepEqual(await tops(), [24]);
    await browser.click("#zoom-in");
    assert.deepEqual(await tops(), [24]);
  },

  async "a worker's busy time does not turn idle when it is hidden"(browser) {
    await browser.open("run.html");
    await browser.click("#lanes .legend button", "busy");
    const idle = (await marksIn(browser, "lanes", "rect")).filter(
      ({ datum }) => datum.name === "idle",
    );
    await browser.click("#lanes .legend button", "busy");
    const busy = (await marksIn(browser, "lanes", "rect")).filter(
      ({ datum }) => datum.name === "busy",
    );
    const overlap = (a, b) => a.y === b.y && Math.min(a.x2, b.x2) - Math.max(a.x, b.x) > 1e-4;
    assert.ok(busy.length > 0);
    assert.ok(!busy.some((a) => idle.some((b) => overlap(a.datum, b.datum))));
  },

  async "a saved figure stands by itself"(browser) {
    await browser.open("sweep.html");
    await browser.drag(await browser.box("#cost-0 .role-mark.mark-symbol path")); // a tooltip
    await browser.click("#cost-0 figcaption button", "SVG");
    const svg = await browser.saved("cache-total-pause-against-heap-size.svg");
    const texts = [...svg.matchAll(/>([^<]+)</g)].map(([, text]) => text).join(" ");
    for (const words of [
      "Total pause against heap size",
      "Total pause (ms)",
      "Heap (MB)",
      "Means of 2 runs",
      "95% confidence intervals",
      "java-zgc",
    ]) {
      assert.ok(texts.includes(words), words);
    }
    assert.doesNotMatch(svg, /<image|95% low/);
    await browser.click("#cost-0 figcaption button", "CSV");
    const [heads, first] = (await browser.saved("cache-total-pause-against-heap-size.csv")).split(
      "\n",
    );
    assert.match(heads, /^Series,Heap \(MB\),Total pause \(ms\),.*95% low.*95% high/);
    assert.match(first, /^serial,16,64.0\d+,62.\d+,65.\d+$/);
    await browser.click("#cost-0 figcaption button", "PNG");
    assert.match(await browser.saved("cache-total-pause-against-heap-size.png"), /^.PNG/);
  },

  async "a figure of one collector names it"(browser) {
    await browser.open("run.html");
    await browser.click("#utilisation figcaption button", "SVG");
    const name = "cache-under-parallel-minimum-mutator-utilisation.svg";
    assert.match(await browser.saved(name), />parallel</);
    await browser.open("alone.html");
    assert.match(await browser.text("#cost-0 .legend"), /serial/);
  },

  async "without a clear winner, the lowest mean is named"(browser) {
    await browser.open("extremes.html");
    assert.match(await browser.text("#winners"), /16.0 MB\s+no clear winner\s+lowest: epsilon/);
  },

  async "a winner's row opens its heap, and a point its cell"(browser) {
    await browser.open("sweep.html");
    assert.match(
      await browser.text("#winners"),
      /16.0 MB\s+.parallel \(4 threads\)[^]*cms\s+24.0 MB/,
    );
    await browser.click("#winners tbody tr:nth-child(4) td");
    assert.match(await browser.text("#run-name"), /in 48.0 MB/);
    const points = await marksIn(browser, "cost-0", "symbol");
    await browser.drag(points.reduce((a, b) => (b.datum.y > a.datum.y ? b : a)));
    assert.equal(await browser.text("#run-name"), "cache under g1 in 16.0 MB");
    assert.match(await browser.text("#headline"), /cms\s+out of memory/);
  },

  async "Longest is the longest stop, and collections are told from stops"(browser) {
    await browser.open("back-to-back.html#pause=0");
    assert.match(
      await browser.text("#answer"),
      /paused 11 times.*stop took 110 ms.*12 collections/,
    );
    await browser.click("#longest");
    assert.match(await browser.text("#pause-title"), /^#3 /);
    assert.match(
      await browser.text("#pause-text"),
      /one of 2 collections.*longest stop, which took 110 ms/,
    );
  },

  async "Zoom in frames the chosen stop, and each step can be taken back"(browser) {
    await browser.open("back-to-back.html");
    const ranges = [];
    for (let step = 0; step < 3; step++) {
      await browser.click("#zoom-in");
      const [from, to] = await zoomOf(browser);
      assert.ok(from < 250 && to > 360 && to - from <= 550, `${from} to ${to}`);
      ranges.unshift([from, to]);
    }
    for (const range of [...ranges.slice(1), undefined]) {
      await browser.click("#zoom-back");
      assert.deepEqual(await zoomOf(browser), range);
    }
  },

  async "a drag zooms all charts over time"(browser) {
    await browser.open("regional.html");
    const pauses = await marksIn(browser, "pauses", "symbol");
    const at = (ms) => ({ x: pauses.find(({ datum }) => datum.x === ms).x, y: pauses[0].y });
    await browser.drag(at(350), at(150));
    await browser.click("#zoom-out");
    await browser.click("#zoom-back");
    const [from, to] = await zoomOf(browser);
    assert.ok(Math.abs(from - 150) < 2 && Math.abs(to - 350) < 2, `${from} to ${to}`);
    const axes = await browser.call(() =>
      $$("#timeline .wide svg").map((svg) => svg.querySelector(".role-axis-label").textContent),
    );
    assert.deepEqual(new Set(axes).size, 1);
  },

  async "a click inside a long pause chooses it"(browser) {
    await browser.open("back-to-back.html");
    const long = (await marksIn(browser, "pauses", "rule")).find(({ datum }) => datum.y === 95);
    await browser.drag({ x: long.right - 3, y: long.y + 40 });
    assert.match(await browser.text("#pause-title"), /^#6 /);
    await browser.click("#next");
    assert.match(await browser.text("#pause-title"), /^#7 /);
    await browser.drag({ x: long.right - 3, y: (await browser.box("#occupancy .plot")).y + 60 });
    assert.match(await browser.text("#pause-title"), /^#6 /);
  },

  async "each chart says whether it shows means or one run"(browser) {
    await browser.open("sweep.html");
    assert.match(await browser.text("#latency .note"), /^Means/);
    assert.doesNotMatch(await browser.text("#latency"), /median/);
    assert.match(await browser.text("#percentiles .note"), /median/);
  },

  async "a finding's evidence is marked, and linked"(browser) {
    await browser.open("leak.html#pause=0");
    assert.match(await browser.text("#occupancy .legend"), /evidence: Probable leak/);
    assert.ok((await marksIn(browser, "occupancy", "rule")).length >= 4);
    await browser.click("#findings a");
    assert.doesNotMatch(await browser.text("#pause-title"), /^#0 /);
  },

  async "the marks of evidence cover no data, and follow the zoom"(browser) {
    await browser.open("troubles.html#run=0&zoom=5500~21000");
    const marks = (await marksIn(browser, "pauses", "symbol")).filter(
      ({ shape }) => shape === "triangle-down",
    );
    const line = (await marksIn(browser, "pauses", "rule")).at(-1);
    assert.ok(new Set(marks.map(({ y }) => Math.round(y))).size > 1);
    assert.ok(marks.every(({ y, datum }) => y < line.top && datum.x >= 5.5));
  },

  async "many findings are folded by title"(browser) {
    await browser.open("troubles.html");
    assert.match(await browser.text("#findings"), /Probable leak: east.log, north.log, west.log/);
    assert.doesNotMatch(await browser.text("#findings"), /Show on the charts/);
    await browser.click("#findings summary", "Probable leak");
    await browser.click("#findings [open] .finding:last-child a");
    assert.equal(await browser.text("#run-name"), "west.log");
  },

  async "a phase whose name does not fit bears the start of it"(browser) {
    await browser.open("markup.html");
    assert.match(await browser.text("#lanes .plot"), /<\/s.*…/);
  },

  async "a predicted pause stands against the actual ones"(browser) {
    await browser.open("regional.html");
    assert.match(
      await browser.text("#pauses .legend"),
      /young[^]*cycle[^]*mixed[^]*predicted pause/,
    );
    assert.match(
      await browser.text("#pause"),
      /Pause Remark[^]*humongous 2 → 1[^]*predicted pause 3.00 ms/,
    );
  },

  async "on a phone, runs read apart and names stay in sight"(browser) {
    await browser.open("sweep.html", 390);
    const starts = await browser.call(() =>
      $$("#run option, #view option").map(({ text }) => text.slice(0, 32)),
    );
    assert.equal(new Set(starts).size, starts.length);
    const scrolled = await browser.call(() => {
      $("#headline .scrolls").scrollLeft = 1000;
      return [
        $("#headline .scrolls").scrollLeft,
        $("#headline tbody th").getBoundingClientRect().left,
      ];
    });
    assert.ok(scrolled[0] > 100 && scrolled[1] >= 0, `${scrolled}`);
  },

  async "on a desktop, no table of details is cut off"(browser) {
    const widthsHiddenIn = async (page) => {
      await browser.open(page, 1200);
      return browser.call(() =>
        $$("#details .scrolls").map((table) => table.scrollWidth - table.clientWidth),
      );
    };
    assert.deepEqual(await widthsHiddenIn("sweep.html#view=1"), [0, 0]);
    assert.deepEqual(await widthsHiddenIn("built-in/report.html"), [0]);
  },

  async "error bars do not cover each other, and curves differ in more than colour"(browser) {
    await browser.open("sweep.html#view=1");
    for (const id of ["cost-0", "latency"]) {
      const bars = await marksIn(browser, id, "rule");
      assert.ok(bars.length > 50);
      assert.equal(new Set(bars.map(({ x }) => Math.round(x))).size, bars.length, id);
    }
    const speedUps = await marksIn(browser, "speed-up-0", "rule");
    assert.equal(new Set(speedUps.map(({ x }) => Math.round(x))).size, 10);
    for (const id of ["percentiles", "utilisation"]) {
      const markers = await marksIn(browser, id, "symbol");
      assert.ok(new Set(markers.map(({ shape }) => shape)).size > 5, id);
    }
  },

  async "each of gclab's collectors has a marker of its own"(browser) {
    await browser.open("built-in/report.html");
    const markers = await browser.call(() => $$("#headline .swatch").map((one) => one.innerText));
    assert.equal(new Set(markers).size, 7);
  },

  async "a cost of zero is not drawn at the foot of a logarithmic axis"(browser) {
    await browser.open("extremes.html");
    assert.match(await browser.text("#cost-0 .note"), /cost of zero/);
    assert.doesNotMatch(await browser.text("#cost-0 .legend"), /epsilon/);
    await browser.click("#cost-0 figcaption button", "CSV");
    assert.match(await browser.saved("trees-total-pause-against-heap-size.csv"), /^epsilon,16,0$/m);
  },

  async "a collector has the same colour in every report, and a stranger takes none in use"(browser) {
    const coloursIn = async (page) => {
      await browser.open(page);
      const entries = await browser.call(() =>
        $$("#headline tbody th").map((cell) => [
          cell.childNodes[1].textContent,
          cell.firstChild.style.color,
        ]),
      );
      return new Map(entries);
    };
    const [many, few] = [await coloursIn("sweep.html"), await coloursIn("extremes.html")];
    for (const name of ["serial", "g1"]) assert.equal(few.get(name), many.get(name) ?? "none");
    assert.equal(new Set(few.values()).size, 4);
  },

  async "each collector has a colour of its own, in every heap"(browser) {
    await browser.open("sweep.html");
    const costs = await marksIn(browser, "cost-0", "line");
    assert.equal(new Set(costs.map(({ stroke }) => stroke)).size, 12);
    const heaps = (await marksIn(browser, "speed-up-0", "line")).slice(1, 6);
    assert.deepEqual(
      heaps.map(({ stroke }) => stroke),
      Array(5).fill(costs[1].stroke),
    );
    for (const lines of [costs, heaps]) {
      assert.equal(
        new Set(lines.map(({ stroke, strokeDash }) => stroke + strokeDash)).size,
        lines.length,
      );
    }
  },
};

module.exports = { uses };
