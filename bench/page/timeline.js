// One run over time: occupancy, pauses, ages and the tenuring threshold, zoomed together.

const mostPointsInView = 800;

// A run without time stamps is drawn against the numbers of its collections.
class Timeline {
  constructor(run, onChoose) {
    this.run = run;
    this.onChoose = onChoose;
    this.timed = "elapsed" in run;
    this.unit = this.timed ? unitFor("ms", run.elapsed) : { size: 1 };
    const last = run.pauses.at(-1);
    const end = Math.max((run.elapsed ?? 0) / this.unit.size, last ? this.endOf(last) : 0);
    this.whole = [0, end];
    this.range = this.whole;
  }

  startOf(pause) {
    return this.timed ? pause.start / this.unit.size : pause.number;
  }

  endOf(pause) {
    return this.timed ? (pause.start + pause.duration) / this.unit.size : pause.number;
  }

  // The pauses in view and one on either side; of too many, each stretch's longest of each kind.
  visiblePauses() {
    const { pauses } = this.run;
    const [from, to] = this.range;
    const first = pauses.findLastIndex((pause) => this.startOf(pause) < from);
    const last = pauses.findIndex((pause) => this.startOf(pause) > to);
    const inView = pauses.slice(Math.max(0, first), last < 0 ? undefined : last + 1);
    if (inView.length <= mostPointsInView) return inView;
    const longest = new Map();
    for (const pause of inView) {
      const stretch = Math.floor(
        ((this.startOf(pause) - from) / (to - from)) * (mostPointsInView / 2),
      );
      const key = pause.kind + stretch;
      if (!(longest.get(key)?.duration >= pause.duration)) longest.set(key, pause);
    }
    return [...longest.values()].sort((a, b) => a.number - b.number);
  }

  figure(id, title, datasets, y, more = {}) {
    const [min, max] = this.range;
    const x = linearAxis(this.timed ? `Time (${this.unit.name})` : "Collection", { min, max });
    x.ticks.maxTicksLimit = 12;
    const sameWidth = (axis) => (axis.width = 62); // so that the charts' times line up
    const options = {
      scales: { x, y: { ...y, afterFit: sameWidth } },
      layout: { autoPadding: false, padding: { right: 22 } },
      plugins: { tooltip: { enabled: false } },
    };
    return {
      id,
      title,
      height: 220,
      chart: { type: "scatter", data: { datasets }, options },
      ...more,
    };
  }

  // Each of `layers` is {label, colour, values}, with a value in bytes for each of `xs`.
  stack(layers, xs, unit) {
    const tops = xs.map(() => 0);
    return layers.map(({ label, colour, values }, level) => ({
      label,
      data: xs.map((x, i) => ({ x, y: (tops[i] += values[i]) / unit.size })),
      fill: level === 0 ? "origin" : "-1",
      backgroundColor: colour,
      borderWidth: 0,
      showLine: true,
      pointRadius: 0,
      pointHoverRadius: 0,
      pointStyle: "rect",
    }));
  }

  occupancyFigure(pauses) {
    const { spaces, initial, final } = this.run;
    const moments = [
      { x: 0, used: initial },
      ...pauses.flatMap((pause) => [
        { x: this.startOf(pause), used: pause.before, capacity: pause.capacity },
        { x: this.endOf(pause), used: pause.after, capacity: pause.capacity },
      ]),
      { x: this.whole[1], used: this.timed && final },
    ].filter(({ used }) => used && spaces.every((name) => Object.hasOwn(used, name)));
    if (moments.length < 2 || spaces.length === 0) return undefined;

    const unit = unitFor(
      "bytes",
      greatest(moments.map(({ used, capacity }) => capacity ?? sum(Object.values(used)))),
    );
    const layers = spaces.map((name, i) => ({
      label: name,
      colour: name === "young" ? colours.eden : spaceColour(name, i),
      values: moments.map(({ used }) => used[name]),
    }));
    const datasets = this.stack(
      layers.reverse(),
      moments.map(({ x }) => x),
      unit,
    );
    const capacities = moments
      .filter((moment) => moment.capacity)
      .map(({ x, capacity }) => ({ x, y: capacity / unit.size }));
    if (capacities.length > 0) datasets.push(stepLine("capacity", capacities, [5, 4]));
    const y = linearAxis(`In use (${unit.name})`, { beginAtZero: true });
    return this.figure("occupancy", "Occupancy of each space", datasets, y, {
      wide: true,
      height: 250,
    });
  }

  pausesFigure(pauses) {
    if (pauses.length === 0) return undefined;
    const radius = pauses.length > 300 ? 2 : 3.5;
    const point = (pause) => ({ x: this.startOf(pause), y: pause.duration, pause });
    const datasets = ["young", "full"]
      .map((kind) => ({
        label: kind,
        data: pauses.filter((pause) => pause.kind === kind).map(point),
        backgroundColor: colours[kind],
        pointStyle: kind === "full" ? "rectRot" : "circle",
        pointRadius: kind === "full" ? radius + 1.5 : radius,
        borderWidth: 0,
      }))
      .filter((set) => set.data.length > 0);
    datasets.push({
      label: "chosen",
      data: [point(this.chosen)],
      backgroundColor: "transparent",
      borderColor: colours.ink,
      borderWidth: 1.5,
      pointRadius: 8,
      pointHoverRadius: 8,
    });
    const { pauseCount, pauses: kept } = this.run;
    const note =
      "Click a pause to look into it; drag across a chart to zoom." +
      (kept.length < pauseCount
        ? ` Of ${formatCount(pauseCount)} collections this page holds ${formatCount(kept.length)}: the longest of all and of each stretch.`
        : "");
    const y = valueAxis(
      "Duration (ms)",
      pauses.map((pause) => pause.duration),
    );
    const figure = this.figure("pauses", "Pauses", datasets, y, { wide: true, note });
    figure.chart.options.interaction = { mode: "nearest", intersect: false };
    figure.chart.options.plugins.tooltip = {
      filter: ({ dataset }) => dataset.label !== "chosen",
      callbacks: { label: ({ raw }) => `${pauseName(raw.pause)}: ${formatTime(raw.y)}` },
    };
    return figure;
  }

