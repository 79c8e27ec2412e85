// What the methods' own scripts build on. Each adds its entry to METHODS: a `title`, the `pieces`
// that take a player's colour on its boards, and a function from trials and runs to `charts`. A trial has a
// `label`, which is empty if it is the only one, a `setting` if runs are compared, and its `rows`
// from metrics.jsonl in order.

const METHODS = {};

const joined = (...parts) => parts.filter(Boolean).join(", ");
// What tells one of a trial's lines or rows from the others.
const named = (trial, ...parts) =>
  ({label: joined(trial.label, ...parts), setting: trial.setting && joined(trial.setting, ...parts)});
const having = (trial, section) => trial.rows.filter((row) => row[section]);
const keysOf = (objects) => [...new Set(objects.flatMap((object) => Object.keys(object ?? {})))];

// A line for each trial. `point` gets a section, and its row.
const linesOf = (trials, section, point, name = "") => trials.map((trial) => ({
  ...named(trial, name),
  points: having(trial, section).map((row) => point(row[section], row)),
}));

const sectionsOf = (trials, section) =>
  trials.flatMap((trial) => having(trial, section).map((row) => row[section]));

// Only a run with nashconv.every gives its measurements a generation.
function nashConvCurve(trials) {
  const point = ({generation, nashconv}) => ({x: generation, y: generation ? nashconv : null});
  return lineChart({title: "NashConv in training", xLabel: "generation", yAxis: logAxis,
    note: "On a log scale. The least exploitable of these models is best."},
    linesOf(trials, "nashconv", point));
}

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
        ...named(trial, model, result.mode), group,
        y: result.nashconv, low: result.low, high: result.high})
      .filter(Boolean);
  });
  return intervalChart({title: "NashConv", include: [0],
    note: "What the agents could gain by deviating. A sampled value counts only the deviations " +
          "that were found, and does not compare with an exact one."}, rows);
}
