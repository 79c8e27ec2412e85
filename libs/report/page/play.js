// A game against a model. The server keeps it, and answers each call with all that is shown.

const main = document.querySelector("main");
let shown = null;
let previousBoard = "";
// The first cell of a move that takes two.
let selected = null;
let waiting = false;

async function call(command, argument = "") {
  if (waiting) return;
  waiting = true;
  document.getElementById("remark")?.replaceChildren("Agon is thinking.");
  try {
    const response = await fetch(command, {method: "POST", body: argument,
                                           headers: {Authorization: `Bearer ${location.hash.slice(1)}`}});
    if (!response.ok) throw new Error(response.statusText);
    const next = await response.json();
    if (next.board !== shown?.board) previousBoard = shown?.board ?? next.board;
    shown = next;
    selected = null;
    draw();
  } catch {
    main.replaceChildren(html("p", {class: "warning", id: "remark"},
      "Agon did not answer. Open the whole address that it printed, while it is running."));
  }
  waiting = false;
}

function clickCell(name) {
  const spelled = (text) => shown.legal_moves.find((move) => move.toLowerCase() === text.toLowerCase());
  const move = spelled((selected ?? "") + name) ?? spelled(name);
  if (move) return call("move", move);
  selected = shown.legal_moves.some((legal) => legal.toLowerCase().startsWith(name.toLowerCase())) ? name : null;
  draw();
}

function draw() {
  const button = (label, onclick, id) => Object.assign(html("button", id ? {id} : {}, label), {onclick});
  const grid = readGrid(shown.board);
  const names = (grid?.cells ?? []).map((cell) => cell.name.toLowerCase()).filter(Boolean);
  const onBoard = (move) => names.some((name) => move.toLowerCase().startsWith(name));
  const moveButtons = (moves) => moves.map((move) => button(move, () => call("move", move)));
  const seat = html("select", {id: "seat", "aria-label": "Your seat"}, shown.seats.map((name) => html("option", {}, name)));
  seat.value = shown.seat;
  main.replaceChildren(
    html("h1", {}, shown.game),
    html("div", {class: "card playable"},
      html("div", {class: "controls"},
        button("Hint", () => call("hint"), "hint"), button("Undo", () => call("undo"), "undo"),
        button("New game", () => call("new", seat.value), "new"), "in which you move", seat),
      grid ? drawGrid(grid, readGrid(previousBoard), {game: shown.game, onCell: clickCell, selected}) : html("pre", {id: "board"}, shown.board),
      html("div", {class: "controls", id: "moves"}, moveButtons(shown.legal_moves.filter((move) => !onBoard(move)))),
      html("p", {id: "remark", "aria-live": "polite"}, [shown.remark, shown.verdict].filter(Boolean).join(". ") || "Your move."),
      html("details", {}, html("summary", {}, "All legal moves"), html("div", {class: "controls"}, moveButtons(shown.legal_moves))),
      html("p", {class: "note"}, shown.moves.length > 0 ? "Moves so far: " : "", html("span", {id: "history"}, shown.moves.join(" ")))));
}

call("state");
