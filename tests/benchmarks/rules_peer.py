"""Plays seeded random games in OpenSpiel, and compares every position with Agon's."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pyspiel

ROOT = Path(__file__).resolve().parents[2]
PLAYOUTS = 300

# From OpenSpiel's name for a move to Agon's. Its first Breakthrough player starts on rank 8.
NOTATIONS: dict[str, Callable[[str], str]] = {
    "connect_four": lambda name: str(int(name[1:]) + 1),
    "othello": lambda name: name,
    "breakthrough": lambda name: name.translate(str.maketrans("12345678", "87654321", "*")),
}


def positions(game: str) -> Iterator[tuple[str, dict[str, object]]]:
    """Each position's moves, and what OpenSpiel says of it."""
    rng = random.Random(1)
    for _ in range(PLAYOUTS):
        state = pyspiel.load_game(game).new_initial_state()
        moves: list[str] = []
        while True:
            legal = {NOTATIONS[game](state.action_to_string(a)): a for a in state.legal_actions()}
            over = state.is_terminal()
            facts = {
                "legal_moves": sorted(legal),
                "terminal": over,
                "mover": None if over else state.current_player(),
                "returns": state.returns(),
            }
            yield " ".join(moves), facts
            if over:
                break
            moves.append(rng.choice(sorted(legal)))
            state.apply_action(legal[moves[-1]])


def main() -> None:
    for game in NOTATIONS:
        expected = list(positions(game))
        lines = "".join(f"{moves}\n" for moves, _ in expected)
        command = ["tools/agon", "rules", game, "replay"]
        answers = subprocess.check_output(command, cwd=ROOT, input=lines, text=True).splitlines()
        for (moves, theirs), answer in zip(expected, answers, strict=True):
            ours = json.loads(answer)
            ours["legal_moves"].sort()
            if any(ours[key] != value for key, value in theirs.items()):
                raise SystemExit(f"{game} after [{moves}]: Agon has {ours}, OpenSpiel {theirs}")
        print(f"{game}: {len(expected)} positions agree with OpenSpiel {pyspiel.__version__}")


if __name__ == "__main__":
    main()
