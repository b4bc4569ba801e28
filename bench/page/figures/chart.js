// Turns a figure into a Vega view. Nothing in this folder needs a browser, so the page and
// `gclab report --figures` draw the same figures.
//
//   figure  {id, title, subject, note, x, y, series, height, wide, legend, unthinned}
//   axis    {title, type, domain, ticks, datum, whole, inside}: `type` is linear, log or band;
//           `ticks` pair positions with labels; `datum` gives the value that a position stands for;
//           `whole` allows no fractions; `inside` writes a band's name above it
//   series  {label, mark, colour, shape, dash, points}: `mark` is a key of `marksOf`. One that is
//           `aside` holds no data, and one that is `pageOnly` is in no file; `shift` draws it so
//           many pixels to the right
//   point   {x, y, x2, low, high, name, text, choose}: `x2` is where it ends; `low` and `high`
//           bound its value; `text` is written by it; `choose` is what a click on it chooses
import { max } from "d3-array";
import { transforms } from "vega-dataflow";
import * as encoders from "vega-encode";
import { parse } from "vega-parser";
import * as dataTransforms from "vega-transforms";
import { View } from "vega-view";
import * as viewTransforms from "vega-view-transforms";
import { distinct } from "../format.js";
import { colours } from "./style.js";

// The package `vega` would add maps and networks, which Debian's cannot bundle.
Object.assign(transforms, dataTransforms, viewTransforms, encoders);

const font = "Helvetica, Arial, Liberation Sans, sans-serif";
const config = {
  background: "#fff",
  axis: {
    ...{ labelFont: font, labelFontSize: 11, labelColor: colours.faint, labelLimit: 0 },
    ...{ titleFont: font, titleFontSize: 12, titleColor: colours.faint, titleFontWeight: "normal" },
    ...{ gridColor: colours.grid, domainColor: "#b9c0ca", tickColor: "#b9c0ca" },
  },
  legend: { labelFont: font, labelFontSize: 11, labelLimit: 0, labelOffset: 15, symbolLimit: 0 },
  title: { font, fontSize: 14, subtitleFont: font, subtitleFontSize: 11, anchor: "start" },
};

export const valueAxisOf = (figure) => (figure.y.type === "band" ? "x" : "y");
const at = (scale, field = scale, more = {}) => ({ scale, field, ...more });
const lane = (band) => at("y", "y", { band });

// A mark whose `fixed` properties are the same for all its points. Only `varying` ones are code to
// Vega, and no text from a run ever stands in them.
function mark(type, fixed, varying, only) {
  const values = Object.entries(fixed).map(([key, value]) => [key, { value }]);
  return { type, only, encode: { update: { ...Object.fromEntries(values), ...varying } } };
}

// An end beyond the chart gets no cap, which would understate the interval.
function errorBars(axis, across, stroke) {
  const line = { [axis]: at(axis, "low"), [`${axis}2`]: at(axis, "high"), ...across };
  const cap = (end) =>
    mark(
      "symbol",
      { shape: "stroke", stroke, strokeWidth: 1.2, size: 64, angle: axis === "x" ? 90 : 0 },
      { [axis]: at(axis, end), ...across },
      `datum.high > datum.low && inrange(datum.${end}, domain('${axis}'))`,
    );
  const bar = mark("rule", { stroke, strokeWidth: 1.2 }, line, "datum.high > datum.low");
  return [bar, cap("low"), cap("high")];
}

const shiftedX = (shift = 0) => at("x", "x", { offset: shift });
const place = (shift) => ({ x: shiftedX(shift), y: at("y") });
const text = (fixed, varying) =>
  mark(
    "text",
    { font, fontSize: 11, baseline: "middle", ...fixed },
    { y: lane(0.5), text: { field: "text" }, ...varying },
    "datum.text",
  );
const bar = (fixed, x, x2) => mark("rect", fixed, { x, x2, y: lane(0), y2: lane(1) });

const rowHeight = 7;
const spanWidth = "scale('x', datum.x2) - scale('x', datum.x)";

