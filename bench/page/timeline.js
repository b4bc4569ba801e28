// One run over time: its spaces, pauses, concurrent phases and gauges, zoomed together.

const mostPointsInView = 800;

// Stacks only the layers that the legend leaves visible.
const stacking = {
  id: "stacking",
  beforeUpdate(chart) {
    const tops = [];
    chart.data.datasets.forEach(({ fill, data }, layer) => {
      if (!fill || !chart.isDatasetVisible(layer)) return;
      data.forEach((point, i) => (point.y = tops[i] = (tops[i] ?? 0) + point.own));
    });
  },
};

// A run without time stamps is drawn against the numbers of its collections.
class Timeline {
  constructor(run, onChoose) {
    this.run = run;
    this.onChoose = onChoose;
    this.timed = run.elapsed !== null;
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
    const sameWidth = (axis) => (axis.width = this.run.concurrent.length > 0 ? 230 : 62); // so that the charts' times line up
    const options = {
      scales: { x, y: { ...y, afterFit: sameWidth } },
      layout: { autoPadding: false, padding: { right: 22 } },
      plugins: { tooltip: { enabled: false }, legend: { display: datasets[0].label !== "" } },
    };
    const chart = { type: "scatter", data: { datasets }, options, plugins: [stacking] };
    return { id, title, height: 220, wide: true, chart, ...more };
  }

  // A moment is {x, values, limit}, with a value for each layer. A log may tell only the whole heap
  // at some, so the finest moment names the layers.
  stackFigure(id, title, kind, all, colourOf = spaceColour) {
    const keys = all.map(({ values }) => Object.keys(values ?? {}));
    const names = keys.reduce((a, b) => (b.length > a.length ? b : a), []);
    const moments = all.filter((_, i) => names.every((name) => keys[i].includes(name)));
    if (moments.length < 2 || names.length === 0) return undefined;
    const tops = moments.map(({ values, limit }) => limit || sum(Object.values(values)));
    const unit = unitFor(kind, greatest(tops));
    const datasets = names.toReversed().map((label, level) => ({
      ...stepLine(
        label,
        moments.map(({ x, values }) => ({ x, own: values[label] / unit.size })),
      ),
      ...{ stepped: false, borderWidth: 0, pointStyle: "rect", fill: level ? "-1" : "origin" },
      backgroundColor: colourOf(label, level, names.length),
    }));
    const limits = moments.flatMap(({ x, limit }) => (limit ? { x, y: limit / unit.size } : []));
    if (limits.length > 0) datasets.push(stepLine("capacity", limits, [5, 4]));
    return this.figure(id, title, datasets, linearAxis(unit.name, { beginAtZero: true }));
  }

  stackFigures(pauses) {
    const at = (valuesBefore, valuesAfter, limitOf) =>
      pauses.flatMap((pause) => [
        { x: this.startOf(pause), values: pause[valuesBefore], limit: pause[limitOf] },
        { x: this.endOf(pause), values: pause[valuesAfter], limit: pause[limitOf] },
      ]);
    const final = { x: this.whole[1], values: this.timed && this.run.final };
    const used = [{ x: 0, values: this.run.initial }, ...at("before", "after", "capacity"), final];
    const oldest = greatest(pauses.map(({ ages = [] }) => ages.findLastIndex(Boolean)));
    const ages = at(null, "ages")
      .filter(({ values }) => values)
      .map(({ x, values }) => {
        const entries = Array.from({ length: oldest }, (_, i) => [
          `age ${i + 1}`,
          values[i + 1] ?? 0,
        ]);
        return { x, values: Object.fromEntries(entries.reverse()) };
      });
    return [
      this.stackFigure("occupancy", "Occupancy of each space", "bytes", used),
      this.stackFigure("regions", "Regions", "count", at("regionsBefore", "regionsAfter")),
      this.stackFigure("wasted", "Wasted space after each pause", "bytes", at(null, "wasted")),
      this.stackFigure("ages", "Survivors by age", "bytes", ages, ageColour),
    ];
  }

