// Draws the page from its address, at first and whenever that changes.
import { groups } from "d3-array";
import { choose, readChoices } from "./address.js";
import { find, showParagraphs } from "./dom.js";
import { showExperiment } from "./experiment.js";
import { comparisonFigures } from "./figures/comparison.js";
import { costs } from "./figures/sweeps.js";
import { data, distinct, metricNamed } from "./format.js";
import { drawPlots, showFigures } from "./plots.js";
import { showRun } from "./run.js";
import { showSummary, showWinners } from "./summary.js";

// A narrow list shows only the start of an entry, so what sets the entry apart comes first.
function entriesOf(items, briefOf) {
  const works = groups(items.entries(), ([, { work }]) => work);
  return works.flatMap(([work, own]) => {
    const folder = /.*\//.exec(briefOf(own[0][1]))?.[0];
    const from = own.every(([, item]) => briefOf(item).startsWith(folder)) ? folder.length : 0;
    const textOf = (item) =>
      [briefOf(item).slice(from), (works.length > 1 || !briefOf(item)) && work]
        .filter(Boolean)
        .join(" · ");
    return own.map(([i, item]) => [i, textOf(item)]);
  });
}

function offer(key, entries) {
  const select = document.getElementById(key);
  select.replaceChildren(...entries.map(([value, text]) => new Option(text, value)));
  select.parentElement.hidden = entries.length < 2;
  select.onchange = () => choose({ [key]: select.value });
}

function pageTitle() {
  if (data.views.length === 1)
    return data.runs.length === 1 ? data.runs[0].name : data.views[0].title;
  const titles = distinct(data.sweeps.map(({ title }) => title));
  return titles.length <= 6 ? titles.join(", ") : `${titles.length} workloads and settings`;
}

// Hides all but the parts with these ids. Returns the ids of no part.
function isolate(ids) {
  for (const part of document.querySelectorAll(".only")) part.classList.remove("only");
  const partOf = (id) => document.getElementById(id)?.closest("main *:not([hidden], [hidden] *)");
  const present = ids.filter((id) => partOf(id)?.id === id);
  for (const id of present) partOf(id).classList.add("only");
  document.body.classList.toggle("picture", present.length > 0);
  return ids.filter((id) => !present.includes(id));
}

let shownView;

function show() {
  const choices = readChoices();
  const view = data.views[choices.view];
  for (const key of ["view", "metric", "run"]) document.getElementById(key).value = choices[key];
  if (view !== shownView) {
    showSummary((shownView = view));
    showFigures(find("#pauses-compared"), comparisonFigures(view));
    for (const link of document.querySelectorAll("#winners a"))
      link.ariaCurrent = link.hash === `#view=${choices.view}`;
  }
  showExperiment(choices);
  showRun(choices, data.runs[choices.run]);

  const unknown = [...choices.unknown, ...isolate(choices.only).map((id) => `only=${id}`)];
  showParagraphs(
    find("#unknown"),
    unknown.map((choice) => `The address asks for ${choice}, which this report does not have.`),
  );
  drawPlots(choices.hidden);
  // scripts/screenshot sizes its window by this.
  document.body.dataset.height = unknown.length > 0 ? "" : Math.ceil(find("main").offsetHeight);
}

Object.assign(data, JSON.parse(find("#data").textContent));
find("#title").textContent = pageTitle();
document.title = `${pageTitle()} – gclab`;
for (const id of ["warnings", "failures", "notes"]) showParagraphs(find(`#${id}`), data[id]);
showWinners();
offer(
  "view",
  entriesOf(data.views, ({ heap }) => (heap ? `Heap ${heap}` : "")),
);
offer(
  "run",
  entriesOf(data.runs, ({ brief }) => brief),
);
offer(
  "metric",
  costs().map((key) => [key, metricNamed(key).label]),
);
// With nothing to compare, the run's own story comes first.
if (data.runs.length === 1) find("#pause").after(find("#pauses-compared"));
addEventListener("hashchange", show);
addEventListener("resize", () => drawPlots(readChoices().hidden));
show();
