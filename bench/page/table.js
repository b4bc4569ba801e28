// The top of the page for one view: its answer, its table and its findings.

const headlineMetrics = `young mixed cycle full total_pause_ms p50_pause_ms p99_pause_ms
  max_pause_ms stall_ms throughput wall_ms cpu_ms concurrent_cpu_ms peak_resident_bytes
  allocated_bytes_per_s request_p99_ms`.split(/\s+/);
const mostRows = 500;

function figureCell(figure, metric, unit, wins) {
  if (!figure) return element("td", {}, "–");
  const shown = figure.high > figure.low && metric.unit !== "count";
  const scaled = (value) => formatNumber(value / unit.size);
  return element(
    "td",
    { className: wins ? "winner" : "" },
    formatValue(figure.value, metric.unit, unit),
    shown && element("small", {}, `${scaled(figure.low)}–${scaled(figure.high)}`),
  );
}

function tableRow(view, row, index, columns) {
  const swatch = element("span", {
    className: "swatch",
    style: `background: ${contenderStyle(row.label).colour}`,
  });
  const name = element("th", { scope: "row" }, swatch, row.label);
  if (!row.figures.some(Boolean)) {
    const colSpan = Math.max(1, columns.length);
    return element("tr", {}, name, element("td", { className: "failure", colSpan }, row.failure));
  }
  if (row.failure) name.append(element("div", { className: "failure" }, row.failure));
  const cells = columns.map(({ metric, unit }) => {
    const verdict = view.verdicts?.find((each) => each.metric === metric.key);
    return figureCell(figureOf(row, metric.key), metric, unit, verdict?.winner === index);
  });
  return element("tr", {}, name, ...cells);
}

function tableNote(view) {
  const repetitions = greatest(view.rows.map((row) => row.repetitions));
  const fewest = least(view.rows.map((row) => row.repetitions));
  return [
    view.meanOf && `Geometric means over ${view.meanOf.join(", ")}, with 95% confidence intervals.`,
    repetitions > 1 &&
      `Means of ${fewest < repetitions ? "up to " : ""}${repetitions} runs, with 95% confidence intervals.`,
    view.verdicts?.some((verdict) => verdict.winner !== null) && "A clear winner is in bold.",
    view.rows.length > mostRows && `The first ${mostRows} of ${view.rows.length} rows are shown.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function showTable(view) {
  const rows = view.rows.slice(0, mostRows);
  const columns = headlineMetrics.flatMap((key) => {
    const values = rows.flatMap((row) => figureOf(row, key)?.value ?? []);
    const metric = metricNamed(key);
    return !values.some(Boolean) && key !== "total_pause_ms"
      ? []
      : { metric, unit: unitFor(metric.unit, least(values)) };
  });
  const heads = columns.map(({ metric }) => element("th", { scope: "col" }, metric.label));
  find("#headline").replaceChildren(
    element("thead", {}, element("tr", {}, element("th"), ...heads)),
    element("tbody", {}, ...rows.map((row, index) => tableRow(view, row, index, columns))),
  );
  find("#headline-note").textContent = tableNote(view);
}

function showFindings(view) {
  const rows = view.rows.filter((row) => row.run !== null);
  const blocks = rows.flatMap((row) =>
    data.runs[row.run].findings.map(({ title, evidence, remedy }) => {
      const heading = view.rows.length > 1 ? `${title}: ${row.label}. ` : `${title}. `;
      const claim = element("p", {}, element("b", {}, heading), evidence);
      const advice = element("p", { className: "note" }, remedy);
      return element("div", { className: "finding" }, claim, advice);
    }),
  );
  const healthy = blocks.length === 0 && view.rows.every((row) => row.run !== null && !row.failure);
  find("#findings").replaceChildren(
    ...(healthy ? [element("p", { className: "note" }, "No findings.")] : blocks),
  );
}

function showSummary(view) {
  showParagraphs(find("#answer"), view.answers);
  showTable(view);
  const verdicts = view.verdicts ?? [];
  find("#verdicts").hidden = verdicts.length === 0;
  showParagraphs(
    find("#verdicts div"),
    verdicts.map(({ metric, text }) => `${metricNamed(metric).label}: ${text}.`),
  );
  showFindings(view);
}