  // Each gauge as {name, kind, points}, and the tenuring threshold among them.
  gauges(pauses) {
    const readings = pauses.flatMap((pause) =>
      [
        ...(pause.gauges ?? []),
        { name: "Tenuring threshold", unit: "count", value: pause.threshold },
      ]
        .filter(({ value }) => value !== undefined)
        .map((gauge) => ({ ...gauge, x: this.startOf(pause), y: gauge.value })),
    );
    return groupBy(readings, ({ name }) => name).map(([name, points]) => ({
      name,
      kind: points[0].unit,
      points,
    }));
  }

  gaugeFigure({ name, kind, points }) {
    const unit = unitFor(kind, greatest(points.map(({ y }) => y)));
    const line = stepLine(
      name,
      points.map(({ x, y }) => ({ x, y: y / unit.size })),
    );
    const id = name === "Tenuring threshold" ? "threshold" : `gauge-${name.replaceAll(" ", "-")}`;
    const y = linearAxis(unit.name, { beginAtZero: true });
    return this.figure(id, name, [{ ...line, pointRadius: 1.5 }], y, { height: 170 });
  }

  concurrentFigure() {
    const spans = [...this.run.concurrent, ...this.run.stalls];
    if (spans.length === 0 || !this.timed) return undefined;
    const labels = distinct(spans.map(([name]) => name));
    const bars = spans.map(([y, from, ms]) => ({
      y,
      x: [from / this.unit.size, (from + ms) / this.unit.size],
    }));
    const backgroundColor = spans.map(([name]) => (name === "stall" ? "#c2366b" : colours.cycle));
    const set = {
      type: "bar",
      indexAxis: "y",
      label: "",
      data: bars,
      backgroundColor,
      minBarLength: 2,
    };
    const [y, height] = [{ type: "category", labels, offset: true }, 90 + 20 * labels.length];
    return this.figure("concurrent", "Concurrent phases and stalls", [set], y, { height });
  }

  pausesFigure(pauses, gauges) {
    if (pauses.length === 0) return undefined;
    const radius = pauses.length > 300 ? 2 : 3.5;
    const point = (pause) => ({ x: this.startOf(pause), y: pause.duration, pause });
    const datasets = distinct(pauses.map(({ kind }) => kind)).map((kind) => ({
      label: kind,
      data: pauses.filter((pause) => pause.kind === kind).map(point),
      backgroundColor: colours[kind],
      pointStyle: kind === "full" ? "rectRot" : "circle",
      pointRadius: kind === "full" ? radius + 1.5 : radius,
      borderWidth: 0,
    }));
    for (const { name, points } of gauges) {
      const style = { showLine: false, pointStyle: "crossRot", pointRadius: radius };
      datasets.push({ ...stepLine(name, points), ...style });
    }
    datasets.push({
      label: "chosen",
      data: [point(this.chosen)],
      backgroundColor: "transparent",
      borderColor: colours.ink,
      borderWidth: 1.5,
      pointRadius: 8,
      pointHoverRadius: 8,
    });
    const { eventCount, concurrent, stalls } = this.run;
    const kept = this.run.pauses.length + concurrent.length + stalls.length;
    const note =
      "Click a pause to look into it; drag across a chart to zoom." +
      (kept < eventCount
        ? ` Of ${formatCount(eventCount)} events this page holds ${formatCount(kept)}: the longest of all and of each stretch.`
        : "");
    const durations = datasets.flatMap(({ data }) => data.map(({ y }) => y));
    const y = valueAxis("Duration (ms)", durations);
    const figure = this.figure("pauses", "Pauses", datasets, y, { note });
    figure.chart.options.interaction = { mode: "nearest", intersect: false };
    figure.chart.options.plugins.tooltip = {
      filter: ({ dataset, raw }) => raw.pause && dataset.label !== "chosen",
      callbacks: { label: ({ raw }) => `${pauseName(raw.pause)}: ${formatTime(raw.y)}` },
    };
    return figure;
  }

  show() {
    const pauses = this.visiblePauses();
    const section = find("#timeline");
    const [occupancy, ...stacks] = this.stackFigures(pauses);
    const { times = [], others = [] } = Object.groupBy(this.gauges(pauses), ({ kind }) =>
      kind === "ms" ? "times" : "others",
    );
    const first = [occupancy, this.pausesFigure(pauses, times), this.concurrentFigure()];
    showFigures(section, [...first, ...stacks, ...others.map(this.gaugeFigure, this)]);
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

const pauseName = ({ name, number, cause }) => `GC(${number}) ${name}${cause ? ` (${cause})` : ""}`;
