// The page's words and tables: the winners of an experiment, and one view's figures and findings.
import { groups, least, min } from "d3-array";
import { addressWith, choose } from "./address.js";
import { element, find, showParagraphs, table, titledTable } from "./dom.js";
import { isRepeated, requestMetrics, runsBehind } from "./figures/comparison.js";
import { contenderStyle } from "./figures/style.js";
import {
  data,
  distinct,
  estimate,
  figureOf,
  formatNumber,
  formatValue,
  isShown,
  metricNamed,
  sentences,
  unitFor,
} from "./format.js";
import { swatch } from "./plots.js";

const keysIn = (words) => words.split(/\s+/);
const winnerKeys = keysIn("total_pause_ms max_pause_ms wall_ms request_p99_ms request_p999_ms");
const headlineKeys = keysIn(`young mixed cycle full total_pause_ms p50_pause_ms p99_pause_ms
  max_pause_ms stall_ms safepoint_wait_ms throughput wall_ms cpu_ms concurrent_cpu_ms
  peak_resident_bytes allocated_bytes_per_s`);
const workKeys = keysIn("objects_traced ns_per_object steals worker_idle_share wasted_bytes");
const mostRows = 500;
const mostUnfoldedFindings = 4;

// Goes to these choices, and brings the part with this id into sight.
export function open(changes, id) {
  choose(changes);
  document.getElementById(id).focus();
  document.getElementById(id).scrollIntoView();
}

function link(text, changes, id) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return; // for a new tab
    event.preventDefault();
    open(changes, id);
  };
  return element("a", { href: addressWith(changes, new URLSearchParams()), onclick }, text);
}

const verdictOf = (view, key) => view.verdicts?.find(({ metric }) => metric === key);

// Without a clear winner, it names the lowest mean.
function winnerCell(view, key) {
  const verdict = verdictOf(view, key);
  if (!verdict) return "–";
  const row = view.rows[verdict.winner];
  if (row) return element("td", { title: verdict.text }, swatch(contenderStyle(row)), row.label);
  const lowest = least(view.rows, (row) => (row.failure ? NaN : figureOf(row, key)?.value));
  return element(
    "td",
    { className: "note", title: verdict.text },
    "no clear winner",
    lowest && element("small", {}, `lowest: ${lowest.label}`),
  );
}

// One row for each comparison, if there are several.
export function showWinners() {
  const views = data.views.filter(({ verdicts }) => verdicts);
  const keys = winnerKeys.filter((key) => views.some((view) => verdictOf(view, key)));
  find("#winners").hidden = views.length < 2 || keys.length === 0;
  const anyFailed = views.some(({ rows }) => rows.some(({ failure }) => failure));
  const severalWorks = distinct(views.map(({ work }) => work)).length > 1;
  const failed = ({ rows }) =>
    rows.flatMap(({ label, failure }) => (failure ? label : [])).join("; ");
  const rows = views.map((view) => [
    link(
      severalWorks ? view.title : view.heap || view.title,
      { view: data.views.indexOf(view) },
      "view-part",
    ),
    ...keys.map((key) => winnerCell(view, key)),
    ...(anyFailed ? [element("td", { className: "failure" }, failed(view))] : []),
  ]);
  const heads = [
    "Heap",
    ...keys.map((key) => metricNamed(key).label),
    ...(anyFailed ? ["Failed"] : []),
  ];
  find("#winners").replaceChildren(...titledTable("The winner at each heap", heads, rows));
  for (const row of find("#winners").querySelectorAll("tbody tr")) {
    row.onclick = ({ target }) => target.closest("a") || row.querySelector("a").click();
  }
}

export function estimateCell(figure, kind, unit = unitFor(kind, figure?.value), wins = false) {
  if (!figure) return "–";
  const ends = [figure.low, figure.high].map((end) => formatNumber(end / unit.size));
  const interval =
    figure.high > figure.low && kind !== "count" && element("small", {}, ` ${ends.join("–")}`);
  return element(
    "td",
    { className: wins ? "winner" : "" },
    formatValue(figure.value, kind, unit),
    interval,
  );
}

// A column is {label, kind, of, winner}, where `of` gives a row's estimate.
const metricColumns = (view, keys) =>
  keys
    .filter((key) => isShown(view, key))
    .map(metricNamed)
    .map(({ key, label, unit }) => ({
      label,
      kind: unit,
      of: (row) => figureOf(row, key),
      winner: view.rows[verdictOf(view, key)?.winner],
    }));

