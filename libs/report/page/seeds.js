// Means over seeds. When a page compares runs, the lines or rows that share a `setting` are one
// run's seeds, and are drawn as one, with Student's 95% interval.

function meanOverSeeds(values) {
  const count = values.length;
  const y = values.reduce((a, b) => a + b) / count;
  const variance = values.reduce((sum, value) => sum + (value - y) ** 2, 0) / (count - 1);
  const reach = half_widths[count] * Math.sqrt(variance / count);
  return {y, low: y - reach, high: y + reach};
}

// Replaces each group of several by what `merge` makes of it.
function bySetting(items, merge) {
  const groups = Map.groupBy(items, (item) => item.setting || item);
  return [...groups.values()].map((group) =>
    group.length === 1 ? group[0] : {...group[0], label: group[0].setting, ...merge(group)});
}

// Null outside the line.
function heightAt(points, x) {
  const after = points.findIndex((point) => point.x >= x);
  if (after < 0 || points[after].x === x) return points[after]?.y ?? null;
  if (after === 0) return null;
  const [left, right] = [points[after - 1], points[after]];
  return left.y + (right.y - left.y) * (x - left.x) / (right.x - left.x);
}

// A mean line ends where the first of its seeds does.
const meanLines = (lines) => bySetting(lines, (group) => ({
  points: group[0].points.flatMap(({x, starts}) => {
    const heights = group.map((line) => heightAt(line.points, x));
    return heights.includes(null) ? [] : [{x, starts, ...meanOverSeeds(heights)}];
  }),
}));

const meanRows = (rows) => bySetting(rows, (group) => ({
  ...meanOverSeeds(group.map((row) => row.y)),
  label: `${group[0].setting}, mean of ${group.length} seeds`,
}));
