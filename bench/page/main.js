// Joins the parts: what is chosen, and what is drawn again when a choice changes.
// The address holds the choices: report.html#view=2&metric=wall_ms&only=heap-sizes

const asked = new URLSearchParams(location.hash.slice(1));
let timeline;

function offer(select, options, first, onChoose) {
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.parentElement.hidden = options.length < 2;
  if (options.some(([value]) => `${value}` === `${first}`)) select.value = first;
  select.onchange = () => {
    onChoose();
    for (const { id, value } of document.querySelectorAll("select")) asked.set(id, value);
    history.replaceState(null, "", `#${asked}`);
  };
}

function choosePause(pause) {
  timeline.mark(pause);
  showPause(timeline.run, pause);
}

function chooseLongestPause() {
  const { pauses } = timeline.run;
  choosePause(pauses.reduce((a, b) => (b.duration > a.duration ? b : a), pauses[0]));
}

function stepPause(step) {
  const { pauses } = timeline.run;
  choosePause(pauses[pauses.indexOf(timeline.chosen) + step]);
}

function showAbout(run) {
  const facts = {
    Run: run.name,
    Collector: run.collector,
    "GC threads": run.threads && `${run.threads}`,
    Runtime: run.runtime,
    Flags: run.flags?.join(" "),
    Machine: run.machine,
    gclab: run.version && [run.version, run.build].filter(Boolean).join(", "),
    "To repeat": run.command,
  };
  const told = Object.entries(facts).filter(([, value]) => value);
  find("#about dl").replaceChildren(
    ...told.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

function showRun() {
  const run = data.runs[find("#run").value];
  timeline = new Timeline(run, choosePause);
  chooseLongestPause();
  showAbout(run);
}

function showView() {
  const index = Number(find("#view").value);
  const view = data.views[index];
  showSummary(view);
  showCosts(index, find("#metric").value || costMetrics[0]);
  showSpeedUps(index);
  fitCharts();
  showCurves(view);
  const row = view.rows.find((each) => each.run !== null && !each.failure) ?? view.rows[0];
  find("#run").value = row.run ?? find("#run").value;
  showRun();
}

function pageTitle() {
  if (data.views.length === 1 && data.runs.length === 1) return data.runs[0].name;
  if (data.views.length === 1) return data.views[0].title;
  const titles = [...new Set(data.sweeps.map((sweep) => sweep.title))];
  return titles.length <= 6 ? titles.join(", ") : `${titles.length} workloads and settings`;
}

// Hides all but the parts with these ids.
function isolate(ids) {
  const parts = ids.map((id) => document.getElementById(id)).filter((part) => part && !part.hidden);
  document.body.classList.add("picture");
  for (const part of parts) {
    part.classList.add("only");
    for (let node = part; node !== find("main"); node = node.parentElement) {
      for (const sibling of node.parentElement.children) {
        if (!parts.some((other) => sibling.contains(other))) sibling.hidden = true;
      }
    }
  }
  fitCharts();
  return parts.length === ids.length;
}

function start() {
  for (const view of data.views) view.rows.forEach((row) => contenderStyle(row.label));
  find("#title").textContent = pageTitle();
  document.title = `${pageTitle()} – gclab`;
  for (const id of ["warnings", "failures", "notes"]) showParagraphs(find(`#${id}`), data[id]);
  showParagraphs(find("#overall"), data.answers);

  const measured = (key) => data.views.some((view) => view.rows.some((row) => figureOf(row, key)));
  const firstWhole = data.views.findIndex((view) => view.rows.every((row) => !row.failure));
  const metrics = costMetrics.filter(measured).map((key) => [key, metricNamed(key).label]);
  const [titles, names] = [data.views.map(({ title }) => title), data.runs.map(({ name }) => name)];
  offer(find("#view"), [...titles.entries()], asked.get("view") ?? firstWhole, showView);
  offer(find("#run"), [...names.entries()], 0, showRun);
  offer(find("#metric"), metrics, asked.get("metric"), () =>
    showCosts(Number(find("#view").value), find("#metric").value),
  );
  find("#zoom-in").onclick = () => timeline.zoomIn();
  find("#zoom-reset").onclick = () => timeline.zoomTo(timeline.whole);
  find("#previous").onclick = () => stepPause(-1);
  find("#next").onclick = () => stepPause(1);
  find("#longest").onclick = chooseLongestPause;
  addEventListener("resize", fitCharts);
  // With nothing to compare, the run's own story comes first.
  if (data.runs.length === 1) find("#pause").after(find("#pauses-compared"));
  showView();
  if (asked.get("run") in data.runs) {
    find("#run").value = asked.get("run");
    showRun();
  }

  // scripts/screenshot sizes its window by this.
  if (!asked.has("only") || isolate(asked.get("only").split(","))) {
    document.body.dataset.height = Math.ceil(find("main").getBoundingClientRect().height);
  }
}

start();
