// An experiment's charts, one for each workload: cost against heap size, speed-up against threads.

const costMetrics = [
  "total_pause_ms",
  "max_pause_ms",
  "p99_pause_ms",
  "wall_ms",
  "cpu_ms",
  "wall_overhead",
  "cpu_overhead",
  "throughput",
  "peak_resident_bytes",
  "request_p99_ms",
];
const mostSweeps = 12;

// All the sweeps if they are few, and otherwise the one that the view belongs to.
function sweepsShown(viewIndex) {
  const all = data.sweeps;
  return all.length <= mostSweeps ? all : all.filter((sweep) => sweep.views.includes(viewIndex));
}

const groupBy = (items, keyOf) => [...Map.groupBy(items, keyOf)];

function costFigure(sweep, key) {
  const views = sweep.views.map((index) => data.views[index]).filter((view) => view.heapBytes > 0);
  if (views.length < 2) return undefined;
  const relative = views.every((view) => view.heapMultiple > 0);
  const measured = views.flatMap((view) =>
    view.rows
      .filter((row) => !row.failure && figureOf(row, key))
      .map((row) => ({ row, x: relative ? view.heapMultiple : view.heapBytes / MB })),
  );
  if (measured.length === 0) return undefined;
  const metric = metricNamed(key);
  const unit = unitFor(metric.unit, greatest(measured.map(({ row }) => figureOf(row, key).value)));
  const datasets = groupBy(measured, ({ row }) => row.label)
    .slice(0, mostCurves)
    .map(([label, points]) =>
      contenderSeries(
        label,
        points.map(({ row, x }) => pointWithInterval(x, figureOf(row, key), unit.size)),
      ),
    );
  const sizes = [...new Set(measured.map(({ x }) => +x.toPrecision(4)))].sort((a, b) => a - b);
  const [min, max] = [sizes[0] / 1.06, sizes.at(-1) * 1.06];
  const spaced = sizes.reduce(
    (kept, size) => (size / kept.at(-1) < (max / min) ** 0.09 ? kept : [...kept, size]),
    [],
  );
  const title = relative ? "Heap (multiples of the minimum)" : "Heap (MB)";
  const scales = {
    x: { ...axisWithTicks("logarithmic", title, () => spaced), min, max },
    y: valueAxis(
      `${metric.label} (${unit.name})`,
      datasets.flatMap((set) => set.data.map(({ y }) => y)),
    ),
  };
  return curveFigure(
    `cost-${data.sweeps.indexOf(sweep)}`,
    sweep.title,
    datasets,
    scales,
    ({ x, y }) => `${formatNumber(y)} ${unit.name} in ${formatTick(x)}${relative ? "×" : " MB"}`,
  );
}

function showCosts(viewIndex, key) {
  const sweeps = sweepsShown(viewIndex);
  const section = find("#heap-sizes");
  showFigures(
    section,
    sweeps.map((sweep) => costFigure(sweep, key)),
  );
  // The list of costs must stay within reach, even where this one was not measured.
  section.hidden &&= !sweeps.some((sweep) => costFigure(sweep, costMetrics[0]));
  const crossovers = sweeps.flatMap((sweep) =>
    sweep.crossovers
      .filter((text) => text.startsWith(metricNamed(key).label))
      .map((text) => (sweeps.length > 1 ? `${sweep.title}. ${text}` : text)),
  );
  showParagraphs(section.querySelector(":scope > .note"), [
    "Means with 95% confidence intervals. A configuration that failed in any run has no point.",
    ...crossovers,
  ]);
}

function measuredSpeedUps(sweep) {
  const severalHeaps = new Set(sweep.speedUps.map((point) => point.heap)).size > 1;
  const nameOf = ({ contender, heap }) => (severalHeaps ? `${contender}, ${heap}` : contender);
  return groupBy(sweep.speedUps, nameOf).map(([name, measured]) => {
    const points = measured
      .map((point) => ({
        ...pointWithInterval(point.threads, estimate(point.speedUp)),
        hollow: point.oversubscribed,
      }))
      .concat({ x: measured[0].baseThreads, y: 1 })
      .sort((a, b) => a.x - b.x);
    const fill = ({ raw }) => (raw?.hollow ? "#fff" : contenderStyle(name).colour);
    return contenderSeries(name, points, { pointBackgroundColor: fill, pointRadius: 4 });
  });
}

function speedUpFigure(sweep) {
  const datasets = measuredSpeedUps(sweep).slice(0, mostCurves);
  const guide = (label, points, style) =>
    datasets.push({ ...stepLine(label, points), stepped: false, ...style });
  if (sweep.predicted.length > 0) {
    // A prediction far past the measurements would squeeze them into a corner.
    const measured = sweep.speedUps.map(({ threads }) => threads);
    const reach = measured.length > 0 ? Math.max(16, 2 * greatest(measured)) : Infinity;
    const points = sweep.predicted.filter(([x]) => x <= reach).map(([x, y]) => ({ x, y }));
    guide("predicted limit (model)", points, { borderDash: [6, 4] });
  }
  if (datasets.length === 0) return undefined;
  const points = datasets.flatMap((set) => set.data);
  const most = Math.max(2, greatest(points.map(({ x }) => x)));
  const diagonal = [1, most].map((x) => ({ x, y: x }));
  // Wide, so that it shows beneath a limit that equals it.
  guide("linear", diagonal, { borderColor: "#d3d8df", borderWidth: 4 });

  const powersOfTwo = () => Array.from({ length: 17 }, (_, power) => 2 ** (power - 8));
  const axis = (title, min, max) => ({
    ...axisWithTicks("logarithmic", title, powersOfTwo),
    min,
    max,
  });
  const lowest = Math.min(1, least(points.map(({ y }) => y)));
  const highest = Math.max(most, greatest(points.map(({ y }) => y)));
  const scales = {
    x: axis("GC threads", 0.95, most * 1.05),
    y: axis("Speed-up (×)", lowest * 0.8, highest * 1.1),
  };
  return curveFigure(
    `speed-up-${data.sweeps.indexOf(sweep)}`,
    sweep.title,
    datasets,
    scales,
    ({ x, y }) => `${formatNumber(y)}× on ${x}`,
  );
}

function showSpeedUps(viewIndex) {
  const sweeps = sweepsShown(viewIndex);
  showFigures(find("#speed-up"), sweeps.map(speedUpFigure));
  find("#measured-note").hidden = sweeps.every((sweep) => sweep.speedUps.length === 0);
  find("#predicted-note").hidden = sweeps.every((sweep) => sweep.predicted.length === 0);
}
