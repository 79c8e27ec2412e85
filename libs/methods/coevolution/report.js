// This method's part of the report. See report/page/sections.js.

// What each side gained against other seeds, and by how much more than in each control.
function campaignCharts(runs) {
  const row = (run, label, group, {mean, low, high}) =>
    ({label: joined(runs.length > 1 && run.id, label), group, y: mean, low, high});
  const sides = ["prey", "predator"];
  const compared = runs.filter((run) => run.result?.cross_seed);
  return [
    intervalChart({title: "Gains against other seeds", include: [0],
      note: "The final champions' wins less the first policies', against champions that training " +
            "never met, with 95% intervals over seeds."},
      compared.flatMap((run) => sides.map((side, group) => row(run, side, group, run.result.cross_seed[side])))),
    intervalChart({title: "Beyond the controls", include: [0],
      note: "Those gains less each control's on the same seeds, with 95% intervals over seeds."},
      compared.flatMap((run) => run.result.controls.flatMap((control) => sides.map((side, group) =>
        row(run, `${side}, less ${control.name}`, group, control.difference[side]))))),
  ];
}

function coevolutionCharts(trials, runs) {
  const inArena = sectionsOf(trials, "evolution").some((section) => "prey_success_rate" in section);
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
          matrix.pairs, matrix[side], matrix.range)),
    ];
  };
  const notes = (probeNote, winNote) =>
    inArena ? [probeNote, winNote] : ["Mean return against uniform play.", "Mean return."];
  return [
    campaignCharts(runs),
    nashConvCurve(trials),
    charts("prey", "Prey",
      ...notes("Success against held-out predators, in the default world.", "Share of prey that succeed.")),
    charts("predator", "Predator",
      ...notes("Kills an episode against held-out prey, in the default world.", "Share of prey killed.")),
    nashConvChart(trials),
  ];
}

METHODS.coevolution = {
  title: "Coevolution",
  charts: coevolutionCharts,
  pieces: {O: 0, X: 1, "*": 2},
};
