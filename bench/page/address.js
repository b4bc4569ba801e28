// The address holds all that the reader has chosen, and the page is drawn from it alone:
//
//   report.html#view=2&metric=wall_ms&run=5&pause=12&zoom=0~900,400~500&hide=occupancy:eden
//
// `zoom` is the way there, so that a step back survives a reload. The last range is in view.
import { costs } from "./figures/sweeps.js";
import { wholeRun } from "./figures/timeline.js";
import { data } from "./format.js";

// A new choice undoes those that were made within the old one.
const dependents = { view: ["run", "pause", "zoom"], run: ["pause", "zoom"] };

const parameters = () => new URLSearchParams(location.hash.slice(1));
const indexIn = (list) => (text) => (/^\d+$/.test(text) && +text < list.length ? +text : undefined);

function rangesIn(text, run) {
  const ranges = text.split(",").map((range) => range.split("~").map(parseFloat));
  const isValid = ([from, to]) =>
    from < to && isFinite(to - from) && to > 0 && from < wholeRun(run)[1];
  return ranges.every(isValid) ? ranges : undefined;
}

// Every choice, with its default if the address has none. `unknown` are those that it cannot have.
export function readChoices() {
  const asked = parameters();
  const unknown = [];
  const take = (key, parse) => {
    const text = asked.get(key);
    asked.delete(key);
    const value = text === null ? undefined : parse(text);
    if (text !== null && value === undefined) unknown.push(`${key}=${text}`);
    return value;
  };
  const isWhole = ({ rows }) => rows.every(({ failure }) => !failure);
  const view = take("view", indexIn(data.views)) ?? Math.max(0, data.views.findIndex(isWhole));
  const rows = data.views[view].rows.filter(({ run }) => run !== null);
  const run =
    take("run", indexIn(data.runs)) ?? (rows.find(({ failure }) => !failure) ?? rows[0])?.run ?? 0;
  const pauseNumbered = (text) => data.runs[run].pauses.find(({ number }) => `${number}` === text);
  const hidden = asked.getAll("hide");
  asked.delete("hide");
  const choices = {
    view,
    run,
    hidden,
    metric: take("metric", (text) => costs().find((key) => key === text)) ?? costs()[0],
    pause: take("pause", pauseNumbered) ?? pauseNumbered(`${data.runs[run].longest}`),
    zoom: take("zoom", (text) => rangesIn(text, data.runs[run])) ?? [],
    only: take("only", (text) => text.split(",")) ?? [],
  };
  // A bare id, as in #timeline, is a place on the page.
  for (const [key, text] of asked) {
    if (text || !document.getElementById(key)) unknown.push(text ? `${key}=${text}` : key);
  }
  return { ...choices, unknown };
}

// The address with these changes. A list repeats its key, and null removes it.
export function addressWith(changes, asked = parameters()) {
  for (const key of Object.keys(changes).flatMap((key) => [key, ...(dependents[key] ?? [])]))
    asked.delete(key);
  for (const [key, values] of Object.entries(changes)) {
    for (const value of [values ?? []].flat()) asked.append(key, value);
  }
  return `#${asked}`.replace(/%(7E|2C|3A)/g, decodeURIComponent);
}

// Goes to the address with these changes, less the choices that were unknown.
export function choose(changes) {
  const unknown = readChoices().unknown.map((choice) => [choice.split("=")[0], null]);
  const address = addressWith({ ...Object.fromEntries(unknown), ...changes });
  if (address !== location.hash) history.pushState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}

export const zoomText = (ranges) =>
  ranges.map((range) => range.map((at) => +at.toFixed(6)).join("~")).join(",") || null;
