// A workload's figures across an experiment: cost against heap size, speed-up against threads.
import { extent, groups, max } from "d3-array";
import {
  MB,
  data,
  distinct,
  estimate,
  figureOf,
  formatTick,
  isShown,
  metricNamed,
  sentences,
  unitFor,
  withUnit,
} from "../format.js";
import { curve, meanAt, meaningOfMeans, mostCurves, sideBySide, valuesIn } from "./comparison.js";
import { colours, contenderStyle, valueAxis } from "./style.js";

const costKeys = `total_pause_ms max_pause_ms p99_pause_ms wall_ms cpu_ms wall_overhead cpu_overhead
  throughput peak_resident_bytes request_p50_ms request_p99_ms request_p999_ms request_max_ms
  concurrent_cpu_ms stall_ms objects_traced ns_per_object`.split(/\s+/);
const mostSpeedUpsInOne = 8;

// The costs that the experiment has measured.
export const costs = () => costKeys.filter((key) => data.views.some((view) => isShown(view, key)));

export function costFigures(sweep, key) {
  const views = sweep.views.filter((view) => data.views[view].heapBytes > 0);
  const relative = views.every((view) => data.views[view].heapMultiple > 0);
  const sizeOf = ({ heapMultiple, heapBytes }) => (relative ? heapMultiple : heapBytes / MB);
  const cells = views.flatMap((view) =>
    data.views[view].rows
      .filter((row) => !row.failure && figureOf(row, key))
      .map((row) => ({ row, view, x: sizeOf(data.views[view]) })),
  );
  if (views.length < 2 || cells.length === 0) return [];
  const metric = metricNamed(key);
  const unit = unitFor(
    metric.unit,
    max(cells, ({ row }) => figureOf(row, key).value),
  );
  const point = ({ row, view, x }) => ({
    ...meanAt(x, figureOf(row, key, unit)),
    choose: { view, run: row.run },
  });
  const labels = distinct(views.flatMap((view) => data.views[view].rows.map(({ label }) => label)));
  const series = groups(cells, ({ row }) => row.label)
    .sort(([a], [b]) => labels.indexOf(a) - labels.indexOf(b))
    .map(([, own]) => curve(own[0].row, "means", own.map(point)));
  const sizes = views.map((view) => sizeOf(data.views[view]));
  const [least, most] = extent(sizes);
  const failed = views.some((view) => data.views[view].rows.some(({ failure }) => failure));
  const margin = Math.max(1.02, (most / least) ** 0.06);
  const y = valueAxis(withUnit(metric.label, unit), valuesIn(series, "y"), 8);
  const fits = (point) => y.type !== "log" || point.y > 0;
  const drawn = series
    .slice(0, mostCurves)
    .map((one) => ({ ...one, points: one.points.filter(fits) }))
    .filter(({ points }) => points.length > 0);
  const shifted = sideBySide(drawn);
  const figure = {
    id: `cost-${data.sweeps.indexOf(sweep)}`,
    title: `${metric.label} against heap size`,
    subject: sweep.title,
    note: sentences(
      meaningOfMeans(cells.map(({ row }) => row)),
      shifted.some(({ shift }) => shift) && "Points of one heap size are drawn slightly apart.",
      failed && "A configuration that failed in any run has no point.",
      !cells.map(point).every(fits) && "A cost of zero has no point on this logarithmic axis.",
      series.length > mostCurves && `The first ${mostCurves} contenders are drawn.`,
    ),
    x: {
      title: relative ? "Heap (multiples of the minimum)" : "Heap (MB)",
      type: "log",
      domain: [least / margin, most * margin],
      ticks: sizes.map((size) => [size, formatTick(+size.toPrecision(4))]),
    },
    y,
    height: series.length > 6 ? 330 : 250,
    series: shifted,
    legend: true,
    unthinned: () => ({ ...figure, series }),
  };
  return [figure];
}

const nameIn = (heaps, { contender, heap }) =>
  heaps.length > 1 ? `${contender}, ${heap}` : contender;

