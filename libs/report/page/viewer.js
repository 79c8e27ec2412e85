// Steps through recorded games and episodes.

// Colours the pieces, and marks the words that differ from the board before.
function drawBoard(board, previous, pieces) {
  const words = (text) => text.split(/(\s+)/);
  const before = words(previous);
  return words(board).map((word, index) => {
    const span = html("span", {}, word);
    if (Object.hasOwn(pieces, word)) span.style.cssText = `color: ${colour(pieces[word])}; font-weight: bold`;
    if (word.trim() && word !== before[index]) span.className = "changed";
    return span;
  });
}

function viewer(runs) {
  const games = runs.flatMap((run) => run.games.map((game) => ({...game, run})));
  if (games.length === 0) return html("p", {class: "note"}, "No game has been recorded yet.");
  const choice = html("select", {id: "game", "aria-label": "Game"}, games.map((game) => html("option", {},
    joined(runs.length > 1 && game.run.id, `game ${game.id}`, `generation ${game.generation}`,
           `${game.outcome} (${game.end_reason})`))));
  const slider = html("input", {type: "range", min: 0, value: 0, "aria-label": "Move"});
  const drawing = html("div", {id: "drawing"});
  const board = html("pre", {id: "board"});
  const caption = html("div", {id: "caption", "aria-live": "polite"});
  let timer = null;

  function show(step) {
    const {run, boards, moves, scores} = games[choice.selectedIndex];
    const last = Math.max(0, boards.length - 1);
    step = Math.max(0, Math.min(step, last));
    slider.max = last;
    slider.value = step;
    board.replaceChildren(...drawBoard(boards[step] ?? "", boards[Math.max(0, step - 1)] ?? "",
                                       METHODS[run.method].pieces));
    const grid = readGrid(boards[step] ?? "");
    drawing.replaceChildren(...grid ? [drawGrid(grid, readGrid(boards[Math.max(0, step - 1)]))] : []);
    board.hidden = grid !== null;
    caption.textContent = step === 0 ? `The start of ${moves.length} moves.` :
      `Move ${step} of ${moves.length}: ${moves[step - 1]}. Scores: ${scores[step - 1].map(figure).join(", ")}.`;
    if (step === last && last < moves.length) caption.append(" For the rest, use agon games --boards.");
    if (step === last && timer) toggle();
  }

  function toggle() {
    if (!timer && slider.value === slider.max) show(0);
    timer = timer ? clearInterval(timer) : setInterval(() => show(slider.valueAsNumber + 1), 300);
    play.textContent = timer ? "Pause" : "Play";
  }

  const button = (label, onclick) => Object.assign(html("button", {id: label.toLowerCase()}, label), {onclick});
  const play = button("Play", toggle);
  choice.onchange = () => show(0);
  slider.oninput = () => show(slider.valueAsNumber);
  show(0);
  return html("div", {class: "card"},
    html("div", {class: "controls"}, choice,
      button("Start", () => show(0)), button("Back", () => show(slider.valueAsNumber - 1)), play,
      button("Next", () => show(slider.valueAsNumber + 1)), button("End", () => show(Infinity)), slider),
    drawing, board, caption);
}
