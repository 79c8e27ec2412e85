// This method's part of the report. See report/page/sections.js.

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
          return {...named(trial), points: [...blocks].flatMap(([block, sections]) =>
            sections.map((s, i) => ({x: block + i / sections.length, y: s.mean_fitness, starts: i === 0})))};
        })),
      lineChart({title: `${name} probes`, xLabel: "generation", note: probeNote, include: [0]},
        own.map((trial) => ({...named(trial), points: ["start_probe", "probe"]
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

METHODS.coevolution = {
  title: "Coevolution",
  charts: coevolutionCharts,
  pieces: {O: 0, X: 1, "*": 2},
};