function measuredSeries(sweep, speedUps, heaps) {
  return groups(speedUps, (point) => nameIn(heaps, point)).map(([label, measured]) => {
    const [first] = measured;
    const view = sweep.views.find((index) => data.views[index].heap === first.heap);
    const choose = (threads) => {
      const { rows } = data.views[view];
      const row = rows.find((row) => row.contender === first.contender && row.threads === threads);
      return { view, run: row?.run };
    };
    const points = [{ threads: first.baseThreads, speedUp: [1] }, ...measured].map(
      ({ threads, speedUp, oversubscribed }) => ({
        ...meanAt(threads, estimate(speedUp)),
        hollow: oversubscribed,
        choose: choose(threads),
      }),
    );
    return { label, mark: "means", points, ...contenderStyle(first, heaps.indexOf(first.heap)) };
  });
}

const simulatedSeries = (simulation, heaps) => ({
  label: `${nameIn(heaps, simulation)} (simulated)`,
  mark: "means",
  points: simulation.points.map(([x, y]) => ({ x, y })),
  ...contenderStyle(simulation, heaps.indexOf(simulation.heap)),
  dash: [1, 3],
  width: 1.2,
  size: 14,
});

function speedUpFigure(sweep, heaps, subject, suffix) {
  const [speedUps, simulations] = [sweep.speedUps, sweep.simulations].map((all) =>
    all.filter(({ heap }) => heaps.includes(heap)),
  );
  const measured = sideBySide(measuredSeries(sweep, speedUps, heaps));
  const simulated = simulations.map((simulation) => simulatedSeries(simulation, heaps));
  // A prediction far past the other curves would squeeze them into a corner.
  const reach =
    heaps.length > 0
      ? max([16, 2 * max(valuesIn(measured, "x")), ...valuesIn(simulated, "x")])
      : Infinity;
  const limit = sweep.predicted.filter(([x]) => x <= reach).map(([x, y]) => ({ x, y }));
  const model = {
    label: "predicted limit (model)",
    mark: "line",
    colour: colours.ink,
    dash: [6, 4],
    points: limit,
  };
  const series = [...measured, ...simulated, model].filter(({ points }) => points.length > 0);
  const most = Math.max(2, ...valuesIn(series, "x"));
  const margin = most ** 0.06;
  const [lowest, highest] = extent([1, most, ...valuesIn(series, "y").filter((y) => y > 0)]);
  const ticks = Array.from({ length: 19 }, (_, i) => 2 ** (i - 8)).map((at) => [
    at,
    formatTick(at),
  ]);
  // Wide, so that it shows beneath a curve that equals it.
  const linear = { label: "linear", mark: "line", colour: colours.idle, width: 4, aside: true };
  return {
    id: `speed-up-${data.sweeps.indexOf(sweep)}${suffix}`,
    title: "Speed-up of total pause",
    subject,
    note: sentences(
      valuesIn(measured, "high").some(Boolean) && "Error bars are 95% confidence intervals.",
      measured.some(({ shift }) => shift) && "Points of one thread count are drawn slightly apart.",
      speedUps.some(({ oversubscribed }) => oversubscribed) &&
        "A hollow point has more threads than cores.",
      simulated.length > 0 &&
        "A simulated curve is no measurement: its workers ran by a virtual clock.",
      limit.length > 0 &&
        "The predicted limit is no measurement: it is what ideal workers would gain in tracing a snapshot of the live objects.",
    ),
    x: { title: "GC threads", type: "log", domain: [1 / margin, most * margin], ticks },
    y: { title: "Speed-up (×)", type: "log", domain: [lowest * 0.8, highest * 1.1], ticks },
    height: 250,
    series:
      series.length > 0
        ? [{ ...linear, points: [1, most].map((x) => ({ x, y: x })) }, ...series]
        : [],
  };
}

// One figure, or one for each heap if its curves would be too many to tell apart.
export function speedUpFigures(sweep) {
  const heaps = distinct([...sweep.speedUps, ...sweep.simulations].map(({ heap }) => heap));
  const whole = speedUpFigure(sweep, heaps, sweep.title, "");
  if (whole.series.length === 0) return [];
  if (heaps.length < 2 || whole.series.length <= mostSpeedUpsInOne) return [whole];
  return heaps.map((heap, i) =>
    speedUpFigure(sweep, [heap], `${sweep.title}, heap ${heap}`, `-${i}`),
  );
}
