// One run over time: its spaces, pauses, concurrent phases and gauges, all at one zoom.
import { greatest, groups, max, sum } from "d3-array";
import { distinct, formatCount, pauseName, sentences, unitFor, withUnit } from "../format.js";
import { valuesIn } from "./comparison.js";
import { ageColour, colours, kindStyles, spaceColour, valueAxis } from "./style.js";

const mostPointsInView = 800;

// Where a pause begins and ends, in milliseconds. In a run without time stamps, it is its number.
export const extentOf = (run, { number, start, duration }) =>
  run.elapsed === null ? [number, number] : [start, start + duration];

export function wholeRun(run) {
  const ends = [...run.concurrent, ...run.stalls].map(([, start, ms]) => start + ms);
  const last = run.pauses.length > 0 ? extentOf(run, run.pauses.at(-1))[1] : 0;
  return [0, max([run.elapsed, last, ...(run.elapsed === null ? [] : ends)]) || 1];
}

class Timeline {
  constructor(run, range, chosen, most) {
    Object.assign(this, { run, range, chosen, most, timed: run.elapsed !== null });
    this.unit = unitFor(this.timed ? "ms" : "count", wholeRun(run)[1]);
    // The pauses on either side of the view carry its lines to the edges.
    const first = run.pauses.findLastIndex((pause) => extentOf(run, pause)[1] < range[0]);
    const last = run.pauses.findIndex((pause) => extentOf(run, pause)[0] > range[1]);
    const near = run.pauses.slice(Math.max(0, first), last < 0 ? undefined : last + 1);
    this.pauses = this.thin(near, (pause) => [pause.kind, extentOf(run, pause)[0], pause.duration]);
    this.thinned = this.pauses.length < near.length;
  }

  // Of too many events, each stretch's longest of each kind. `spanOf` gives kind, start and length.
  thin(events, spanOf) {
    if (events.length <= this.most) return events;
    const [from, to] = this.range;
    const stretchOf = ([kind, start]) =>
      [kind, Math.floor(((start - from) / (to - from)) * (this.most / 2))].join();
    const stretches = groups(events, (event) => stretchOf(spanOf(event)));
    const kept = new Set(stretches.map(([, own]) => greatest(own, (event) => spanOf(event)[2])));
    return events.filter((event) => kept.has(event));
  }

  span([from, to]) {
    return { x: from / this.unit.size, x2: this.timed ? to / this.unit.size : undefined };
  }

  startOf(pause) {
    return extentOf(this.run, pause)[0] / this.unit.size;
  }

  endOf(pause) {
    return extentOf(this.run, pause)[1] / this.unit.size;
  }

  figure(id, title, y, series, { note, ...more } = {}) {
    const { eventCount, pauses, concurrent, stalls } = this.run;
    const partial = this.thinned || pauses.length + concurrent.length + stalls.length < eventCount;
    const domain = this.range.map((at) => at / this.unit.size);
    return {
      id,
      title,
      subject: this.run.name,
      note: sentences(
        note,
        partial &&
          `Of the run's ${formatCount(eventCount)} events, the longest in each stretch are drawn.`,
      ),
      x: {
        title: withUnit(this.timed ? "Time" : "Collection", this.unit),
        domain,
        whole: !this.timed,
        size: this.unit.size,
      },
      y,
      series,
      height: 200,
      ...more,
    };
  }

  // A series for each finding that knows where its evidence lies.
  evidence() {
    const inView = (at) => at >= this.range[0] && at <= this.range[1];
    return this.run.findings
      .filter(({ places }) => places.length > 0)
      .map(({ title, places }, i) => ({
        label: `evidence: ${title}`,
        mark: "instants",
        shape: "triangle-down",
        colour: [colours.alarm, colours.ink, "#5cb82e", "#22b8cf", "#f08fc0"][i % 5],
        row: i,
        aside: true,
        points: places.filter(inView).map((at) => ({ x: at / this.unit.size })),
      }));
  }

