// The parts of the page that show one run: over time, one of its pauses, and how it was made.
import { least } from "d3-array";
import { choose, zoomText } from "./address.js";
import { element, find, showParagraphs, titledTable } from "./dom.js";
import { laneFigures, phaseFigures, simulatedLaneFigures } from "./figures/phases.js";
import { regionMapFigures } from "./figures/region_map.js";
import { extentOf, timelineFigures, wholeRun } from "./figures/timeline.js";
import {
  formatBytes,
  formatCount,
  formatTime,
  formatValue,
  pauseName,
  sentences,
} from "./format.js";
import { showFigures } from "./plots.js";

const widthOf = ([from, to]) => to - from;

// The whole stop that a pause belongs to.
function stopOf(run, pause) {
  if (run.elapsed === null) return [pause.number - 1, pause.number + 1];
  return extentOf(run, { ...pause, ...pause.stop });
}

// A range of this width around the middle of another, as far as the run allows.
function around(run, [from, to], width) {
  const end = wholeRun(run)[1];
  const start = Math.max(0, Math.min((from + to - width) / 2, end - width));
  return [start, Math.min(end, start + width)];
}

// The view follows a pause that is outside it.
function choosePause({ zoom }, run, pause) {
  const [range, stop] = [zoom.at(-1), stopOf(run, pause)];
  if (!range || (stop[1] >= range[0] && stop[0] <= range[1]))
    return choose({ pause: pause.number });
  const moved = around(run, stop, Math.max(widthOf(range), 1.2 * widthOf(stop)));
  choose({ pause: pause.number, zoom: zoomText([...zoom.slice(0, -1), moved]) });
}

// A button that is `disabled` would lose the keyboard's focus.
function act(id, action, isOff = false) {
  Object.assign(document.getElementById(id), {
    onclick: isOff ? null : action,
    ariaDisabled: isOff,
  });
}

function showTimeline(choices, run) {
  const { pause, zoom } = choices;
  const range = zoom.at(-1) ?? wholeRun(run);
  const zoomTo = (next) => {
    const isNew = zoomText([next]) !== zoomText([range]) && widthOf(next) > 1e-5;
    if (isNew) choose({ zoom: zoomText([...zoom, next]) });
  };
  const distance = (at) => (other) =>
    Math.max(0, extentOf(run, other)[0] - at, at - extentOf(run, other)[1]);
  showFigures(find("#timeline"), timelineFigures(run, range, pause), {
    onPoint: choose,
    onClick: (at) => pause && choose({ pause: least(run.pauses, distance(at)).number }),
    onDrag: zoomTo,
  });
  find("#timeline").hidden &&= find("#run-choice").hidden;
  find("#run-name").textContent = find("#run-choice").hidden ? "" : run.name;

  // The first step frames the stop with its surroundings, and further ones close in on it.
  act("zoom-in", () => {
    const target = pause ? stopOf(run, pause) : range;
    const length = pause ? Math.max(widthOf(target), 1e-3) : widthOf(range) / 6;
    zoomTo(around(run, target, Math.max(1.1 * length, Math.min(5 * length, widthOf(range) / 2))));
  });
  act("zoom-out", () => zoomTo(around(run, range, 4 * widthOf(range))), zoom.length === 0);
  act("zoom-back", () => choose({ zoom: zoomText(zoom.slice(0, -1)) }), zoom.length === 0);
  act("zoom-reset", () => choose({ zoom: null }), zoom.length === 0);

  const totals = run.concurrentTotals.map(([name, count, ms, cpu]) => [
    name,
    formatCount(count),
    formatTime(ms),
    cpu ? formatTime(cpu) : "–",
  ]);
  find("#concurrent-table").replaceChildren(
    ...titledTable("Beside the program", ["", "Count", "Time", "CPU time"], totals),
  );
}

