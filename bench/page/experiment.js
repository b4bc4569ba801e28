// The parts of the page that span an experiment: cost against heap size, and speed-up.
import { find, showParagraphs, titledTable } from "./dom.js";
import { costFigures, costs, speedUpFigures } from "./figures/sweeps.js";
import { data, estimate, metricNamed } from "./format.js";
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

function showSpeedUps(sweeps) {
  showFigures(find("#speed-up"), sweeps.flatMap(speedUpFigures), actions);
}

// It shows all the sweeps if they are few, and otherwise the one that the view belongs to.
export function showExperiment({ view, metric }) {
  const sweeps = data.sweeps.filter(
    ({ views }) => data.sweeps.length <= mostSweeps || views.includes(view),
  );
  showCosts(sweeps, metric);
  showSpeedUps(sweeps);
}