const marksOf = {
  line: ({ colour, dash = [], width = 1.8, curve = "linear", shift }) => [
    mark(
      "line",
      { stroke: colour, strokeDash: dash, strokeWidth: width, interpolate: curve },
      place(shift),
    ),
  ],
  // A line with a few markers, which tell it from the others in black and white too.
  curve: ({ colour, shape, dash }) => [
    ...marksOf.line({ colour, dash }),
    mark("symbol", { shape, size: 45, fill: colour }, place(), "datum.marked"),
  ],
  points: ({ colour, shape = "circle", size = 45, hollow = false, shift }) => [
    mark("rule", { stroke: colour, strokeWidth: 2 }, { ...place(), x2: at("x", "x2") }, "datum.x2"),
    mark(
      "symbol",
      { shape, size, stroke: colour, strokeWidth: 1.3 },
      {
        ...place(shift),
        fill: [{ test: "datum.hollow", value: "#fff" }, { value: hollow ? null : colour }],
      },
    ),
  ],
  means: (series) => [
    ...marksOf.line(series),
    ...errorBars("y", { x: shiftedX(series.shift) }, series.colour),
    ...marksOf.points(series),
  ],
  layer: ({ colour }) => [
    mark("area", { fill: colour }, { x: at("x"), y: at("y", "top"), y2: at("y", "base") }),
  ],
  // They are pale if an error bar must show on them.
  bars: ({ colour, points }) => [
    bar(
      { fill: colour, fillOpacity: points.some(({ high }) => high) ? 0.5 : 1 },
      { value: 0 },
      at("x"),
    ),
    ...errorBars("x", { y: lane(0.5) }, colours.ink),
    text({ fill: colours.ink, dx: 5 }, { x: { signal: "scale('x', datum.high || datum.x)" } }),
  ],
  // Each is at least a pixel wide, and bears as much of its text as fits.
  spans: ({ colour }) => [
    bar({ fill: colour }, at("x"), {
      signal: "max(scale('x', datum.x2) - 0.5, scale('x', datum.x) + 1)",
    }),
    {
      ...text({ fill: "#fff", dx: 4 }, { x: at("x"), limit: { signal: `${spanWidth} - 6` } }),
      only: `datum.text && ${spanWidth} > 36`,
    },
  ],
  // Each series has a `row` of its own above the chart, where it covers no data and no other.
  instants: ({ colour, row }) => [
    mark(
      "rule",
      { stroke: colour, strokeOpacity: 0.18, y: 0 },
      { x: at("x"), y2: { signal: "height" } },
    ),
    {
      ...mark(
        "symbol",
        { shape: "triangle-down", fill: colour, size: 50, y: -4 - rowHeight * row },
        { x: at("x") },
      ),
      clip: false,
    },
  ],
};

// Each layer lies on those of `series` before it, so a hidden one leaves no trace.
function stack(series) {
  const tops = [];
  const lift = (point, i) => ({
    ...point,
    base: tops[i] ?? 0,
    top: (tops[i] = (tops[i] ?? 0) + point.y),
  });
  return series.map((one) =>
    one.mark === "layer" ? { ...one, points: one.points.map(lift) } : one,
  );
}

// A very wide interval, as from two runs, may leave the chart.
function domainFromZero(points, axis) {
  const most = max(points, (point) => point.top ?? point[axis]) || 1;
  return [
    0,
    Math.min(2 * most, max(points, ({ high }) => (high > most ? high : most)) ?? 1) * 1.07,
  ];
}

function scalesOf(name, axis, points, clamp) {
  const { type = "linear", ticks = [] } = axis;
  const domain =
    axis.domain ??
    (type === "band" ? distinct(points.map(({ y }) => y)) : domainFromZero(points, name));
  const more =
    type === "band"
      ? { paddingInner: axis.inside ? 0.6 : 0.25, paddingOuter: axis.inside ? 0.6 : 0.1 }
      : { zero: false, clamp };
  return [
    { name, type, domain, range: name === "x" ? "width" : "height", ...more },
    {
      name: `${name}Labels`,
      type: "ordinal",
      domain: ticks.map(([position]) => position),
      range: ticks.map(([, label]) => label),
    },
  ];
}

function axisOf(scale, { title, type, domain, ticks, inside, whole }, labelLimit) {
  const orient = scale === "x" ? "bottom" : "left";
  if (type === "band") {
    const above = { labelAlign: "left", labelPadding: -2, labelOffset: -12, labelLimit: 0 };
    return {
      scale,
      orient,
      domain: false,
      ticks: false,
      labelPadding: 6,
      labelLimit,
      ...(inside && above),
    };
  }
  const labels = { labels: { update: { text: { scale: `${scale}Labels`, field: "value" } } } };
  const tickCount = { signal: scale === "x" ? "ceil(width / 100)" : "ceil(height / 40)" };
  const marks = ticks
    ? {
        values: ticks.map(([at]) => at).filter((at) => at >= domain[0] && at <= domain[1]),
        encode: labels,
      }
    : { tickCount, tickMinStep: whole ? 1 : undefined };
  return { scale, orient, title, grid: true, labelOverlap: "greedy", labelSeparation: 6, ...marks };
}

