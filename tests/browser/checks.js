// Runs inside a report, with `expectedFigures` set.

function expect(condition, what) {
  if (!condition) throw new Error(`expected ${what}`);
}

const chartOf = (id) => Chart.getChart(document.querySelector(`#${id} canvas`));
const textOf = (id) => document.getElementById(id).textContent;

// Axes, grids and text are grey, and data is not.
function showsColour(canvas) {
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const { left, right, top, bottom } = Chart.getChart(canvas).chartArea;
  for (let y = Math.floor(top); y <= bottom; y++) {
    for (let x = Math.floor(left); x <= right; x++) {
      const [red, , blue] = pixels.subarray(4 * (y * canvas.width + x));
      if (Math.abs(red - blue) > (canvas.closest("#threshold, [id^=gauge]") ? 14 : 35)) return true;
    }
  }
  return false;
}

function checkCharts() {
  for (const figure of document.querySelectorAll("figure")) {
    expect(showsColour(figure.querySelector("canvas")), `data drawn in ${figure.id}`);
  }
  expect(document.documentElement.scrollWidth <= innerWidth, "no sideways scrolling");
}

function checkFigures() {
  const present = [...document.querySelectorAll("figure")].map((figure) => figure.id).sort();
  const expected = expectedFigures.split(" ").filter(Boolean).sort();
  expect(`${present}` === `${expected}`, `the figures ${expected}, not ${present}`);
}

function drag(canvas, from, to) {
  const box = canvas.getBoundingClientRect();
  for (const [type, { x, y }] of [
    ["pointerdown", from],
    ["pointermove", to],
    ["pointerup", to],
  ]) {
    canvas.dispatchEvent(new PointerEvent(type, { clientX: box.left + x, clientY: box.top + y }));
  }
}

function checkChoosing() {
  const longest = textOf("pause-title");
  const chart = chartOf("pauses");
  const index = chart.data.datasets[0].data.findIndex(({ pause }) => pauseName(pause) !== longest);
  const { pause } = chart.data.datasets[0].data[index];
  const point = chart.getDatasetMeta(0).data[index];
  drag(chart.canvas, point, point);
  expect(textOf("pause-title").includes(`GC(${pause.number}) `), "the clicked pause");
  expect(textOf("pause-text").includes(pause.reason ?? "It took"), "its reason");
  if (pause.workers) {
    const lanes = chartOf("lanes").data.labels.filter((label) => label.startsWith("worker"));
    expect(lanes.length === pause.workers.length, "a lane for each worker");
  }
  const clicked = textOf("pause-title");
  document.getElementById("next").click();
  expect(textOf("pause-title") !== clicked, "the next pause");
  document.getElementById("longest").click();
  expect(textOf("pause-title") === longest, "the longest pause again");
}

function checkZooming() {
  const span = (id) => chartOf(id).scales.x.max - chartOf(id).scales.x.min;
  const whole = span("pauses");
  const { left, width, bottom } = chartOf("pauses").chartArea;
  const at = (share) => ({ x: left + share * width, y: bottom - 5 });
  drag(chartOf("pauses").canvas, at(0.25), at(0.75));
  expect(Math.abs(span("pauses") / whole - 0.5) < 0.01, "half of the run after a drag");
  expect(span("occupancy") === span("pauses"), "the charts to zoom together");
  document.getElementById("zoom-reset").click();
  expect(span("pauses") === whole, "the whole run again");
}

function checkEveryChoice() {
  for (const select of document.querySelectorAll("select")) {
    for (const option of select.options) {
      select.value = option.value;
      select.dispatchEvent(new Event("change"));
      checkMarkup();
    }
  }
  checkCharts();
}

function checkMarkup() {
  expect(!document.querySelector("img"), "markup to stay text");
  if (document.getElementById("data").textContent.includes("onerror")) {
    expect(textOf("summary").includes("<img src=x onerror=alert(1)>"), "the file's name as text");
  }
}

expect(textOf("answer") !== "" && document.querySelector("#headline td"), "an answer and a table");
checkFigures();
checkCharts();
checkMarkup();
if (document.getElementById("pauses")) {
  checkChoosing();
  checkZooming();
}
checkEveryChoice();
expect(performance.getEntriesByType("resource").length === 0, "no requests");
