// Where pauses went: the phases of all of a run's, and the chosen one in full.

// Writes each bar's value after it, since some are too short to see.
function barValues(format) {
  const afterDatasetsDraw = (chart) => {
    const { ctx } = chart;
    Object.assign(ctx, { fillStyle: colours.faint, textAlign: "left", textBaseline: "middle" });
    ctx.font = `11px ${Chart.defaults.font.family}`;
    chart.data.datasets.forEach((set, index) => {
      if (!chart.isDatasetVisible(index)) return;
      chart.getDatasetMeta(index).data.forEach((bar, i) => {
        if (set.data[i] !== null) ctx.fillText(format(set.data[i]), bar.x + 5, bar.y);
      });
    });
  };
  return { id: "barValues", afterDatasetsDraw };
}

function phasesFigure(run) {
  if (!run.phases.some(([, name]) => name !== null)) return undefined;
  const total = sum(run.phases.map(([, , ms]) => ms));
  const unit = unitFor("ms", total);
  const labels = run.phases.map(([kind, name]) => {
    const only = run.phases.filter(([other]) => other === kind).length === 1;
    return name === null ? (only ? `all ${kind}` : `other ${kind}`) : name;
  });
  // Chart.js gives the labels half of the width at most, and clips them.
  function fittingLabel(index) {
    const room = Math.floor(this.chart.width / 16);
    return labels[index].length > room ? `${labels[index].slice(0, room - 1)}…` : labels[index];
  }
  const datasets = distinct(run.phases.map(([kind]) => kind)).map((kind) => ({
    label: kind,
    data: run.phases.map(([other, , ms]) => (other === kind ? ms / unit.size : null)),
    backgroundColor: colours[kind],
    pointStyle: "rect",
    grouped: false,
  }));
  const options = {
    indexAxis: "y",
    layout: { padding: { right: 30 } },
    scales: {
      x: linearAxis(`Time in all pauses (${unit.name})`),
      y: { grid: { display: false }, ticks: { autoSkip: false, callback: fittingLabel } },
    },
  };
  const shares = barValues((value) => `${((100 * value * unit.size) / total).toFixed(1)}%`);
  const chart = { type: "bar", data: { labels, datasets }, options, plugins: [shares] };
  return {
    id: "phases",
    title: "Phases of all the run's pauses",
    height: 90 + 19 * labels.length,
    chart,
  };
}

// Writes each phase's name into its bar, where it fits.
const phaseNames = {
  id: "phaseNames",
  afterDatasetsDraw(chart) {
    const { ctx } = chart;
    const index = chart.data.datasets.findIndex((set) => set.label === "phase");
    if (index < 0 || !chart.isDatasetVisible(index)) return;
    ctx.save();
    Object.assign(ctx, { fillStyle: "#fff", textAlign: "center", textBaseline: "middle" });
    ctx.font = `12px ${Chart.defaults.font.family}`;
    chart.getDatasetMeta(index).data.forEach((bar, i) => {
      const { name } = chart.data.datasets[index].data[i];
      const fitting = [name, name.split(":")[0], name.split(" ")[0]].find(
        (text) => ctx.measureText(text).width + 6 < bar.width,
      );
      if (fitting) ctx.fillText(fitting, (bar.x + bar.base) / 2, bar.y);
    });
    ctx.restore();
  },
};

