// The figures that lay a view's rows over each other.
import { extent, max } from "d3-array";
import {
  data,
  distinct,
  figureOf,
  formatTick,
  formatValue,
  metricNamed,
  sentences,
  unitFor,
  withUnit,
} from "../format.js";
import { contenderStyle, logAxis, valueAxis } from "./style.js";

export const mostCurves = 40;

export const isRepeated = (rows) => rows.some(({ repetitions }) => repetitions > 1);

// "5 runs", or "5 to 12 runs".
export const runsBehind = (rows) =>
  `${distinct(extent(rows, ({ repetitions }) => repetitions)).join(" to ")} runs`;

// A mean over workloads has no runs of its own.
export const meaningOfMeans = (rows) =>
  rows.some(({ figures }) => figures.some((figure) => figure.length > 1))
    ? sentences(
        isRepeated(rows) && `Means of ${runsBehind(rows)}.`,
        "Error bars are 95% confidence intervals.",
      )
    : "There are no error bars, since no run was repeated.";

export const curve = (row, mark, points) => ({
  label: row.label,
  mark,
  points,
  ...contenderStyle(row),
});
export const meanAt = (x, { value, low, high }) => ({ x, y: value, low, high });
export const valuesIn = (series, key) =>
  series.flatMap(({ points }) => points.map((point) => point[key]));
export const requestMetrics = () => data.metrics.filter(({ key }) => key.startsWith("request_"));

// Means at one position stand a few pixels apart, or their error bars would cover each other.
export function sideBySide(series) {
  if (!valuesIn(series, "high").some(Boolean)) return series;
  const step = Math.min(4, 28 / series.length);
  return series.map((one, i) => ({ ...one, shift: step * (i - (series.length - 1) / 2) }));
}

// About four points get a marker, counted from the last.
const withMarkers = (points) =>
  points.map((point, i) => ({
    ...point,
    marked: (points.length - 1 - i) % Math.ceil(points.length / 4) === 0,
  }));

// The rows whose typical run has a curve of this name, each with the curve.
const curvesOfRuns = (rows, key, pointOf) =>
  rows
    .filter((row) => data.runs[row.run]?.[key]?.length > 1)
    .map((row) => curve(row, "curve", withMarkers(data.runs[row.run][key].map(pointOf))));

const typical = (rows) =>
  isRepeated(rows) && "Each line is of the run with the median total pause.";

// The tail is stretched: x is 10 at the 90th percentile, 100 at the 99th, and so on.
function percentileFigure(rows) {
  const series = curvesOfRuns(rows, "percentiles", ([p, y]) => ({ x: 100 / (100 - p), y }));
  const most = max(valuesIn(series, "x"));
  const datum = (x) => 100 - 100 / x;
  const places = most > 200 ? [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7] : [1, 2, 4, 10, 20, 100];
  const ticks = places.map((x) => [x, formatTick(datum(x))]);
  return {
    id: "percentiles",
    title: "Pause percentiles",
    note: sentences("Collections that ran back to back count as one stop.", typical(rows)),
    x: { title: "Percentile", type: "log", domain: [1, most], ticks, datum },
    y: valueAxis("Time stopped (ms)", valuesIn(series, "y")),
    series,
  };
}

function utilisationFigure(rows) {
  const series = curvesOfRuns(rows, "utilisation", ([x, share]) => ({ x, y: 100 * share }));
  return {
    id: "utilisation",
    title: "Minimum mutator utilisation",
    note: sentences("The least share of any window that was outside pauses.", typical(rows)),
    x: logAxis("Length of window (ms)", extent(valuesIn(series, "x"))),
    y: { title: "Left to the program (%)", domain: [0, 100] },
    series,
  };
}

function latencyFigure(rows) {
  const metrics = requestMetrics();
  const told = rows.filter((row) => figureOf(row, metrics[0].key));
  const series = told.map((row) =>
    curve(
      row,
      "means",
      metrics.map(({ key }, x) => meanAt(x, figureOf(row, key))),
    ),
  );
  const names = metrics.map(({ label }) => label.replace("Request ", ""));
  const [least = 1, most = 1] = extent(valuesIn(series, "y").filter((y) => y > 0));
  return {
    id: "latency",
    title: "Request latency",
    note: meaningOfMeans(told),
    x: {
      title: "Percentile of requests",
      domain: [-0.3, names.length - 0.7],
      ticks: [...names.entries()],
      datum: (x) => names[x],
    },
    y: logAxis("Latency (ms)", [least / 2, most * 2]),
    series: sideBySide(series),
  };
}

// One metric of each row, as a bar with its interval.
function barFigure(rows, key, isMean) {
  const told = rows.filter((row) => figureOf(row, key));
  const metric = metricNamed(key);
  const unit = unitFor(
    metric.unit,
    max(told, (row) => figureOf(row, key).value),
  );
  const series = told.map((row) => {
    const { value, low, high } = figureOf(row, key, unit);
    const text = formatValue(value * unit.size, metric.unit, unit);
    return curve(row, "bars", [{ x: value, y: row.label, low, high, text }]);
  });
  return {
    id: key.replaceAll("_", "-"),
    title: metric.label,
    note: sentences(isMean && "Geometric means over the workloads.", meaningOfMeans(told)),
    x: { title: withUnit(metric.label, unit) },
    y: { title: "Contender", type: "band" },
    height: 60 + Math.max(100, 22 * told.length),
    legend: false,
    series: told.length > 1 ? series : [],
  };
}

export function comparisonFigures(view) {
  const rows = view.rows.slice(0, mostCurves);
  const bars = view.meanOf ? ["total_pause_ms", "max_pause_ms", "wall_ms"] : ["total_pause_ms"];
  const cut = rows.length < view.rows.length && `The first ${mostCurves} rows are drawn.`;
  return [
    ...(view.verdicts?.length > 0 ? bars.map((key) => barFigure(rows, key, view.meanOf)) : []),
    percentileFigure(rows),
    utilisationFigure(rows),
    latencyFigure(rows),
  ]
    .filter(({ series }) => series.length > 0)
    .map((figure) => ({
      height: 250,
      subject: data.runs.length === 1 ? data.runs[0].name : view.title,
      legend: true,
      ...figure,
      note: sentences(figure.note, cut),
    }));
}
