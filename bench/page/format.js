// The data, and how its numbers and text are shown. Text from the data enters the page only as
// text nodes, through element(), so a name that holds markup stays text.

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

const KB = 1024;
const MB = 1024 * KB;
const GB = 1024 * MB;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function showParagraphs(parent, sentences) {
  parent.replaceChildren(...sentences.filter(Boolean).map((text) => element("p", {}, text)));
}

const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const distinct = (values) => [...new Set(values)];
const sum = (values) => values.reduce((a, b) => a + b, 0);

// Three significant digits, or all those before the point.
function formatNumber(value) {
  const size = Math.abs(value);
  const decimals = size === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
  return value.toFixed(decimals);
}

const formatCount = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

// The unit in which to show values up to `largest`: its name, and how many of the data's it holds.
function unitFor(kind, largest) {
  const [name, size] = {
    count: ["", 1],
    ms: largest >= 7200e3 ? ["h", 3600e3] : largest >= 10e3 ? ["s", 1000] : ["ms", 1],
    share: ["%", 0.01],
    bytes: largest >= 4 * GB ? ["GB", GB] : largest >= MB ? ["MB", MB] : ["KB", KB],
    rate: ["MB/s", MB],
    multiple: ["×", 1],
  }[kind];
  return { name, size };
}

function formatValue(value, kind, unit = unitFor(kind, value)) {
  if (kind === "count") return formatCount(value);
  const space = kind === "share" || kind === "multiple" ? "" : "\u00a0";
  return formatNumber(value / unit.size) + space + unit.name;
}

const formatTime = (ms) => formatValue(ms, "ms");
const formatBytes = (bytes) => (bytes === 0 ? "0" : formatValue(bytes, "bytes"));

const metricNamed = (key) => data.metrics.find((metric) => metric.key === key);

// A row's mean with its 95% interval, if it has one; undefined if its runs do not tell the metric.
function figureOf(row, key) {
  const metric = metricNamed(key);
  const figure = row.figures[data.metrics.indexOf(metric)];
  return figure ? estimate(figure, metric.unit === "share" ? 1 : Infinity) : undefined;
}

// An interval ends where the possible values do.
function estimate([value, low, high], most = Infinity) {
  return { value, low: Math.max(0, low), high: Math.min(most, high) };
}

// Short enough for a legend: the end of a path tells more than its start.
const shorten = (text, length = 44) => (text.length > length ? "…" + text.slice(1 - length) : text);
