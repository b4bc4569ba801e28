// Colours, markers and axes.
import { extent, group, max, median } from "d3-array";
import { data, distinct, formatTick } from "../format.js";

export const colours = {
  ink: "#1c2430",
  faint: "#5d6877",
  grid: "#e9ecf0",
  alarm: "#c4281c",
  busy: "#44546a",
  stealing: "#e8c547",
  idle: "#dde1e7",
};

// Blue is the young generation and orange the old, as spaces, pauses or phases.
export const kindStyles = {
  young: { colour: "#3b82c4", shape: "circle" },
  full: { colour: "#d9701e", shape: "diamond" },
  mixed: { colour: "#7b4fa3", shape: "square" },
  cycle: { colour: "#12907a", shape: "triangle-up" },
};
const spaceColours = new Map(
  Object.entries({
    young: "#a9cdec",
    eden: "#a9cdec",
    survivor: "#1f5591",
    old: "#d9701e",
    humongous: "#12907a",
  }),
);

// These look the same in every report, so that a paper's figures agree. Their order gives each of
// gclab's seven that collect a marker of its own.
const contenderColours = {
  serial: "#7b4fa3",
  parallel: "#12907a",
  g1: "#d6336c",
  cms: "#b08900",
  tempo: "#1c2430",
  immix: "#1f77d0",
  boehm: "#e8590c",
  "java-parallel": "#5cb82e",
  "java-cms": "#8c4a2f",
  "java-zgc": "#22b8cf",
  "java-g1": "#f08fc0",
  jemalloc: "#8b95a3",
  "java-shenandoah": "#182f8c",
  "parallel-serial-old": "#3d5c12",
  "java-serial": "#b197fc",
  epsilon: "#8f1030",
};
const palette = Object.values(contenderColours);
// Past the palette, each hue is the golden angle from the last.
const nthColour = (n) => palette[n] ?? `hsl(${Math.round(n * 137.5) % 360}, 60%, 45%)`;

export const spaceColour = (name, level) =>
  spaceColours.get(name) ?? ["#8fa3bd", "#5d7089", "#b9cfa5", "#c9b3d9"][level] ?? nthColour(level);
export const ageColour = (_, level, levels) =>
  `hsl(209, 62%, ${Math.round(80 - (62 * level) / (levels - 1 || 1))}%)`;

// Vega's markers, each with the character that stands for it in the page's legends.
export const shapes = {
  circle: "●",
  square: "■",
  "triangle-up": "▲",
  diamond: "◆",
  "triangle-down": "▼",
  cross: "✚",
  "triangle-right": "►",
};
const dashes = [[], [7, 3], [2, 2], [8, 3, 2, 3], [13, 4], [2, 6], [8, 2, 2, 2, 2, 2]];

// Each contender's labels, and its place in the palette. A stranger takes the first that is free.
function placeContenders() {
  const contenders = group(
    data.views.flatMap(({ rows }) => rows),
    (row) => row.contender,
  );
  const known = Object.keys(contenderColours);
  let free = -1;
  const nextFree = () => (contenders.has(known[++free]) ? nextFree() : free);
  return new Map(
    [...contenders].map(([name, rows]) => [
      name,
      {
        place: known.includes(name) ? known.indexOf(name) : nextFree(),
        labels: distinct(rows.map(({ label }) => label)),
      },
    ]),
  );
}

let placed;

// A contender has one colour throughout. Its variants, such as its threads or heaps, differ in
// their markers and dashes.
export function contenderStyle({ contender, label }, variant) {
  placed ??= placeContenders();
  const { place = 0, labels } = placed.get(contender) ?? {};
  variant ??= labels.indexOf(label);
  const shape = Object.keys(shapes)[(place + variant) % Object.keys(shapes).length];
  return { colour: nthColour(place), shape, dash: dashes[variant % dashes.length] };
}

// Ticks at powers of ten, and at 2 and 5 times them if there is room.
export function logAxis(title, [from, to], format = formatTick) {
  const steps = to / from > 500 ? [1] : [1, 2, 5];
  const ticks = [];
  for (let power = Math.floor(Math.log10(from)); 10 ** power <= to; power++) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return { title, type: "log", domain: [from, to], ticks: ticks.map((at) => [at, format(at)]) };
}

// From zero, unless the values are so far apart that the small ones would vanish.
export function valueAxis(title, values, spread = 50) {
  const positive = values.filter((value) => value > 0);
  if (!(max(positive) / median(positive) > spread)) return { title };
  const [least, most] = extent(positive);
  return logAxis(title, [least / 1.5, most * 1.5]);
}
