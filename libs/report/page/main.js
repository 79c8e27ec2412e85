// Lays out the page.

function overview(runs) {
  const headings = ["Run", "Seed", "State", "Progress", "Seconds", "Standing"];
  const remarks = (run) => [
    run.reason,
    run.seeds > run.trials.length && `only ${run.trials.length} of ${run.seeds} seeds are shown`,
    ...new Set(run.trials.flatMap((trial) => trial.warnings)),
  ].filter(Boolean);
  const said = (run, text, attributes) => html("p", attributes, runs.length > 1 ? `${run.id}: ${text}` : text);
  return html("div", {class: "card"},
    html("table", {},
      html("tr", {}, headings.map((heading) => html("th", {}, heading))),
      runs.map((run) => run.trials.map((trial) => html("tr", {},
        [run.id, trial.seed, run.state, `${figure(trial.done)} of ${figure(trial.total)} ${run.unit}`,
         figure(Math.round(trial.seconds)), trial.summary].map((cell) => html("td", {}, cell)))))),
    runs.map((run) => [
      (run.conclusions ?? []).map((line) => said(run, line, {})),
      remarks(run).map((line) => said(run, line, {class: "warning"}))]));
}

// The keys in which the runs' configs differ.
function settingsTable(runs) {
  const keys = keysOf(runs.map((run) => run.settings));
  const text = (value) => typeof value === "string" ? value : JSON.stringify(value) ?? "";
  return html("div", {class: "card", id: "settings"},
    html("table", {},
      html("tr", {}, ["Run", "Seeds", ...keys].map((heading) => html("th", {}, heading))),
      runs.map((run) => html("tr", {},
        [run.id, run.seeds, ...keys.map((key) => text(run.settings?.[key]))].map((cell) => html("td", {}, cell))))),
    html("p", {class: "note"},
      "Each run with several seeds is drawn as their mean, with its 95% interval over those seeds."));
}

function methodSection(method, runs) {
  const trials = runs.flatMap((run) => run.trials.map((trial) => ({
    ...trial,
    label: joined(runs.length > 1 && run.id, run.trials.length > 1 && `seed ${trial.seed}`),
    setting: runs.length > 1 && run.id,
    rows: (trial.rows ?? []).sort((a, b) => a.stage - b.stage),
  })));
  return [html("h2", {}, METHODS[method].title),
          runs.length > 1 ? settingsTable(runs) : null,
          html("div", {class: "cards"}, METHODS[method].charts(trials, runs))];
}

const {version, half_widths, runs} = JSON.parse(document.getElementById("data").textContent);
for (const {method} of runs) METHODS[method] ??= {title: method, charts: () => [], pieces: {}};
const names = runs.map((run) => run.id).join(", ");
document.title = `${names}: Agon report`;
fill(document.querySelector("main"), {}, [
  html("h1", {}, names),
  overview(runs),
  [...Map.groupBy(runs, (run) => run.method)].map(([method, group]) => methodSection(method, group)),
  html("h2", {}, "Games"),
  viewer(runs),
  runs.map((run) => html("details", {}, html("summary", {}, `Config of ${run.id}`), html("pre", {}, run.config))),
  html("p", {class: "note"}, `Made by Agon ${version}. The charts of a long run show an even sample of its stages.`),
]);