function lanesFigure(pause) {
  const { phases = [], workers = [] } = pause;
  if (phases.length + workers.length === 0) return undefined;
  const bar = (y, start, duration, name) => ({ y, x: [start, start + duration], name });
  const lane = (index) => `worker ${index}`;
  const spans = (state) =>
    workers.flatMap((worker, i) =>
      worker.spans
        .filter(([each]) => each === state)
        .map(([, start, ms]) => bar(lane(i), start, ms, state)),
    );
  const work = ({ busy, objects, steals }) =>
    `in all busy ${formatTime(busy)}, ${formatCount(objects)} objects, ${formatCount(steals)} steals`;
  // An earlier set is drawn over a later one.
  const datasets = [
    [
      "phase",
      colours[pause.kind],
      phases.map(([name, start, ms]) => bar("phases", start, ms, name)),
    ],
    ["busy", colours.busy, spans("busy")],
    ["stealing", colours.stealing, spans("stealing")],
    [
      "idle",
      colours.idle,
      workers.map((worker, i) => bar(lane(i), 0, pause.duration, work(worker))),
    ],
  ]
    .filter(([label, , bars]) => bars.length > 0 || (label !== "phase" && workers.length > 0))
    .map(([label, backgroundColor, bars]) => ({
      label,
      backgroundColor,
      data: bars,
      grouped: false,
      pointStyle: "rect",
      barPercentage: 0.95,
      maxBarThickness: 30,
      borderColor: "#fff",
      borderSkipped: false,
      borderWidth: { left: label === "phase" ? 1 : 0 },
    }));
  const labels = [...(phases.length > 0 ? ["phases"] : []), ...workers.map((_, i) => lane(i))];
  const describe = ({ dataset, raw }) =>
    dataset.label === "idle" ? raw.name : `${raw.name}: ${formatTime(raw.x[1] - raw.x[0])}`;
  const options = {
    indexAxis: "y",
    scales: {
      x: linearAxis("Time into the pause (ms)", { min: 0, max: pause.duration }),
      y: { grid: { display: false } },
    },
    interaction: { mode: "point" },
    plugins: {
      // Hiding `busy` would show its time as idle.
      legend: { onClick: null, labels: { filter: ({ text }) => text !== "phase" } },
      tooltip: { callbacks: { label: describe } },
    },
  };
  return {
    id: "lanes",
    title: workers.length > 0 ? "Its phases and workers" : "Its phases",
    height: (workers.length > 0 ? 90 : 60) + labels.length * (labels.length > 12 ? 14 : 36),
    chart: { type: "bar", data: { labels, datasets }, options, plugins: [phaseNames] },
  };
}

function pauseSentences(pause, timed) {
  const changes = (before = {}, after = {}, format) =>
    Object.keys(after)
      .filter((name) => before[name] + after[name] > 0)
      .map((name) => `${name} ${format(before[name])} → ${format(after[name])}`);
  const list = (title, items) => items.length > 0 && `${title}: ${items.join("; ")}.`;
  const wasted = Object.entries(pause.wasted ?? {}).map(([name, n]) => `${name} ${formatBytes(n)}`);
  const waited = pause.lastToStop ? `, longest for ${pause.lastToStop}` : "";
  const ages = (pause.ages ?? []).flatMap((bytes, age) =>
    bytes > 0 ? `${formatBytes(bytes)} of age ${age}` : [],
  );
  const joined = (...parts) => parts.filter(Boolean).join(" ");
  return [
    joined(
      `It took ${formatTime(pause.duration)}${timed ? ` and began ${formatTime(pause.start)} into the run` : ""}.`,
      pause.sharedStop &&
        `It is one of the collections in a stop of ${formatTime(pause.sharedStop)}.`,
      pause.safepoint && `Reaching the safepoint took ${formatTime(pause.safepoint)}${waited}.`,
    ),
    pause.reason && `Reason: ${pause.reason}.`,
    joined(
      list("In use", changes(pause.before, pause.after, formatBytes)),
      list("Regions", changes(pause.regionsBefore, pause.regionsAfter, formatCount)),
      list("Wasted", wasted),
      pause.promoted && `Promoted: ${formatBytes(pause.promoted)}.`,
      pause.promotionFailed && "Promotion failed.",
    ),
    joined(
      list("Survivors", ages),
      "threshold" in pause && `New tenuring threshold: ${pause.threshold}.`,
      ...(pause.gauges ?? []).map(({ name, value, unit }) =>
        list(name, [formatValue(value, unit)]),
      ),
    ),
  ];
}

function showPause(run, pause) {
  const section = find("#pause");
  showFigures(section, pause ? [lanesFigure(pause), phasesFigure(run)] : []);
  section.hidden = !pause;
  if (!pause) return;
  find("#pause-title").textContent = pauseName(pause);
  showParagraphs(find("#pause-text"), pauseSentences(pause, run.elapsed !== null));
  find("#previous").disabled = pause === run.pauses[0];
  find("#next").disabled = pause === run.pauses.at(-1);
}
