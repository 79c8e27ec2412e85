// The charts of each method. A trial has a `label`, which is empty if it is the only one, and its
// `rows` from metrics.jsonl in order.

const joined = (...parts) => parts.filter(Boolean).join(", ");
const having = (trial, section) => trial.rows.filter((row) => row[section]);
const keysOf = (objects) => [...new Set(objects.flatMap((object) => Object.keys(object ?? {})))];

// A line for each trial. `point` gets a section, and its row.
const linesOf = (trials, section, point, name = "") => trials.map((trial) => ({
  label: joined(trial.label, name),
  points: having(trial, section).map((row) => point(row[section], row)),
}));

const sectionsOf = (trials, section) =>
  trials.flatMap((trial) => having(trial, section).map((row) => row[section]));

function nashConvChart(trials) {
  const rows = trials.flatMap((trial) => {
    const measured = having(trial, "nashconv");
    const retried = measured.some((row) => row.auto_resume);
    const before = measured.findLast((row) => !row.auto_resume);
    const after = measured.findLast((row) => row.auto_resume);
    const best = having(trial, "best_nashconv").at(-1);
    return [[before?.nashconv, retried ? "latest before the retry" : "latest"],
            [after?.nashconv, "latest after the retry"], [best?.best_nashconv, "the earlier best"]]
      .map(([result, model], group) => result && {
        label: joined(trial.label, model, result.mode), group,
        y: result.nashconv, low: result.low, high: result.high})
      .filter(Boolean);
  });
  return intervalChart({title: "NashConv", include: [0],
    note: "What the agents could gain by deviating. A sampled value counts only the deviations " +
          "that were found, and does not compare with an exact one."}, rows);
}

function alphaZeroCharts(trials) {
  const chart = (title, note, lines, include) =>
    lineChart({title, note, include, xLabel: "generation"}, lines);
  const opponents = keysOf(sectionsOf(trials, "evaluation").map((section) => section.opponents))
    .filter((name) => name !== "best");
  const reasons = keysOf(sectionsOf(trials, "self_play").map((section) => section.end_reasons));
  const loss = (key) => linesOf(trials, "training", (s) => ({x: s.generation, y: s[key]}));
  return [
    chart("Strength", "Score against fixed opponents, with 95% intervals.",
      opponents.flatMap((name) => linesOf(trials, "evaluation", (s) => {
        const {score, low, high} = s.opponents[name] ?? {};
        return {x: s.generation, y: score, low, high};
      }, name)), [0, 1]),
    chart("Policy loss", "Cross-entropy with the search's policy.", loss("policy_loss")),
    chart("Value loss", "Squared error.", loss("value_loss")),
    chart("Throughput", "Self-play games for each second of the stage's wall time.",
      linesOf(trials, "self_play", (s, row) => ({x: s.generation, y: s.games / row.seconds})), [0]),
    chart("End reasons", "Share of self-play games.",
      reasons.flatMap((reason) => linesOf(trials, "self_play",
        (s) => ({x: s.generation, y: (s.end_reasons[reason] ?? 0) / s.games}), reason)), [0, 1]),
    chart("Length of games", "Mean moves in self-play.",
      linesOf(trials, "self_play", (s) => ({x: s.generation, y: s.moves / s.games})), [0]),
    nashConvChart(trials),
  ];
}

function temporalCharts(trials) {
  const byAgent = (title, note, key, include) => lineChart({title, note, include, xLabel: "steps"},
    keysOf(sectionsOf(trials, "training").map((section) => section[key])).flatMap((agent) =>
      linesOf(trials, "training", (s) => ({x: s.steps, y: s[key]?.[agent]}), `agent ${agent}`)));
  const certificates = trials.flatMap((trial) =>
    (sectionsOf([trial], "satisfaction").at(-1)?.agents ?? []).map((agent, group) => ({
      label: joined(trial.label, `agent ${group}`, agent.objective,
                    agent.certified ? "certified" : "not certified"),
      group, y: agent.probability, low: agent.low, high: agent.high})));
  return [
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

function coevolutionCharts(trials) {
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  const charts = (side, name, probeNote, winNote) => {
    const own = trials.map((trial) => {
      const rows = trial.rows.filter((row) => (row.evolution ?? row.probe)?.side === side);
      return {...trial, rows};
    });
    return [
      lineChart({title: `${name} fitness by block`, xLabel: "block",
        note: "The mean candidate of each generation. The opposition changes between blocks."},
        own.map((trial) => {
          const blocks = Map.groupBy(sectionsOf([trial], "evolution"), (section) => section.block);
          return {label: trial.label, points: [...blocks].flatMap(([block, sections]) =>
            sections.map((s, i) => ({x: block + i / sections.length, y: s.mean_fitness, starts: i === 0})))};
        })),
      lineChart({title: `${name} probes`, xLabel: "generation", note: probeNote, include: [0]},
        own.map((trial) => ({label: trial.label, points: ["start_probe", "probe"]
          .flatMap((section) => sectionsOf([trial], section))
          .map((s) => ({x: s.generation, y: mean(s.scores)}))}))),
      trials.filter((trial) => trial.champion_matrix).map(({label, champion_matrix: matrix}) =>
        matrixChart({title: joined(`${name} champion matrix`, label),
          note: `${winNote} Rows are this side's champions, and columns the other's, by pair of blocks.`},
          matrix.pairs, matrix[side])),
    ];
  };
  return [
    charts("prey", "Prey", "Success against held-out predators, in the default world.", "Share of prey that succeed."),
    charts("predator", "Predator", 
      "Kills an episode against held-out prey, in the default world.", "Share of prey killed."),
    nashConvChart(trials),
  ];
}

const METHODS = {
  alphazero: {title: "AlphaZero", charts: alphaZeroCharts},
  temporal: {title: "Temporal objectives", charts: temporalCharts},
  coevolution: {title: "Coevolution", charts: coevolutionCharts},
};