  agesFigure(pauses) {
    const told = pauses.filter((pause) => pause.ages);
    const oldest = greatest(told.map((pause) => pause.ages.findLastIndex((bytes) => bytes > 0)));
    if (told.length < 2 || oldest < 1) return undefined;
    const layers = Array.from({ length: oldest }, (_, i) => ({
      label: i === 0 ? "age 1" : `${i + 1}`,
      colour: ageColour(i + 1, oldest),
      values: told.map((pause) => pause.ages[i + 1] ?? 0),
    }));
    const unit = unitFor("bytes", greatest(told.map((pause) => sum(pause.ages))));
    const datasets = this.stack(
      layers,
      told.map((pause) => this.endOf(pause)),
      unit,
    );
    for (const set of datasets) set.stepped = true;
    const y = linearAxis(`Survivors (${unit.name})`, { beginAtZero: true });
    return this.figure("ages", "Survivors by age", datasets, y);
  }

  thresholdFigure(pauses) {
    const points = pauses
      .filter((pause) => "threshold" in pause)
      .map((pause) => ({ x: this.endOf(pause), y: pause.threshold }));
    if (points.length < 2) return undefined;
    const y = linearAxis("Age (collections)", { min: 0, suggestedMax: 16 });
    y.ticks.stepSize = 4;
    return this.figure("threshold", "Tenuring threshold", [stepLine("new threshold", points)], y);
  }

  show() {
    const pauses = this.visiblePauses();
    const section = find("#timeline");
    const [ages, threshold] = [this.agesFigure(pauses), this.thresholdFigure(pauses)];
    if (threshold && !ages) Object.assign(threshold, { wide: true, height: 170 });
    showFigures(section, [
      this.occupancyFigure(pauses),
      this.pausesFigure(pauses),
      ages,
      threshold,
    ]);
    section.hidden &&= data.runs.length === 1;
    section.querySelectorAll("canvas").forEach((canvas) => this.listenTo(canvas));
    find("#zoom-reset").disabled = this.range === this.whole;
  }

  zoomTo(range) {
    this.range = range;
    this.show();
  }

  // To `width`, around the chosen pause.
  zoomAround(width) {
    const middle = this.chosen ? this.startOf(this.chosen) : (this.range[0] + this.range[1]) / 2;
    const from = Math.max(0, Math.min(middle - width / 2, this.whole[1] - width));
    this.zoomTo([from, from + width]);
  }

  zoomIn() {
    this.zoomAround(Math.max((this.range[1] - this.range[0]) / 3, this.whole[1] / 1e7));
  }

  mark(pause) {
    this.chosen = pause;
    const [from, to] = this.range;
    const inView = !pause || (this.startOf(pause) >= from && this.startOf(pause) <= to);
    inView ? this.show() : this.zoomAround(to - from);
  }

  // A drag zooms, and a click chooses the nearest pause.
  listenTo(canvas) {
    const chart = Chart.getChart(canvas);
    const selection = element("div", { className: "selection" });
    const leftOf = (event) => event.clientX - canvas.getBoundingClientRect().left;
    const valueAt = (left) =>
      Math.min(this.range[1], Math.max(this.range[0], chart.scales.x.getValueForPixel(left)));
    let pressed;
    const release = () => {
      pressed = undefined;
      selection.remove();
    };
    canvas.onpointerdown = (event) => {
      if (event.clientY - canvas.getBoundingClientRect().top < chart.chartArea.top - 8) return; // the legend
      pressed = leftOf(event);
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (pressed === undefined) return;
      selection.style.left = `${Math.min(pressed, leftOf(event))}px`;
      selection.style.width = `${Math.abs(pressed - leftOf(event))}px`;
      canvas.after(selection);
    };
    canvas.onpointercancel = release;
    canvas.onpointerup = (event) => {
      if (pressed === undefined) return;
      const dragged = Math.abs(pressed - leftOf(event)) > 6;
      const [from, to] = [pressed, leftOf(event)].map(valueAt).sort((a, b) => a - b);
      release();
      if (dragged && to > from) this.zoomTo([from, to]);
      else if (this.chosen) this.onChoose(this.pauseNear(chart, event, from));
    };
  }

  pauseNear(chart, event, x) {
    const [hit] = chart.getElementsAtEventForMode(event, "nearest", { intersect: false }, false);
    const distance = (pause) => Math.abs(this.startOf(pause) - x);
    return (
      chart.data.datasets[hit?.datasetIndex]?.data[hit.index].pause ??
      this.run.pauses.reduce((a, b) => (distance(b) < distance(a) ? b : a))
    );
  }
}

function pauseName({ kind, number, cause }) {
  return `${kind === "full" ? "Full" : "Young"} collection ${number}${cause ? ` (${cause})` : ""}`;
}