  // A moment is {x, values, capacity}, with a value for each layer, from the top down. A log may
  // tell only the whole heap at some moments, so the finest one names the layers.
  stackFigure(id, title, quantity, kind, all, colourOf = spaceColour) {
    const told = all.filter(({ values }) => values);
    const names =
      greatest(
        told.map(({ values }) => Object.keys(values)),
        (keys) => keys.length,
      ) ?? [];
    const moments = told.filter(({ values }) => names.every((name) => Object.hasOwn(values, name)));
    if (moments.length < 2 || names.length === 0) return undefined;
    const unit = unitFor(
      kind,
      max(moments, ({ values, capacity }) => capacity || sum(Object.values(values))),
    );
    const series = names.reverse().map((label, level) => ({
      label,
      mark: "layer",
      colour: colourOf(label, level, names.length),
      points: moments.map(({ x, values }) => ({ x, y: values[label] / unit.size })),
    }));
    const points = moments.flatMap(({ x, capacity }) =>
      capacity ? { x, y: capacity / unit.size } : [],
    );
    const line = {
      mark: "line",
      curve: "step-after",
      colour: colours.ink,
      dash: [5, 4],
      width: 1.2,
    };
    if (points.length > 0) series.push({ label: "capacity", points, ...line });
    return this.figure(
      id,
      title,
      { title: withUnit(quantity, unit), whole: kind === "count" },
      series,
      { legend: true },
    );
  }

  moments(before, after, capacity) {
    return this.pauses.flatMap((pause) => [
      { x: this.startOf(pause), values: pause[before], capacity: pause[capacity] },
      { x: this.endOf(pause), values: pause[after], capacity: pause[capacity] },
    ]);
  }

  occupancyFigure() {
    const { initial, final, elapsed } = this.run;
    const [from, to] = this.range;
    const moments = [
      { x: 0, values: !(this.pauses[0]?.start < from) && initial },
      ...this.moments("before", "after", "capacity"),
      {
        x: elapsed / this.unit.size,
        values: this.timed && !(this.pauses.at(-1)?.start > to) && final,
      },
    ];
    const figure = this.stackFigure(
      "occupancy",
      "Occupancy of each space",
      "In use",
      "bytes",
      moments,
    );
    return (
      figure && {
        ...figure,
        wide: true,
        height: 230,
        series: [...figure.series, ...this.evidence()],
      }
    );
  }

  agesFigure() {
    const told = this.pauses.filter(({ ages }) => ages);
    const oldest = max(told, ({ ages }) => ages.findLastIndex(Boolean));
    const byAge = ({ ages }) =>
      Object.fromEntries(
        Array.from({ length: oldest }, (_, i) => [`age ${oldest - i}`, ages[oldest - i] ?? 0]),
      );
    const moments = told.map((pause) => ({ x: this.endOf(pause), values: byAge(pause) }));
    return this.stackFigure("ages", "Survivors by age", "Survivors", "bytes", moments, ageColour);
  }

  // Each gauge as {name, unit, points}.
  gauges() {
    const readings = this.pauses.flatMap((pause) =>
      (pause.gauges ?? []).map((gauge) => ({ ...gauge, x: this.startOf(pause) })),
    );
    return groups(readings, ({ name }) => name).map(([name, own]) => ({
      name,
      unit: own[0].unit,
      points: own.map(({ x, value }) => ({ x, y: value })),
    }));
  }

  gaugeFigure(id, title, quantity, kind, readings) {
    const unit = unitFor(
      kind,
      max(readings, ({ y }) => y),
    );
    const points = readings.map(({ x, y }) => ({ x, y: y / unit.size }));
    const series = [
      {
        label: title,
        mark: "means",
        curve: "step-after",
        colour: colours.busy,
        width: 1.3,
        size: 6,
        points,
      },
    ];
    const y = { title: withUnit(quantity, unit), whole: kind === "count" };
    return points.length > 0 && this.figure(id, title, y, series);
  }

