// What all charts share: colours, axes, error bars and the figure around a canvas.

// Blue is the young generation and orange the old, as spaces, pauses or phases.
const colours = {
  ink: "#1c2430",
  faint: "#5d6877",
  grid: "#e9ecf0",
  young: "#3b82c4",
  eden: "#a9cdec",
  survivor: "#1f5591",
  full: "#d9701e",
  old: "#d9701e",
  mixed: "#7b4fa3",
  cycle: "#12907a",
  busy: "#44546a",
  stealing: "#e8c547",
  idle: "#e4e7ec",
};

const spaceColour = (name, index) =>
  Object.hasOwn(colours, name)
    ? colours[name]
    : ["#8fa3bd", "#12907a", "#8a7a12", "#c2366b"][index % 4];

const ageColour = (_, level, levels) => `hsl(209 62% ${80 - (62 * level) / (levels - 1 || 1)}%)`;

// A contender keeps its colour and marker in every chart, and shares neither with a generation.
const contenderStyle = (() => {
  const palette = ["#7b4fa3", "#12907a", "#c2366b", "#8a7a12", "#4a5565", "#63b34a", "#8c4a2f"];
  const markers = ["circle", "rect", "triangle", "rectRot"];
  const places = new Map();
  return (label) => {
    if (!places.has(label)) places.set(label, places.size);
    const place = places.get(label);
    return { colour: palette[place % palette.length], marker: markers[place % markers.length] };
  };
})();

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: colours.faint,
});
Object.assign(Chart.defaults.font, { family: getComputedStyle(document.body).fontFamily });
Chart.defaults.borderColor = colours.grid;
Chart.defaults.plugins.legend.align = "end";
Object.assign(Chart.defaults.plugins.legend.labels, {
  usePointStyle: true,
  boxWidth: 7,
  boxHeight: 7,
});

const formatTick = (value) => value.toLocaleString("en", { maximumSignificantDigits: 9 });

function linearAxis(title, more = {}) {
  return {
    type: "linear",
    title: { display: true, text: title },
    ticks: { maxTicksLimit: 8, maxRotation: 0, includeBounds: false, callback: formatTick },
    ...more,
  };
}

function axisWithTicks(type, title, ticksWithin, callback = formatTick) {
  return linearAxis(title, {
    type,
    ticks: { maxRotation: 0, callback },
    afterBuildTicks: (axis) => {
      axis.ticks = ticksWithin(axis)
        .filter((value) => value >= axis.min * 0.999 && value <= axis.max * 1.001)
        .map((value) => ({ value }));
    },
  });
}

// Ticks at powers of ten, and at 2 and 5 times them if there is room.
function logAxis(title, format = formatTick) {
  const ticksWithin = ({ min, max }) => {
    const steps = max / min > 500 ? [1] : [1, 2, 5];
    const ticks = [];
    for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power++) {
      ticks.push(...steps.map((step) => step * 10 ** power));
    }
    return ticks;
  };
  return axisWithTicks("logarithmic", title, ticksWithin, format);
}

// From zero, unless the values are so far apart that the small ones would vanish.
function valueAxis(title, values) {
  const positive = values.filter((value) => value > 0).sort((a, b) => a - b);
  const spread = positive.at(-1) / positive[Math.floor(positive.length / 2)];
  if (spread > 50) return { ...logAxis(title), suggestedMax: 1.5 * positive.at(-1) };
  return linearAxis(title, { beginAtZero: true, grace: "4%" });
}

function contenderSeries(label, points, more = {}) {
  const { colour, marker } = contenderStyle(label);
  return {
    label: shorten(label),
    data: points,
    borderColor: colour,
    backgroundColor: colour,
    pointStyle: marker,
    borderWidth: 2,
    pointRadius: 3.5,
    showLine: true,
    ...more,
  };
}

function stepLine(label, points, borderDash = []) {
  return {
    label,
    data: points,
    borderDash,
    borderColor: colours.ink,
    borderWidth: 1.3,
    stepped: true,
    showLine: true,
    pointRadius: 0,
    pointHoverRadius: 0,
    pointStyle: "line",
  };
}

function pointWithInterval(x, { value, low, high }, unitSize = 1) {
  return { x, y: value / unitSize, low: low / unitSize, high: high / unitSize };
}

// Draws the `low` and `high` of each point that has them, and makes room for them.
const errorBars = {
  id: "errorBars",
  afterDataLimits(chart, { scale }) {
    if (scale.id !== "y") return;
    const highs = chart.data.datasets.flatMap((set) => set.data.map((point) => point.high));
    // A very wide interval, as from two runs, may leave the chart.
    scale.max = Math.min(2 * scale.max, greatest([scale.max, ...highs.filter(Number.isFinite)]));
  },
  afterDatasetsDraw(chart) {
    const { ctx, chartArea, scales } = chart;
    const pixel = (value) =>
      Math.min(chartArea.bottom, Math.max(chartArea.top, scales.y.getPixelForValue(value)));
    const isInView = (value) => value >= scales.y.min && value <= scales.y.max;
    chart.data.datasets.forEach((set, index) => {
      if (!chart.isDatasetVisible(index)) return;
      ctx.strokeStyle = set.errorColour ?? set.borderColor;
      ctx.lineWidth = 1.2;
      ctx.beginPath();
      set.data.forEach((point, at) => {
        if (!Number.isFinite(point.high)) return;
        const { x } = chart.getDatasetMeta(index).data[at];
        ctx.moveTo(x, pixel(point.low));
        ctx.lineTo(x, pixel(point.high));
        // An end beyond the chart gets no cap, which would understate the interval.
        for (const end of [point.low, point.high].filter(isInView)) {
          ctx.moveTo(x - 4, pixel(end));
          ctx.lineTo(x + 4, pixel(end));
        }
      });
      ctx.stroke();
    });
  },
};

// So that a saved picture is not transparent.
Chart.register({
  id: "paper",
  beforeDraw({ ctx, width, height }) {
    ctx.fillStyle = "#fff";
    ctx.fillRect(0, 0, width, height);
  },
});

// Replaces the figures of a section, and hides it if there are none. A figure is
// {id, title, note, wide, height, chart}, where `chart` is Chart.js's configuration; one without
// data is undefined.
function showFigures(section, figures) {
  const holder = section.querySelector(".figures");
  holder.querySelectorAll("canvas").forEach((canvas) => Chart.getChart(canvas).destroy());
  const present = figures.filter(Boolean);
  section.hidden = present.length === 0;
  holder.replaceChildren(...present.map(figureElement));
  // Only now is each figure as wide as it will be.
  holder.querySelectorAll("canvas").forEach((canvas, i) => new Chart(canvas, present[i].chart));
}

// Chart.js would notice a change of layout only after the next frame.
function fitCharts() {
  document.querySelectorAll("canvas").forEach((canvas) => Chart.getChart(canvas).resize());
}

function figureElement({ id, title, note, wide, height = 250 }) {
  const canvas = element("canvas", { role: "img", ariaLabel: title });
  const save = () => element("a", { href: canvas.toDataURL(), download: `${id}.png` }).click();
  return element(
    "figure",
    { id, className: wide ? "wide" : "" },
    element("figcaption", {}, title, element("button", { onclick: save }, "Save as PNG")),
    element("div", { className: "plot", style: `height: ${height}px` }, canvas),
    note && element("p", { className: "note" }, note),
  );
}