function specOf(figure, shown, labelLimit) {
  const series = stack(shown);
  const points = series.flatMap((one) => (one.aside ? [] : one.points));
  const data = series.map((one, i) => ({
    name: `series${i}`,
    values: one.points.map(({ choose, ...point }) => point),
  }));
  const marks = series.flatMap((one, i) =>
    marksOf[one.mark](one).map(({ only = "true", ...rest }) => {
      const name = `part${data.length}`;
      data.push({ name, source: `series${i}`, transform: [{ type: "filter", expr: only }] });
      // Markers at the chart's edge stay whole.
      const clip = { path: { signal: "'M-8,-8H' + (width + 8) + 'V' + (height + 8) + 'H-8Z'" } };
      return {
        clip: rest.type === "text" ? false : rest.type === "symbol" ? clip : true,
        ...rest,
        from: { data: name },
        aria: false,
      };
    }),
  );
  const scales = ["x", "y"].flatMap((name) =>
    scalesOf(name, figure[name], points, name === valueAxisOf(figure)),
  );
  return {
    data,
    scales,
    marks,
    axes: ["x", "y"].map((name) => axisOf(name, figure[name], labelLimit)),
  };
}

// The series that a legend lists. Bars that have a lane each are named by their axis.
export const legendOf = ({ series, legend = series.length > 1 }) => (legend ? series : []);

export const shownSeries = (figure, hidden) =>
  figure.series.filter(({ label }) => !hidden.includes(label));

// A view that fills `width` and the figure's height. All charts over time get the same margins.
export function chartOf(figure, hidden, width) {
  const { type, inside } = figure.y;
  const longest = (key) =>
    max(figure.series, ({ points }) => max(points, (point) => point[key]?.length));
  const left = type === "band" && !inside ? Math.min(0.42 * width, 6.3 * longest("y") + 12) : 62;
  const padding = {
    left,
    right: figure.series[0]?.mark === "bars" ? 6 * longest("text") + 8 : 18,
    top: 10 + rowHeight * (max(figure.series, ({ row }) => row) ?? 0),
    bottom: 40,
  };
  const size = {
    width,
    height: figure.height,
    padding,
    autosize: { type: "none", contains: "padding" },
  };
  return new View(
    parse({ ...specOf(figure, shownSeries(figure, hidden), left - 8), ...size }, config),
  );
}

function legendSpec(series) {
  const scale = (name, of) => ({
    name,
    type: "ordinal",
    domain: series.map(({ label }) => label),
    range: series.map(of),
  });
  const shapeOf = ({ mark, shape }) => (mark === "line" ? "M-3,0H3" : (shape ?? "square"));
  const scales = [
    scale("colour", ({ colour }) => colour),
    scale("shape", shapeOf),
    scale("size", ({ mark, size }) => (mark === "means" && size) || 60),
    scale("dash", ({ mark, dash }) => (mark === "line" && dash) || []),
  ];
  const symbols = { fill: "colour", stroke: "colour", shape: "shape", strokeDash: "dash" };
  return { scales, legends: series.length > 0 ? [{ ...symbols, size: "size" }] : [] };
}

const wrap = (words, width) => words.match(new RegExp(`\\S.{0,${width}}(?=\\s|$)|\\S+`, "g")) ?? [];

// A view that stands by itself: with its title, its subject, its note and a legend.
export function printOf(figure, hidden = []) {
  const series = shownSeries(figure, hidden).filter(({ pageOnly }) => !pageOnly);
  const spec = specOf(figure, series, 0);
  const { scales, legends } = legendSpec(legendOf({ ...figure, series }));
  const width = figure.wide ? 720 : 420;
  const subtitle = [figure.subject, figure.note].flatMap((words) => wrap(words, width / 5));
  const title = { text: figure.title, subtitle, offset: 14 };
  const size = { width, height: figure.height - 50, padding: 10 };
  return new View(
    parse({ ...spec, ...size, scales: [...spec.scales, ...scales], legends, title }, config),
  );
}
