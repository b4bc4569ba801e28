// The program behind `gclab report --figures`, for Node.js. It finds the report's data in
// `globalThis.report`, and prints a line of JSON for each file: its name and its text.
import { sum } from "d3-array";
import { textMetrics } from "vega-scenegraph";
import { csvOf, fileNameOf, svgOf } from "./figures/files.js";
import { comparisonFigures } from "./figures/comparison.js";
import { laneFigures, phaseFigures, simulatedLaneFigures } from "./figures/phases.js";
import { regionMapFigures } from "./figures/region_map.js";
import { costFigures, costs, speedUpFigures } from "./figures/sweeps.js";
import { timelineFigures } from "./figures/timeline.js";
import { data } from "./format.js";

const taken = new Set();
const print = (...file) => process.stdout.write(`${JSON.stringify(file)}\n`);
console.log = console.error; // Vega's warnings are no files

// Without a browser Vega allows 0.8 em for each character, which leaves wide empty margins. No
// digit or small letter of Helvetica's is over 0.56 em, except m and w.
const emsOf = (character) => (/[\d a-ln-vx-z(),.:;=<>/-]/.test(character) ? 0.56 : 0.9);
textMetrics.width = ({ fontSize = 11 }, text) => fontSize * sum(`${text}`, emsOf);

async function write(folder, figures) {
  for (const figure of figures) {
    const name = folder + fileNameOf(figure);
    let path = name;
    for (let copy = 2; taken.has(path); copy++) path = `${name}-${copy}`;
    taken.add(path);
    print(`${path}.svg`, await svgOf(figure));
    print(`${path}.csv`, csvOf(figure));
  }
}

async function main() {
  Object.assign(data, JSON.parse(globalThis.report));
  const keys = costs();
  for (const sweep of data.sweeps) {
    await write("", [...keys.flatMap((key) => costFigures(sweep, key)), ...speedUpFigures(sweep)]);
  }
  for (const view of data.views) await write("", comparisonFigures(view));
  for (const run of data.runs) {
    const longest = run.pauses.find(({ number }) => number === run.longest);
    const figures = [
      ...timelineFigures(run),
      ...phaseFigures(run),
      ...(longest ? [...laneFigures(run, longest), ...regionMapFigures(run, longest)] : []),
      ...simulatedLaneFigures(run),
    ];
    await write(data.runs.length > 1 ? "runs/" : "", figures);
  }
}

main();