function gaugeColumns({ rows }) {
  const kinds = new Map(rows.flatMap(({ gauges }) => gauges));
  const of = (name) => (row) => {
    const gauge = new Map(row.gauges).get(name);
    return gauge && estimate(gauge.mean);
  };
  return [...kinds].map(([name, { unit }]) => ({
    label: `Mean ${name}`,
    kind: unit,
    of: of(name),
  }));
}

// The heads and the cells of a table with these columns.
function cellsOf(rows, columns, tellsFailures) {
  const units = columns.map(({ kind, of }) =>
    unitFor(
      kind,
      min(rows, (row) => of(row)?.value),
    ),
  );
  const cells = (row) => {
    const failure =
      tellsFailures && row.failure && element("div", { className: "failure" }, row.failure);
    const figures = columns.map(({ kind, of, winner }, i) =>
      estimateCell(of(row), kind, units[i], winner === row),
    );
    return [[swatch(contenderStyle(row)), row.label, failure], ...figures];
  };
  const told = rows.filter((row) => tellsFailures || columns.some(({ of }) => of(row)));
  return [["", ...columns.map(({ label }) => label)], told.map(cells)];
}

function tableNote({ rows, meanOf, verdicts }) {
  return sentences(
    meanOf && `Geometric means over ${meanOf.join(", ")}, with 95% confidence intervals.`,
    isRepeated(rows) && `Means of ${runsBehind(rows)}, with 95% confidence intervals.`,
    verdicts?.some(({ winner }) => winner !== null) && "A clear winner is in bold.",
    rows.length > mostRows && `The first ${mostRows} of ${rows.length} rows are shown.`,
  );
}

function findingElement(view, { row, id, title, evidence, remedy, flags, pause, places }) {
  const heading = view.rows.length > 1 ? `${title}: ${row.label}. ` : `${title}. `;
  const changes = { view: data.views.indexOf(view), run: row.run, pause };
  const name = element("small", { className: "note" }, ` [${id}]`);
  const shown = places.length > 0 && link("Show on the charts", changes, "timeline");
  return element(
    "div",
    { className: "finding" },
    element("p", {}, element("b", {}, heading), `${evidence} `, shown, name),
    element(
      "p",
      { className: "note" },
      remedy,
      ...flags.flatMap((flag) => [" ", element("code", {}, flag)]),
    ),
  );
}

// The findings of one title, behind a line that names their rows.
function foldedFindings(view, [title, findings]) {
  const labels = findings.map(({ row }) => row.label).join(", ");
  return element(
    "details",
    { className: "finding" },
    element("summary", {}, element("b", {}, `${title}: `), labels),
    ...findings.map((finding) => findingElement(view, finding)),
  );
}

function showFindings(view) {
  const findings = view.rows.flatMap(
    (row) => data.runs[row.run]?.findings.map((finding) => ({ ...finding, row })) ?? [],
  );
  const blocks =
    view.rows.length > 1 && findings.length > mostUnfoldedFindings
      ? groups(findings, ({ title }) => title).map((group) => foldedFindings(view, group))
      : findings.map((finding) => findingElement(view, finding));
  const healthy =
    blocks.length === 0 && view.rows.every(({ run, failure }) => run !== null && !failure);
  find("#findings").replaceChildren(
    ...(healthy ? [element("p", { className: "note" }, "No findings.")] : blocks),
  );
}

export function showSummary(view) {
  const rows = view.rows.slice(0, mostRows);
  const requests = metricColumns(
    view,
    requestMetrics().map(({ key }) => key),
  );
  showParagraphs(find("#answer"), view.answers);
  find("#headline").replaceChildren(
    table(view.title, ...cellsOf(rows, metricColumns(view, headlineKeys), true)),
  );
  find("#headline-note").textContent = tableNote(view);
  find("#requests").replaceChildren(...titledTable("Request latency", ...cellsOf(rows, requests)));
  const work = [...metricColumns(view, workKeys), ...gaugeColumns(view)];
  find("#work").replaceChildren(...titledTable("The collector's work", ...cellsOf(rows, work)));
  showParagraphs(find("#reasons"), view.reasons ?? []);
  const verdicts = (view.verdicts ?? []).map(
    ({ metric, text }) => `${metricNamed(metric).label}: ${text}.`,
  );
  find("#verdicts").hidden = verdicts.length === 0;
  showParagraphs(find("#verdicts div"), verdicts);
  showFindings(view);
}
