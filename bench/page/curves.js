// Curves that lay a view's rows over each other.

const mostCurves = 12;

function curveFigure(id, title, datasets, scales, describePoint) {
  if (datasets.length === 0) return undefined;
  const plugins = {
    legend: { display: datasets.length > 1 },
    tooltip: {
      callbacks: { label: ({ dataset, raw }) => `${dataset.label}: ${describePoint(raw)}` },
    },
  };
  const interaction = { mode: "nearest", intersect: false };
  const height = 250 + 10 * Math.max(0, datasets.length - 3);
  const options = { scales, plugins, interaction };
  return {
    id,
    title,
    height,
    chart: { type: "scatter", data: { datasets }, options, plugins: [errorBars] },
  };
}

// The tail is stretched: x is 10 at the 90th percentile, 100 at the 99th, and so on.
function percentileFigure(rows) {
  const told = rows.filter((row) => data.runs[row.run].percentiles.length > 1);
  const datasets = told.map((row) => {
    const points = data.runs[row.run].percentiles.map(([p, y]) => ({ x: 100 / (100 - p), y }));
    return contenderSeries(row.label, points, { pointRadius: 0 });
  });
  const points = datasets.flatMap((set) => set.data);
  const max = greatest(points.map((point) => point.x));
  const percent = (x) => formatTick(100 - 100 / x);
  const ticks = max > 200 ? [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7] : [1, 2, 4, 10, 20, 100];
  const scales = {
    x: {
      ...axisWithTicks("logarithmic", "Percentile", () => ticks, percent),
      min: 1,
      max,
    },
    y: valueAxis(
      "Time stopped (ms)",
      points.map((point) => point.y),
    ),
  };
  return curveFigure(
    "percentiles",
    "Pause percentiles",
    datasets,
    scales,
    ({ x, y }) => `${formatTime(y)} at ${formatTick(+(100 - 100 / x).toFixed(4))}%`,
  );
}

function utilisationFigure(rows) {
  const datasets = rows.flatMap((row) => {
    const points = data.runs[row.run].utilisation?.map(([x, share]) => ({ x, y: 100 * share }));
    return points ? contenderSeries(row.label, points, { pointRadius: 0 }) : [];
  });
  const windowLength = (ms) => (ms < 1000 ? `${formatTick(ms)} ms` : `${formatTick(ms / 1000)} s`);
  const windows = datasets.flatMap((set) => set.data.map((point) => point.x));
  const scales = {
    x: {
      ...logAxis("Length of window", windowLength),
      min: least(windows),
      max: greatest(windows),
    },
    y: linearAxis("Left to the program (%)", { min: 0, max: 100 }),
  };
  return curveFigure(
    "utilisation",
    "Minimum mutator utilisation",
    datasets,
    scales,
    ({ x, y }) => `at least ${formatNumber(y)}% of any ${formatTime(x)}`,
  );
}

function latencyFigure(rows) {
  const metrics = data.metrics.filter((metric) => metric.key.startsWith("request_"));
  const datasets = rows
    .filter((row) => figureOf(row, metrics[0].key))
    .map((row) =>
      contenderSeries(
        row.label,
        metrics.map(({ key }, x) => pointWithInterval(x, figureOf(row, key))),
      ),
    );
  const name = (x) => metrics[x].label.replace("Request ", "");
  const scales = {
    x: {
      ...axisWithTicks("linear", "Percentile of requests", () => [...metrics.keys()], name),
      min: -0.2,
      max: metrics.length - 0.8,
    },
    y: logAxis("Latency (ms)"),
  };
  return curveFigure(
    "latency",
    "Request latency",
    datasets,
    scales,
    ({ x, y }) => `${formatTime(y)} at ${name(x)}`,
  );
}

// One metric of each row, as a bar with its interval.
function barFigure(rows, key) {
  const told = rows.filter((row) => figureOf(row, key));
  if (told.length < 2) return undefined;
  const metric = metricNamed(key);
  const unit = unitFor(metric.unit, greatest(told.map((row) => figureOf(row, key).value)));
  const datasets = told.map((row) =>
    contenderSeries(row.label, [pointWithInterval("", figureOf(row, key), unit.size)], {
      borderWidth: 0,
      errorColour: colours.ink,
      barPercentage: 0.7,
      maxBarThickness: 70,
    }),
  );
  const scales = {
    x: { type: "category", labels: [""], grid: { display: false }, ticks: { display: false } },
    y: linearAxis(`${metric.label} (${unit.name})`, { beginAtZero: true }),
  };
  const chart = { type: "bar", data: { datasets }, options: { scales }, plugins: [errorBars] };
  return {
    id: key.replaceAll("_", "-"),
    title: metric.label,
    height: 250 + 10 * Math.max(0, told.length - 3),
    chart,
  };
}

function showCurves(view) {
  const rows = view.rows.slice(0, mostCurves);
  const detailed = rows.filter((row) => row.run !== null);
  const bars = view.meanOf ? ["total_pause_ms", "max_pause_ms", "wall_ms"] : ["total_pause_ms"];
  const judged = view.verdicts?.length > 0;
  showFigures(find("#pauses-compared"), [
    ...(judged ? bars.map((key) => barFigure(rows, key)) : []),
    percentileFigure(detailed),
    utilisationFigure(detailed),
    latencyFigure(rows),
  ]);
  const repeated = detailed.some((row) => row.repetitions > 1);
  find("#pauses-compared > .note").textContent = [
    repeated &&
      "Percentiles and utilisation are those of each row's run with the median total pause.",
    view.rows.length > mostCurves && `The first ${mostCurves} rows are drawn.`,
  ]
    .filter(Boolean)
    .join(" ");
}
