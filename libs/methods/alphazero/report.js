// This method's part of the report. See report/page/sections.js.

function alphaZeroCharts(trials) {
  const chart = (title, note, lines, include) =>
    lineChart({title, note, include, xLabel: "generation"}, lines);
  const opponents = keysOf(sectionsOf(trials, "evaluation").map((section) => section.opponents))
    .filter((name) => name !== "best");
  const reasons = keysOf(sectionsOf(trials, "self_play").map((section) => section.end_reasons));
  const loss = (key) => linesOf(trials, "training", (s) => ({x: s.generation, y: s[key]}));
  return [
    chart("Elo ladder", `Over ${sectionsOf(trials, "ladder")[0]?.anchor}, from games against the model before and the fixed opponents, with 95% intervals.`,
      linesOf(trials, "ladder", ({generation, elo, low, high}) => ({x: generation, y: elo, low, high})), [0]),
    chart("Strength", "Score against fixed opponents, with 95% intervals.",
      opponents.flatMap((name) => linesOf(trials, "evaluation", (s) => {
        const {score, low, high} = s.opponents[name] ?? {};
        return {x: s.generation, y: score, low, high};
      }, name)), [0, 1]),
    chart("Policy loss", "Cross-entropy with the search's policy.", loss("policy_loss")),
    chart("Value loss", "Squared error.", loss("value_loss")),
    chart("Ownership loss", "Squared error of who ends up with each cell.", loss("ownership_loss")),
    chart("Throughput", "Self-play games for each second of the stage's wall time.",
      linesOf(trials, "self_play", (s, row) => ({x: s.generation, y: s.games / row.seconds})), [0]),
    chart("End reasons", "Share of self-play games.",
      reasons.flatMap((reason) => linesOf(trials, "self_play",
        (s) => ({x: s.generation, y: (s.end_reasons[reason] ?? 0) / s.games}), reason)), [0, 1]),
    chart("Length of games", "Mean moves in self-play.",
      linesOf(trials, "self_play", (s) => ({x: s.generation, y: s.moves / s.games})), [0]),
    nashConvCurve(trials),
    nashConvChart(trials),
  ];
}

METHODS.alphazero = {
  title: "AlphaZero",
  charts: alphaZeroCharts,
  pieces: {X: 0, O: 1, V: 2},
};
