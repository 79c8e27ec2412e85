// This method's part of the report. See report/page/sections.js.

function equilibriumCharts(trials) {
  const byPlayer = (title, note, key, include) => lineChart({title, note, include, xLabel: "steps"},
    keysOf(sectionsOf(trials, "training").map((section) => section[key])).flatMap((player) =>
      linesOf(trials, "training", (s) => ({x: s.steps, y: s[key]?.[player]}), `player ${player}`)));
  return [
    nashConvCurve(trials),
    nashConvChart(trials),
    byPlayer("Return", "Mean over training games.", "returns"),
    byPlayer("Entropy", "Of the policy, where it has a choice.", "entropies", [0]),
    byPlayer("Value loss", "Mean over a generation's updates.", "value_losses", [0]),
  ];
}

METHODS.equilibrium = {
  title: "Equilibrium",
  charts: equilibriumCharts,
  pieces: {X: 0, O: 1},
};
