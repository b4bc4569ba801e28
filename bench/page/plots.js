// Figures on the page: their legends, tables and files, and what the pointer does in them.
import { least } from "d3-array";
import { choose, readChoices } from "./address.js";
import { element, find, table } from "./dom.js";
import { chartOf, legendOf, printOf } from "./figures/chart.js";
import { csvOf, fileNameOf, rowsOf, svgOf } from "./figures/files.js";
import { shapes } from "./figures/style.js";
import { formatTick } from "./format.js";

const reach = 9; // pixels within which the pointer is at a point
const mostTableRows = 1000;
const plots = new WeakMap(); // for each <figure>: {figure, description, actions, drawn, view}

const keyOf = (figure, label) => `${figure.id}:${label}`;
const hiddenIn = (figure, hidden = readChoices().hidden) =>
  figure.series.map(({ label }) => label).filter((label) => hidden.includes(keyOf(figure, label)));

export function swatch({ mark, colour, shape = "square", dash = [], hollow }) {
  const lined = ["line", "curve", "means"].includes(mark);
  const steps = dash.map(
    (_, i) =>
      `${i % 2 ? "transparent" : colour} 0 ${dash.slice(0, i + 1).reduce((a, b) => a + b)}px`,
  );
  const line = `repeating-linear-gradient(90deg, ${steps.join() || `${colour} 0 9px, ${colour} 0 18px`})`;
  const style = `color: ${colour}; background-image: ${lined ? line : "none"}`;
  const className = `swatch ${lined ? "lined" : ""} ${hollow ? "hollow" : ""}`;
  return element(
    "span",
    { className, style, ariaHidden: true },
    mark === "line" ? "\u00a0" : shapes[shape],
  );
}

function legendButton(figure, series) {
  const key = keyOf(figure, series.label);
  const onclick = () => {
    const { hidden } = readChoices();
    choose({
      hide: hidden.includes(key) ? hidden.filter((other) => other !== key) : [...hidden, key],
    });
  };
  return element("button", { value: key, onclick }, swatch(series), series.label);
}

function saveButtons(figure) {
  const file = (type, text) => URL.createObjectURL(new Blob([text], { type }));
  const addresses = {
    svg: async (hidden) => file("image/svg+xml", await svgOf(figure, hidden)),
    png: (hidden) => printOf(figure, hidden).toImageURL("png", 3),
    csv: (hidden) => file("text/csv", csvOf(figure, hidden)),
  };
  return Object.entries(addresses).map(([format, addressOf]) => {
    const download = `${fileNameOf(figure)}.${format}`;
    const onclick = async () =>
      element("a", { download, href: await addressOf(hiddenIn(figure)) }).click();
    const name = format.toUpperCase();
    return element("button", { onclick, ariaLabel: `Save ${figure.title} as ${name}` }, name);
  });
}

const cellText = (cell) => (typeof cell === "number" ? formatTick(cell) : cell);

