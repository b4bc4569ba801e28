// The report's data, and how its numbers are put into words.

export const data = {}; // page_data.hpp describes it; main.js and export.js fill it

const KB = 1024;
export const MB = 1024 * KB;
const GB = 1024 * MB;

export const distinct = (values) => [...new Set(values)];
export const sentences = (...parts) => parts.filter(Boolean).join(" ");

// Three significant digits, or all those before the point.
export function formatNumber(value) {
  const size = Math.abs(value);
  const decimals = size === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
  return value.toFixed(decimals);
}

export const formatCount = (value) =>
  value.toLocaleString("en", { maximumFractionDigits: value < 1000 ? 1 : 0 });
export const formatTick = (value) => value.toLocaleString("en", { maximumSignificantDigits: 6 });

// The unit in which to show values up to `largest`: its name, and how many of the data's it holds.
export function unitFor(kind, largest) {
  const [name, size] = {
    count: ["", 1],
    ns: ["ns", 1],
    ms: largest >= 7200e3 ? ["h", 3600e3] : largest >= 10e3 ? ["s", 1000] : ["ms", 1],
    share: ["%", 0.01],
    bytes: largest >= 4 * GB ? ["GB", GB] : largest >= MB ? ["MB", MB] : ["KB", KB],
    rate: ["MB/s", MB],
    multiple: ["×", 1],
  }[kind];
  return { name, size };
}

export const withUnit = (title, unit) => (unit.name ? `${title} (${unit.name})` : title);

export function formatValue(value, kind, unit = unitFor(kind, value)) {
  if (kind === "count") return formatCount(value);
  const space = kind === "share" || kind === "multiple" ? "" : "\u00a0";
  return formatNumber(value / unit.size) + space + unit.name;
}

export const formatTime = (ms) => formatValue(ms, "ms");
export const formatBytes = (bytes) =>
  bytes >= KB ? formatValue(bytes, "bytes") : `${bytes}${bytes ? "\u00a0bytes" : ""}`;

export const metricNamed = (key) => data.metrics.find((metric) => metric.key === key);

// A mean and the ends of its 95% interval, which are NaN if it has none.
export function estimate([value, low, high], unit = { size: 1 }) {
  return { value: value / unit.size, low: low / unit.size, high: high / unit.size };
}

// Undefined if the row's runs do not tell the metric.
export function figureOf(row, key, unit) {
  const figure = row.figures[data.metrics.indexOf(metricNamed(key))];
  return figure ? estimate(figure, unit) : undefined;
}

// Whether any row tells the metric and, if only some collectors have it, has any of it.
export const isShown = ({ rows }, key) =>
  rows.some((row) => figureOf(row, key)?.value > (metricNamed(key)?.optional ? 0 : -1));

export const pauseName = ({ name, number, cause }) =>
  `#${number} ${name}${cause ? ` (${cause})` : ""}`;
