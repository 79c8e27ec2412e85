// Draws a game's own picture in text as a board, if it is a grid of the marks . X O V, with or without labels.

const CELL = 40;
const STONES = {X: "#20242b", O: "#fafafa", V: "#d4455b"};

// Gives {cells, columns, slanted}, or null. A cell has its `mark`, its place and, if it has labels, its `name`.
function readGrid(picture) {
  const isMark = (word) => /^[.XOV]$/.test(word);
  const lines = picture.split("\n").filter((line) => line.trim()).map((line) => ({line, words: line.trim().split(/\s+/)}));
  const rows = lines.filter(({words}) => words.length > 1 && words.slice(1).every(isMark));
  const marks = rows.map(({words}) => words.filter(isMark));
  const others = lines.filter((line) => !rows.includes(line));
  const width = marks[0]?.length;
  if (rows.length < 2 || marks.some((row) => row.length !== width)) return null;
  if (others.length > 1 || others.some(({words}) => words.length !== width)) return null;
  const columns = others[0]?.words ?? [];
  const indent = ({line}) => line.search(/[.XOV]/);
  const labels = rows.map(({words}) => isMark(words[0]) ? "" : words[0]);
  const slanted = indent(rows.at(-1)) - indent(rows[0]) === rows.length - 1;
  const cells = marks.flatMap((row, y) => row.map((mark, x) => ({
    mark, name: (columns[x] ?? "") + labels[y],
    x: CELL * (x + 1.2 + (slanted ? y / 2 : 0)), y: CELL * (1.2 + y * (slanted ? 0.866 : 1)),
  })));
  return {cells, columns, labels, width, slanted};
}

function cellOutline({x, y}, slanted) {
  const [corners, radius, turn] = slanted ? [6, CELL * 0.577, 1 / 12] : [4, CELL * 0.707, 1 / 8];
  return Array.from({length: corners}, (_, i) => {
    const angle = 2 * Math.PI * (i / corners + turn);
    return `${x + radius * Math.cos(angle)},${y + radius * Math.sin(angle)}`;
  }).join(" ");
}

// Hex's four sides, in the colours of the players who must join them. The cells cover their inner halves.
function drawSides({cells, width}) {
  const [topLeft, topRight, bottomLeft, bottomRight] = [0, width - 1, -width, -1].map((index) => cells.at(index));
  const centre = {x: (topLeft.x + bottomRight.x) / 2, y: (topLeft.y + bottomRight.y) / 2};
  const stretch = 1 + 1.5 / (width - 1);
  const outside = ({x, y}) => `${centre.x + stretch * (x - centre.x)},${centre.y + stretch * (y - centre.y)}`;
  return [[topLeft, topRight, "X"], [bottomLeft, bottomRight, "X"], [topLeft, bottomLeft, "O"], [topRight, bottomRight, "O"]]
    .map(([from, to, mark]) => svg("polygon", {class: "side", fill: STONES[mark], stroke: "#8a6d3b",
                                               points: `${centre.x},${centre.y} ${outside(from)} ${outside(to)}`}));
}

// Marks the stones that `previous` lacks. `onCell`, if given, gets the name of a cell that is clicked.
function drawGrid(grid, previous, {game = "", onCell, selected} = {}) {
  const {cells, columns, labels, width, slanted} = grid;
  const label = (text, x, y) => svg("text", {x, y, "text-anchor": "middle", "dominant-baseline": "middle"}, text);
  const drawn = cells.map((cell, index) => {
    const isNew = previous && cell.mark !== "." && previous.cells[index]?.mark !== cell.mark;
    const group = svg("g", {class: "cell", "data-name": cell.name, "data-mark": cell.mark},
      svg("polygon", {points: cellOutline(cell, slanted), fill: cell.name === selected ? "#f0c419" : "#dcb878", stroke: "#8a6d3b"}),
      cell.mark === "." ? null : svg("circle", {cx: cell.x, cy: cell.y, r: CELL * 0.42, fill: STONES[cell.mark], stroke: "#20242b"}),
      isNew ? svg("circle", {cx: cell.x, cy: cell.y, r: CELL * 0.1, fill: "#e0662b", class: "changed"}) : null);
    if (onCell) group.onclick = () => onCell(cell.name);
    return group;
  });
  const {x, y} = cells.at(-1);
  const hasSides = slanted && /^hex\b/.test(game);
  const [right, gap] = hasSides ? [x + CELL * 1.2, 1.05] : [x + CELL, 0.85];
  return svg("svg", {viewBox: `0 0 ${right} ${y + CELL}`, class: "grid", width: right, role: "img", "aria-label": "The board"},
    hasSides ? drawSides(grid) : null,
    drawn,
    columns.map((text, i) => label(text, cells[i].x, CELL * (1.2 - gap))),
    labels.map((text, i) => label(text, cells[i * width].x - CELL * gap, cells[i * width].y)));
}
