"""Plays seeded random games in OpenSpiel, and compares every position with Agon's."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyspiel

ROOT = Path(__file__).resolve().parents[2]
PLAYOUTS = 300


class Peer(NamedTuple):
    """OpenSpiel's name for a game, and how its names for moves become Agon's."""

    game: str
    notation: Callable[[str], str] = str


def pig_move(name: str) -> str:
    return name.removeprefix("Roll ")


PEERS = {
    "connect_four": Peer("connect_four", lambda name: str(int(name[1:]) + 1)),
    "othello": Peer("othello"),
    # OpenSpiel's first player starts on rank 8.
    "breakthrough": Peer(
        "breakthrough", lambda name: name.translate(str.maketrans("12345678", "87654321", "*"))
    ),
    "hex(size=11)": Peer("hex(board_size=11)"),
    "hex(size=4)": Peer("hex(board_size=4)"),
    "pig(target=50)": Peer("pig(winscore=50)", pig_move),
    "pig(target=6,sides=3,moves=8)": Peer("pig(winscore=6,diceoutcomes=3,horizon=8)", pig_move),
}


def positions(peer: Peer) -> Iterator[tuple[str, dict[str, object]]]:
    """Each position's moves, and what OpenSpiel says of it."""
    rng = random.Random(1)
    for _ in range(PLAYOUTS):
        state = pyspiel.load_game(peer.game).new_initial_state()
        moves: list[str] = []
        while True:
            legal = {peer.notation(state.action_to_string(a)): a for a in state.legal_actions()}
            over = state.is_terminal()
            facts = {
                "legal_moves": sorted(legal),
                "terminal": over,
                "mover": None if over else state.current_player(),
                "returns": state.returns(),
            }
            if not over and state.is_chance_node():
                facts["mover"] = "chance"
                facts["probabilities"] = [share for _, share in state.chance_outcomes()]
            yield " ".join(moves), facts
            if over:
                break
            moves.append(rng.choice(sorted(legal)))
            state.apply_action(legal[moves[-1]])


def main() -> None:
    for game, peer in PEERS.items():
        expected = list(positions(peer))
        lines = "".join(f"{moves}\n" for moves, _ in expected)
        command = ["tools/agon", "rules", game, "replay"]
        answers = subprocess.check_output(command, cwd=ROOT, input=lines, text=True).splitlines()
        for (moves, theirs), answer in zip(expected, answers, strict=True):
            ours = json.loads(answer)
            ours["legal_moves"].sort()
            if any(ours.get(key) != value for key, value in theirs.items()):
                raise SystemExit(f"{game} after [{moves}]: Agon has {ours}, OpenSpiel {theirs}")
        print(f"{game}: {len(expected)} positions agree with OpenSpiel {pyspiel.__version__}")


if __name__ == "__main__":
    main()
