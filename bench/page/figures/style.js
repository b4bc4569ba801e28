// Colours, markers and axes.
import { extent, max, median } from "d3-array";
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
  Object.entries({ young: "#a9cdec", eden: "#a9cdec", survivor: "#1f5591", old: "#d9701e" }),
);

const palette = `#7b4fa3 #12907a #d6336c #b08900 #1c2430 #1f77d0 #e8590c #5cb82e #8c4a2f #22b8cf
  #f08fc0 #8b95a3 #182f8c #8f1030 #b197fc #3d5c12`.split(/\s+/);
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

let labelsByContender;

// A contender has one colour throughout. Its variants, such as its threads or heaps, differ in
// their markers and dashes.
export function contenderStyle({ contender, label }, variant) {
  if (!labelsByContender) {
    labelsByContender = new Map();
    for (const row of data.views.flatMap(({ rows }) => rows)) {
      const labels = labelsByContender.get(row.contender) ?? [];
      labelsByContender.set(row.contender, distinct([...labels, row.label]));
    }
  }
  const place = [...labelsByContender.keys()].indexOf(contender);
  variant ??= labelsByContender.get(contender).indexOf(label);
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
