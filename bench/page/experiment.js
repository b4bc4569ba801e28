// The parts of the page that span an experiment: cost against heap size, and speed-up.
import { element, find, showParagraphs, titledTable } from "./dom.js";
import { costFigures, costs, speedUpFigures } from "./figures/sweeps.js";
import { data, distinct, estimate, formatValue, metricNamed } from "./format.js";
import { showFigures } from "./plots.js";
import { estimateCell, open } from "./summary.js";

const mostSweeps = 12;
const actions = { onPoint: (cell) => open(cell, "view-part"), caption: ({ subject }) => subject };

function showCosts(sweeps, key) {
  const section = find("#heap-sizes");
  const figuresOf = (cost) => sweeps.flatMap((sweep) => costFigures(sweep, cost));
  showFigures(section, figuresOf(key), actions);
  // The list of costs must stay within reach, even where this one was not measured.
  section.hidden &&= figuresOf(costs()[0]).length === 0;
  const crossovers = sweeps.flatMap((sweep) =>
    sweep.crossovers
      .filter((text) => text.startsWith(metricNamed(key).label))
      .map((text) => (sweeps.length > 1 ? `${sweep.title}. ${text}` : text)),
  );
  showParagraphs(find("#crossovers"), crossovers);
}

function speedUpTable({ title, speedUps }) {
  const losses = distinct(speedUps.flatMap((point) => Object.keys(point.losses)));
  const anySimulated = speedUps.some(({ simulated }) => simulated !== null);
  const share = (value) => (value === undefined ? "–" : `${Math.round(100 * value)}%`);
  const rows = speedUps.map((point) => [
    [point.contender, point.heap].filter(Boolean).join(", "),
    `${point.baseThreads} to ${point.threads}`,
    estimateCell(estimate(point.speedUp), "multiple"),
    ...(anySimulated
      ? [point.simulated === null ? "–" : formatValue(point.simulated, "multiple")]
      : []),
    share(point.efficiency),
    ...losses.map((name) => share(point.losses[name])),
  ]);
  const heads = [
    "",
    "Threads",
    "Speed-up",
    ...(anySimulated ? ["Simulated"] : []),
    "Efficiency",
    ...losses,
  ];
  const note =
    "The shares after the efficiency are what was lost from a perfect speed-up. A negative one is a gain.";
  return [
    ...titledTable(`Speed-up of ${title}`, heads, rows),
    losses.length > 0 && element("p", { className: "note" }, note),
  ];
}

function showSpeedUps(sweeps) {
  showFigures(find("#speed-up"), sweeps.flatMap(speedUpFigures), actions);
  find("#speed-up-table").replaceChildren(...sweeps.flatMap(speedUpTable).filter(Boolean));
  find("#speed-up-table").hidden = !find("#speed-up-table table");
}

// It shows all the sweeps if they are few, and otherwise the one that the view belongs to.
export function showExperiment({ view, metric }) {
  const sweeps = data.sweeps.filter(
    ({ views }) => data.sweeps.length <= mostSweeps || views.includes(view),
  );
  showCosts(sweeps, metric);
  showSpeedUps(sweeps);
}