function pauseSentences(run, pause) {
  const { stop, wasted = {}, ages = [], gauges = [] } = pause;
  const began = ({ start }) =>
    run.elapsed === null ? "" : ` and began ${formatTime(start)} into the run`;
  const changes = (before = {}, after = {}, format) =>
    Object.keys(after)
      .filter((name) => before[name] + after[name] > 0)
      .map((name) => `${name} ${format(before[name])} → ${format(after[name])}`);
  const list = (title, items) => items.length > 0 && `${title}: ${items.join("; ")}.`;
  const waited = pause.lastToStop ? `, longest for ${pause.lastToStop}` : "";
  const longest = pause.number === run.longest ? "the run's longest stop" : "a stop";
  return [
    stop &&
      `It is one of ${stop.count} collections, back to back, in ${longest}, which took ${formatTime(stop.duration)}${began(stop)}.`,
    sentences(
      `${stop ? "This one" : "It"} took ${formatTime(pause.duration)}${began(pause)}.`,
      pause.safepoint && `Reaching the safepoint took ${formatTime(pause.safepoint)}${waited}.`,
    ),
    pause.reason && `Reason: ${pause.reason}.`,
    sentences(
      list("In use", changes(pause.before, pause.after, formatBytes)),
      list("Regions", changes(pause.regionsBefore, pause.regionsAfter, formatCount)),
      list(
        "Wasted",
        Object.entries(wasted).map(([name, bytes]) => `${name} ${formatBytes(bytes)}`),
      ),
      pause.promoted && `Promoted: ${formatBytes(pause.promoted)}.`,
      pause.promotionFailed && "Promotion failed.",
    ),
    sentences(
      list(
        "Survivors",
        ages.flatMap((bytes, age) => (bytes > 0 ? `${formatBytes(bytes)} of age ${age}` : [])),
      ),
      "threshold" in pause && `New tenuring threshold: ${pause.threshold}.`,
    ),
    list(
      "Gauges",
      gauges.map(({ name, value, unit }) => `${name} ${formatValue(value, unit)}`),
    ),
  ];
}

function pauseTables({ phases = [], workers = [], duration }) {
  const phase = ([name, start, ms]) => [
    name,
    formatTime(start),
    formatTime(ms),
    formatValue(ms / duration || 0, "share"),
  ];
  const worker = ({ busy, idle, objects, steals }, i) => [
    `worker ${i}`,
    formatTime(busy),
    formatTime(idle),
    formatCount(objects),
    formatCount(steals),
  ];
  return [
    ...titledTable("Its phases", ["", "Start", "Time", "Share"], phases.map(phase)),
    ...titledTable(
      "Its workers",
      ["", "Busy", "Not busy", "Objects", "Steals"],
      workers.map(worker),
    ),
  ];
}

function showPause(choices, run) {
  const { pause } = choices;
  const captions = { lanes: "Through this pause", "region-map": "Regions after this pause" };
  const caption = ({ id, title }) => captions[id] ?? title;
  const figures = pause
    ? [...laneFigures(run, pause), ...regionMapFigures(run, pause), ...phaseFigures(run)]
    : [];
  showFigures(find("#pause"), figures, { caption });
  find("#pause").hidden = !pause;
  if (!pause) return;
  find("#pause-title").textContent = pauseName(pause);
  showParagraphs(find("#pause-text"), pauseSentences(run, pause));
  find("#pause-tables").replaceChildren(...pauseTables(pause));
  const goTo = (id, other) => act(id, () => choosePause(choices, run, other), !other);
  goTo("previous", run.pauses[run.pauses.indexOf(pause) - 1]);
  goTo("next", run.pauses[run.pauses.indexOf(pause) + 1]);
  goTo(
    "longest",
    run.pauses.find(({ number }) => number === run.longest),
  );
}

function showAbout(run) {
  const facts = {
    Run: run.name,
    Collector: run.collector,
    "GC threads": run.threads && `${run.threads}`,
    Runtime: run.runtime,
    Flags: run.flags.join(" "),
    Machine: run.machine,
    gclab: run.version && [run.version, run.build].filter(Boolean).join(", "),
    "To repeat": run.command,
  };
  const told = Object.entries(facts).filter(([, value]) => value);
  find("#about dl").replaceChildren(
    ...told.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

export function showRun(choices, run) {
  showTimeline(choices, run);
  showPause(choices, run);
  showFigures(find("#simulation"), simulatedLaneFigures(run));
  showAbout(run);
}