  // Gauges in milliseconds, such as a predicted pause, stand against the pauses' own durations.
  pausesFigure(gauges) {
    if (this.pauses.length === 0) return undefined;
    const size = this.pauses.length > 300 ? 10 : 36;
    const point = (pause) => ({
      ...this.span(extentOf(this.run, pause)),
      y: pause.duration,
      name: pauseName(pause),
      choose: { pause: pause.number },
    });
    const series = [
      ...groups(this.pauses, ({ kind }) => kind).map(([label, own]) => ({
        label,
        mark: "points",
        size,
        points: own.map(point),
        ...kindStyles[label],
      })),
      ...gauges.map(({ name, points }, i) => ({
        label: name,
        mark: "points",
        size,
        hollow: true,
        shape: i % 2 ? "triangle-right" : "cross",
        colour: i < 2 ? colours.faint : colours.stealing,
        points,
      })),
    ];
    const y = valueAxis("Duration (ms)", valuesIn(series, "y"));
    const ring = {
      label: "chosen",
      mark: "points",
      colour: colours.ink,
      shape: "circle",
      size: 260,
      hollow: true,
    };
    if (this.chosen)
      series.push({ ...ring, aside: true, pageOnly: true, points: [point(this.chosen)] });
    return this.figure("pauses", "Pauses", y, [...series, ...this.evidence()], {
      wide: true,
      height: 220,
      note: this.timed && "A mark is at a pause's start, and its line lasts until the end.",
      legend: true,
    });
  }

  concurrentFigure() {
    const { concurrent, stalls } = this.run;
    if (!this.timed || concurrent.length + stalls.length === 0) return undefined;
    const inView = ([, start, ms]) => start <= this.range[1] && start + ms >= this.range[0];
    const bar = ([y, start, ms]) => ({ y, ...this.span([start, start + ms]) });
    const bars = (spans) => this.thin(spans.filter(inView), (span) => span).map(bar);
    const pauseBar = ({ start, duration, number }) => ({
      ...bar(["pause", start, duration]),
      choose: { pause: number },
    });
    const series = [
      ...groups(this.pauses, ({ kind }) => kind).map(([label, own]) => ({
        label,
        colour: kindStyles[label].colour,
        points: own.map(pauseBar),
      })),
      { label: "concurrent", colour: colours.busy, points: bars(concurrent) },
      { label: "stall", colour: colours.alarm, points: bars(stalls) },
    ].flatMap((one) => (one.points.length > 0 ? { mark: "spans", ...one } : []));
    const domain = distinct([
      ...this.pauses.map(() => "pause"),
      ...[...concurrent, ...stalls].map(([name]) => name),
    ]);
    const y = { title: "Lane", type: "band", domain, inside: true };
    return this.figure(
      "concurrent",
      "Concurrent phases and stalls",
      y,
      [...series, ...this.evidence()],
      {
        wide: true,
        height: 66 + 31 * domain.length,
        note: "Each bar runs from a start to an end, and is at least a pixel wide.",
      },
    );
  }

  figures() {
    const gauges = this.gauges();
    const thresholds = this.pauses.flatMap((pause) =>
      "threshold" in pause ? { x: this.endOf(pause), y: pause.threshold } : [],
    );
    return [
      this.occupancyFigure(),
      this.pausesFigure(gauges.filter(({ unit }) => unit === "ms")),
      this.concurrentFigure(),
      this.stackFigure(
        "regions",
        "Regions by role",
        "Regions",
        "count",
        this.moments("regionsBefore", "regionsAfter"),
      ),
      this.stackFigure(
        "wasted",
        "Wasted space after each pause",
        "Wasted",
        "bytes",
        this.moments(null, "wasted"),
      ),
      this.agesFigure(),
      this.gaugeFigure("threshold", "Tenuring threshold", "Age (collections)", "count", thresholds),
      ...gauges
        .filter(({ unit }) => unit !== "ms")
        .map(({ name, unit, points }) => {
          const title = name.replace(/^./, (first) => first.toUpperCase());
          return this.gaugeFigure(`gauge-${name.replaceAll(" ", "-")}`, title, title, unit, points);
        }),
    ].filter(Boolean);
  }
}

// A figure draws no more points than can be seen, but its CSV has all that the page holds.
export function timelineFigures(run, range = wholeRun(run), chosen = undefined) {
  const figures = (most) => new Timeline(run, range, chosen, most).figures();
  return figures(mostPointsInView).map((figure) => ({
    ...figure,
    unthinned: () => figures(Infinity).find(({ id }) => id === figure.id),
  }));
}
