// Where pauses went: the phases of all of a run's, and the phases and workers of one.
import { groups, sum } from "d3-array";
import { formatValue, pauseName, unitFor, withUnit } from "../format.js";
import { colours, kindStyles } from "./style.js";

export function phaseFigures(run) {
  if (run.phases.every(([, name]) => name === null)) return [];
  const total = sum(run.phases, ([, , ms]) => ms);
  const unit = unitFor("ms", total);
  const bar = ([kind, name, ms]) => {
    const shared = run.phases.filter(([, other]) => other === name).length > 1;
    const alone = run.phases.filter(([other]) => other === kind).length === 1;
    const rest = alone ? "whole pause" : "outside phases";
    return {
      y: shared || name === null ? `${name ?? rest}, ${kind}` : name,
      x: ms / unit.size,
      text: `${formatValue(ms, "ms", unit)}, ${formatValue(ms / total, "share")}`,
    };
  };
  const seriesOf = ([label, own]) => ({
    label,
    mark: "bars",
    colour: kindStyles[label].colour,
    points: own.map(bar),
  });
  const figure = {
    id: "phases",
    title: "Phases of all the run's pauses",
    subject: run.name,
    note: "Each bar is a phase's total, with its share of all pause time.",
    x: { title: withUnit("Time in all pauses", unit) },
    y: { title: "Phase", type: "band" },
    height: 60 + 19 * run.phases.length,
    series: groups(run.phases, ([kind]) => kind).map(seriesOf),
  };
  return [figure];
}

// A worker's spans, and `idle` ones for the gaps between them.
function withGaps(spans, duration) {
  let end = 0;
  const all = [...spans, ["end", duration, 0]].flatMap((span) => {
    const gap = ["idle", end, span[1] - end];
    end = span[1] + span[2];
    return gap[2] > 1e-5 ? [gap, span] : [span];
  });
  return all.slice(0, -1);
}

export function laneFigures(run, pause) {
  const { phases = [] } = pause;
  // Workers that were busy at times unknown would look idle.
  const workers = pause.workers?.some(({ spans }) => spans.length > 0) ? pause.workers : [];
  if (phases.length + workers.length === 0) return [];
  const bar = (y, [name, start, ms]) => ({ y, x: start, x2: start + ms, name });
  const lanes = workers.map((_, i) => `worker ${i}`);
  const spans = workers.flatMap((worker, i) =>
    withGaps(worker.spans, pause.duration).map((span) => bar(lanes[i], span)),
  );
  const series = [
    {
      label: "phase",
      colour: kindStyles[pause.kind].colour,
      points: phases.map((phase) => ({ ...bar("phases", phase), text: phase[0] })),
    },
    ...["idle", "busy", "stealing"].map((label) => ({
      label,
      colour: colours[label],
      points: spans.filter(({ name }) => name === label),
    })),
  ];
  const domain = [...(phases.length > 0 ? ["phases"] : []), ...lanes];
  const figure = {
    id: "lanes",
    title: `Phases${workers.length > 0 ? " and workers" : ""} of ${pauseName(pause)}`,
    subject: run.name,
    note: "Each bar runs from a start to an end.",
    x: { title: "Time into the pause (ms)", domain: [0, pause.duration] },
    y: { title: "Lane", type: "band", domain },
    height: 60 + domain.length * (domain.length > 12 ? 14 : 34),
    series: series.flatMap((one) => (one.points.length > 0 ? { mark: "spans", ...one } : [])),
  };
  return [figure];
}

// The longest pause of each simulated run.
export function simulatedLaneFigures(run) {
  return run.simulatedPauses.flatMap((pause) => {
    const count = pause.workers?.length ?? 0;
    return laneFigures(run, pause).map((figure) => ({
      ...figure,
      id: `simulated-lanes-${count}`,
      title: `Simulated: ${count} workers in their longest pause, a ${pause.name}`,
      note: "This is no measurement: the workers ran one at a time, by a virtual clock.",
      x: { ...figure.x, title: "Simulated time into the pause (ms)" },
    }));
  });
}
