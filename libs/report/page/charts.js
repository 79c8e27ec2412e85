// Drawing. Text only ever enters the page as text nodes, so nothing from a run becomes markup.

const COLOURS = ["#2f74d0", "#e0662b", "#1f9d6b", "#b0489f", "#c39a12", "#2aa5bd",
                 "#d4455b", "#7a67d6", "#7d9429", "#96664a", "#e07fb0", "#7a8594"];
const WIDTH = 380;

const colour = (index) => COLOURS[index % COLOURS.length];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child != null));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const figure = (value) => value.toLocaleString("en",
  Math.abs(value) >= 1000 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: 4});
const tickLabel = (value) => value.toLocaleString("en",
  {notation: value > 0 && value < 9e-4 ? "scientific" : "compact", maximumSignificantDigits: 4});
const withInterval = ({y, low, high}) =>
  figure(y) + (Number.isFinite(low) ? ` (${figure(low)} to ${figure(high)})` : "");

const card = (title, note, ...content) =>
  html("div", {class: "card"}, html("h3", {}, title), html("p", {class: "note"}, note), content);

// Maps `values` onto the pixels `from` to `to`, and has round ticks.
function axis(values, from, to, leastStep = 0) {
  const finite = values.filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b));
  const most = finite.reduce((a, b) => Math.max(a, b));
  const rough = Math.max((most - least || Math.abs(most) || 1) / 5, leastStep, 1e-9);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.floor(least / step + 1e-9);
  const steps = Math.max(1, Math.ceil(most / step - 1e-9) - first);
  return {
    at: (value) => from + (to - from) * (value / step - first) / steps,
    ticks: Array.from({length: steps + 1}, (_, i) => (first + i) * step),
  };
}

// The same on a log scale, with a tick at some powers of ten. Values up to 1e-12 are drawn as that,
// and an interval that reaches below 0 is cut at the axis's end.
function logAxis(values, from, to) {
  const exponent = (value) => Math.log10(Math.max(value, 1e-12));
  const linear = axis(values.filter((value) => value >= 0).map(exponent), from, to, 1);
  return {at: (value) => Math.min(from, linear.at(exponent(value))),
          ticks: linear.ticks.map((tick) => 10 ** tick)};
}

// Each line has a label, and points of {x, y}, perhaps with {low, high}. A point that `starts` is not
// joined to the one before. The y axis covers `include`.
function lineChart({title, note, xLabel, include = [], yAxis = axis}, lines) {
  lines = meanLines(lines.map((line) => ({...line, points: line.points.filter((point) => Number.isFinite(point.y))})))
    .map((line, index) => ({...line, index}))
    .filter((line) => line.points.length > 0);
  if (lines.length === 0) return null;
  const all = lines.flatMap((line) => line.points);
  const x = axis(all.map((point) => point.x), 44, WIDTH - 14, 1);
  const y = yAxis([...include, ...all.flatMap(({y, low, high}) => [y, low, high])], 168, 8);
  const path = (points, key) => points.map((point) => `${x.at(point.x)},${y.at(point[key])}`).join(" ");
  const draw = ({label, points, index}) => {
    const banded = points.filter((point) => Number.isFinite(point.low));
    return svg("g", {fill: colour(index), stroke: colour(index)},
      svg("polygon", {points: `${path(banded, "low")} ${path(banded.reverse(), "high")}`, opacity: 0.15}),
      svg("path", {fill: "none", "stroke-width": 1.6, d: points.map((point, i) =>
        (i === 0 || point.starts ? "M" : "L") + path([point], "y")).join("")}),
      points.map((point) => svg("circle",
        {cx: x.at(point.x), cy: y.at(point.y), r: 2.2, opacity: points.length > 30 ? 0 : 1},
        svg("title", {}, `${label} ${xLabel} ${figure(point.x)}: ${withInterval(point)}`))));
  };
  return card(title, note,
    svg("svg", {viewBox: `0 0 ${WIDTH} 200`, role: "img", "aria-label": title},
      y.ticks.map((tick) => [
        svg("line", {class: "rule", x1: 44, x2: WIDTH - 14, y1: y.at(tick), y2: y.at(tick)}),
        svg("text", {x: 38, y: y.at(tick) + 4, "text-anchor": "end"}, tickLabel(tick))]),
      x.ticks.map((tick) => svg("text", {x: x.at(tick), y: 183, "text-anchor": "middle"}, tickLabel(tick))),
      svg("text", {x: WIDTH / 2 + 15, y: 197, "text-anchor": "middle"}, xLabel),
      lines.map(draw)),
    html("div", {class: "legend"}, lines.map(({label, index}) =>
      label ? html("span", {}, html("i", {style: `background: ${colour(index)}`}), label) : null)));
}

// Each row has a label, a `group` that picks its colour, and {y}, perhaps with {low, high}.
function intervalChart({title, note, include = []}, rows) {
  if (rows.length === 0) return null;
  rows = meanRows(rows);
  const x = axis([...include, ...rows.flatMap(({y, low, high}) => [y, low, high])], 14, WIDTH - 14);
  const strip = (height, ...marks) => svg("svg", {viewBox: `0 0 ${WIDTH} ${height}`}, marks);
  return card(title, note,
    rows.map((row) => [
      html("div", {}, `${row.label}: `, html("b", {}, withInterval(row))),
      strip(20,
        svg("line", {class: "rule", x1: 14, x2: WIDTH - 14, y1: 8, y2: 8}),
        x.ticks.map((tick) => svg("line", {class: "rule", x1: x.at(tick), x2: x.at(tick), y1: 3, y2: 13})),
        svg("line", {x1: x.at(row.low ?? row.y), x2: x.at(row.high ?? row.y), y1: 8, y2: 8,
                     stroke: colour(row.group), "stroke-width": 5, opacity: 0.45}),
        svg("circle", {cx: x.at(row.y), cy: 8, r: 4.5, fill: colour(row.group)}))]),
    strip(14, x.ticks.map((tick) =>
      svg("text", {x: x.at(tick), y: 10, "text-anchor": "middle"}, tickLabel(tick)))));
}

// `cells` are rows of {mean, low, high}, and `names` head both the rows and the columns. The scale is
// all that a value could be, so that colours compare between matrices.
function matrixChart({title, note}, names, cells, [least, most] = [0, 1]) {
  const shade = (value) => `background: rgba(47, 116, 208, ${0.05 + 0.7 * (value - least) / (most - least || 1)})`;
  const legend = html("div", {class: "legend"},
    [0, 0.25, 0.5, 0.75, 1].map((share) => least + share * (most - least)).map((value) =>
      html("span", {}, html("i", {style: shade(value)}), value.toFixed(2))));
  return card(title, note, html("table", {class: "matrix"},
    html("tr", {}, html("th"), names.map((name) => html("th", {}, name))),
    cells.map((row, index) => html("tr", {}, html("th", {}, names[index]), row.map((cell) =>
      html("td", {style: shade(cell.mean), title: withInterval({...cell, y: cell.mean})},
        cell.mean.toFixed(2)))))), legend);
}
