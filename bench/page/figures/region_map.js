// The regions of a heap after one pause, in rows: their roles, and how much of each is live.
import { range } from "d3-array";
import { formatBytes, pauseName } from "../format.js";
import { colours } from "./style.js";

// By the letters of a result's `region_map`: the name, and the colours of what is live and the rest.
const roles = {
  E: ["eden", "#6aa6dc", "#d5e6f6"],
  S: ["survivor", "#1f5591", "#b4c6db"],
  O: ["old", "#d9701e", "#f5dac5"],
  C: ["candidate", "#7b4fa3", "#ddd1e8"],
  H: ["humongous", "#12907a", "#bfe1db"],
  ".": ["free", colours.idle, colours.idle],
};

export function regionMapFigures(run, pause) {
  const { regionMap: map } = pause;
  if (!map) return [];
  const count = map.roles.length;
  const columns = Math.min(count, Math.max(32, 2 ** Math.ceil(Math.log2(2 * Math.sqrt(count)))));
  const piece = (index, from, to) => ({
    y: `${index - (index % columns)}`,
    x: (index % columns) + 0.9 * from,
    x2: (index % columns) + 0.9 * to,
    name: `region ${index}`,
  });
  const live = (index) => (Number(map.liveness[index]) || 0) / 9;
  const seriesOf = ([letter, [name, strong, pale]]) => {
    const own = range(count).filter((index) => map.roles[index] === letter);
    return [
      {
        label: name,
        colour: strong,
        points: own.filter((i) => live(i) > 0).map((i) => piece(i, 0, live(i))),
      },
      {
        label: letter === "." ? name : `${name}, dead or empty`,
        colour: pale,
        points: own.filter((i) => live(i) < 1).map((i) => piece(i, live(i), 1)),
      },
    ];
  };
  const rows = range(0, count, columns).map(String);
  const figure = {
    id: "region-map",
    title: `Regions after ${pauseName(pause)}`,
    subject: run.name,
    note:
      `Each cell is a region of ${formatBytes(map.regionBytes)}. Its darker share, in ninths, ` +
      "is not known to be dead. A gap is not committed.",
    x: { title: "Place in the row", domain: [0, columns], whole: true },
    y: { title: "First region of the row", type: "band", domain: rows },
    wide: count > 64,
    height: 70 + rows.length * (rows.length > 12 ? 13 : 22),
    series: Object.entries(roles)
      .flatMap(seriesOf)
      .flatMap((one) => (one.points.length > 0 ? { mark: "spans", ...one } : [])),
  };
  return [figure];
}