function dataTable(figure) {
  const details = element("details", {}, element("summary", {}, "Data"));
  const fill = () => {
    const [heads, ...rows] = rowsOf(figure);
    const shown = rows.slice(0, mostTableRows).map((row) => row.map(cellText));
    details.append(
      table(figure.title, heads, shown),
      rows.length > shown.length ? "The CSV has the rest." : "",
    );
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function figureElement(figure, caption) {
  return element(
    "figure",
    { id: figure.id, className: figure.wide ? "wide" : "" },
    element("figcaption", {}, element("b", {}, caption), ...saveButtons(figure)),
    element(
      "div",
      { className: "legend" },
      ...legendOf(figure).map((series) => legendButton(figure, series)),
    ),
    element("div", {
      className: "plot",
      style: `height: ${figure.height}px`,
      role: "img",
      ariaLabel: figure.title,
    }),
    element("p", { className: "note" }, figure.note),
    dataTable(figure),
  );
}

// Gives a section these figures, and keeps those that it has already. drawPlots() draws them.
// `actions` may have onPoint(choices), onClick(x) and onDrag([x, x]); `caption` names a figure.
export function showFigures(section, figures, actions = {}) {
  const holder = section.querySelector(".figures");
  const old = new Map([...holder.children].map((node) => [plots.get(node).description, node]));
  const nodes = figures.map((figure) => {
    const description = JSON.stringify(figure);
    const node =
      old.get(description) ?? figureElement(figure, actions.caption?.(figure) ?? figure.title);
    plots.set(node, Object.assign(plots.get(node) ?? {}, { figure, description, actions }));
    return node;
  });
  for (const node of old.values()) if (!nodes.includes(node)) node.remove();
  // A node that is moved loses the keyboard's focus, so only new ones are put in.
  nodes.forEach(
    (node, i) => node.isConnected || holder.insertBefore(node, holder.children[i] ?? null),
  );
  section.hidden = figures.length === 0;
}

// Draws each plot whose figure, legend or width has changed.
export function drawPlots(allHidden) {
  for (const node of document.querySelectorAll("figure")) {
    const [plot, area] = [plots.get(node), node.querySelector(".plot")];
    const hidden = hiddenIn(plot.figure, allHidden);
    const drawn = JSON.stringify([hidden, area.clientWidth]);
    if (drawn === plot.drawn || area.clientWidth === 0) continue;
    for (const button of node.querySelectorAll(".legend button"))
      button.ariaPressed = !allHidden.includes(button.value);
    Object.assign(plot, { drawn, hidden, view: chartOf(plot.figure, hidden, area.clientWidth) });
    plot.view.renderer("svg").initialize(area).runAsync();
    listen(area, plot);
  }
}

// The point that the pointer is at, with its series. A span or a bar counts from end to end.
function pointAt({ figure, hidden, view }, [left, top]) {
  const [x, y] = [view.scale("x"), view.scale("y")];
  const half = (y.bandwidth?.() ?? 0) / 2;
  const candidates = figure.series
    .filter(({ label, aside, mark }) => !aside && mark !== "layer" && !hidden.includes(label))
    .flatMap((series) =>
      series.points.map((point) => {
        const from = series.mark === "bars" ? 0 : x(point.x);
        const unshifted = left - (series.shift ?? 0);
        const across = Math.max(0, from - unshifted, unshifted - x(point.x2 ?? point.x));
        const down = Math.max(0, Math.abs(y(point.y) + half - top) - half);
        return { series, point, distance: Math.hypot(across, down) };
      }),
    );
  return least(
    candidates.filter(({ distance }) => distance <= reach),
    ({ distance }) => distance,
  );
}

function showTip(figure, hit, { clientX, clientY }) {
  const tip = find("#tip");
  tip.hidden = !hit;
  if (!hit) return;
  const [heads, row] = rowsOf(figure, [{ ...hit.series, points: [hit.point] }]);
  tip.textContent = row
    .map((cell, i) => (typeof cell === "number" ? `${heads[i]}: ${cellText(cell)}` : cell))
    .join("\n");
  tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${clientY + 16}px`;
}

function listen(area, plot) {
  const selection = element("div", { className: "selection" });
  const margin = plot.view.padding();
  const placeOf = ({ clientX, clientY }) => {
    const { left, top } = area.getBoundingClientRect();
    return [clientX - left - margin.left, clientY - top - margin.top];
  };
  const valueAt = (left) =>
    plot.view.scale("x").copy().clamp(true).invert(left) * plot.figure.x.size;
  let pressed;
  const release = () => {
    pressed = undefined;
    selection.remove();
    find("#tip").hidden = true;
  };
  area.onpointercancel = area.onpointerleave = release;
  area.onpointerdown = (event) => {
    if (event.button !== 0) return;
    [pressed] = placeOf(event);
    area.setPointerCapture(event.pointerId);
  };
  area.onpointermove = (event) => {
    const [hit, [left]] = [pointAt(plot, placeOf(event)), placeOf(event)];
    showTip(plot.figure, hit, event);
    area.style.cursor = hit?.point.choose ? "pointer" : "";
    if (pressed === undefined || !plot.actions.onDrag) return;
    selection.style = `left: ${margin.left + Math.min(pressed, left)}px; width: ${Math.abs(pressed - left)}px`;
    area.append(selection);
  };
  area.onpointerup = (event) => {
    const [from, [to], hit] = [pressed, placeOf(event), pointAt(plot, placeOf(event))];
    const { onPoint, onClick, onDrag } = plot.actions;
    release();
    if (from === undefined) return;
    if (Math.abs(from - to) > 6) onDrag?.([Math.min(from, to), Math.max(from, to)].map(valueAt));
    else if (hit?.point.choose) onPoint?.(hit.point.choose);
    else onClick?.(valueAt(to));
  };
}
