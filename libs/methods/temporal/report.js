// This method's part of the report. See report/page/sections.js.

function temporalCharts(trials) {
  const byAgent = (title, note, key, include) => lineChart({title, note, include, xLabel: "steps"},
    keysOf(sectionsOf(trials, "training").map((section) => section[key])).flatMap((agent) =>
      linesOf(trials, "training", (s) => ({x: s.steps, y: s[key]?.[agent]}), `agent ${agent}`)));
  const certificates = trials.flatMap((trial) =>
    (sectionsOf([trial], "satisfaction").at(-1)?.agents ?? []).map((agent, group) => ({
      ...named(trial, `agent ${group}`, agent.objective),
      label: joined(trial.label, `agent ${group}`, agent.objective,
                    agent.certified ? "certified" : "not certified"),
      group, y: agent.probability, low: agent.low, high: agent.high})));
  return [
    nashConvCurve(trials),
    nashConvChart(trials),
    intervalChart({title: "Satisfaction", include: [0, 1],
      note: "How often each objective holds under the best model, with Hoeffding intervals."},
      certificates),
    byAgent("Satisfaction in training", "Share of training episodes.", "satisfaction", [0, 1]),
    byAgent("Shaped return", "Mean over training episodes.", "shaped_returns"),
    byAgent("Value loss", "Mean over a generation's updates.", "value_losses", [0]),
    byAgent("Entropy", "Of the policy.", "entropies", [0]),
  ];
}

METHODS.temporal = {
  title: "Temporal objectives",
  charts: temporalCharts,
  pieces: {0: 0, 1: 1, 2: 2, 3: 3, a: 0, b: 1, c: 2, d: 3, "*": 4},
};
