// A figure as files: SVG, and its data as CSV.
import { csvFormatRows } from "d3-dsv";
import { printOf, shownSeries, valueAxisOf } from "./chart.js";

// XML has no way to hold most control characters.
export const svgOf = async (figure, hidden) =>
  (await printOf(figure, hidden).toSVG()).replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");

// The figure's data, in the units of its axes: a row of headings, then one for each point.
export function rowsOf(figure, series = figure.series) {
  const points = series.flatMap(({ label, aside, points }) =>
    aside ? [] : points.map((point) => ({ label, ...point })),
  );
  const value = figure[valueAxisOf(figure)].title;
  const tells = (key) => (point) =>
    isKnown(point[key]) && (key !== "y" || point.y !== point.label); // as a bar's lane may be
  const columns = Object.entries({
    label: "Series",
    name: "Name",
    x: figure.x.title,
    x2: `${figure.x.title}, end`,
    y: figure.y.title,
    low: `${value}, 95% low`,
    high: `${value}, 95% high`,
  }).filter(([key]) => points.some(tells(key)));
  const cell = (point, key) => {
    const datum = figure[key]?.datum?.(point[key]) ?? point[key];
    return !isKnown(datum) ? "" : typeof datum === "number" ? +datum.toPrecision(12) : datum;
  };
  return [
    columns.map(([, title]) => title),
    ...points.map((point) => columns.map(([key]) => cell(point, key))),
  ];
}

const isKnown = (value) => value !== undefined && !Number.isNaN(value);

// An apostrophe keeps a spreadsheet from taking text for a formula.
export function csvOf(figure, hidden = []) {
  const whole = figure.unthinned?.() ?? figure;
  const guard = (cell) => (typeof cell === "string" ? cell.replace(/^(?=[=+\-@\s])/, "'") : cell);
  return (
    csvFormatRows(rowsOf(whole, shownSeries(whole, hidden)).map((row) => row.map(guard))) + "\n"
  );
}

// "cache-under-serial-pauses". The end of a long subject tells more than its start.
export function fileNameOf({ subject, title }) {
  const words = (text) => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
  return words(`${subject.slice(-100)} ${title.slice(0, 60)}`);
}
