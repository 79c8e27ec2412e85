"""Gives a Pig model's exact score against the optimal policy, which value iteration finds.

The move limit is left out: no game against the optimal policy comes near it.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIDES = 6
TOLERANCE = 1e-10

# The mover's score, the opponent's, and the turn's total.
Position = tuple[int, int, int]
WinChances = dict[Position, float]
# From a position, and the chances of winning by rolling and by stopping, to whether to roll.
Policy = Callable[[Position, float, float], bool]


class Side:
    """One player's policy, and its chance of winning whenever it is to move."""

    def __init__(self, policy: Policy, target: int) -> None:
        self.policy = policy
        self.target = target
        self.chances: WinChances = {}
        self.rolls: dict[Position, bool] = {}

    def update_turn(self, own: int, other: int, opponent: "Side") -> float:
        """One sweep over a turn's totals. Returns the change at its start."""
        before = self.chances.get((own, other, 0), 0.5)
        after_a_one = 1 - opponent.chances.get((other, own, 0), 0.5)
        later = [1.0] * (self.target - own + SIDES)
        for total in reversed(range(self.target - own)):
            position = (own, other, total)
            rolling = (after_a_one + sum(later[total + 2 : total + SIDES + 1])) / SIDES
            stopping = 1 - opponent.chances.get((other, own + total, 0), 0.5)
            self.rolls[position] = self.policy(position, rolling, stopping)
            later[total] = self.chances[position] = rolling if self.rolls[position] else stopping
        return abs(later[0] - before)


def play(first: Policy, second: Policy, target: int) -> tuple[Side, Side]:
    """Scores never fall, so each pair of them depends only on itself and on higher ones."""
    one, two = Side(first, target), Side(second, target)
    for a in reversed(range(target)):
        for b in reversed(range(target)):
            while one.update_turn(a, b, two) + two.update_turn(b, a, one) > TOLERANCE:
                pass
    return one, two


def optimal(_: Position, rolling: float, stopping: float) -> bool:
    return rolling >= stopping


def score(policy: Policy, optimal_rolls: dict[Position, bool], target: int) -> float:
    """The mean over both seats."""
    own, other = play(policy, lambda position, *_: optimal_rolls[position], target)
    return (own.chances[0, 0, 0] + 1 - other.chances[0, 0, 0]) / 2


def rolls_making(points: int) -> str:
    faces = []
    while points > 0:
        faces.append(5 if points == SIDES + 1 else min(points, SIDES))
        points -= faces[-1]
    return "".join(f"roll {face} " for face in faces)


def model_policy(model: str, simulations: int, positions: list[Position]) -> Policy:
    reachable = [position for position in positions if 1 not in position]
    lines = "".join(
        f"{rolls_making(own)}stop {rolls_making(other)}stop {rolls_making(total)}\n"
        for own, other, total in reachable
    )
    command = [str(ROOT / "tools/agon"), "analyze", model, f"--simulations={simulations}", "--json"]
    answers = subprocess.check_output(command, input=lines, text=True).splitlines()
    moves = {at: json.loads(answer)["move"] for at, answer in zip(reachable, answers, strict=True)}
    return lambda position, *_: moves.get(position, "roll") == "roll"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", metavar="MODEL")
    parser.add_argument("--target", type=int, default=50, help="that of the models' game")
    parser.add_argument("--simulations", type=int, nargs="+", default=[0, 32])
    args = parser.parse_args()
    best = play(optimal, optimal, args.target)[0]
    print(f"under optimal play the first player wins {best.chances[0, 0, 0]:.2%}")
    print(f"stopping at 20 scores {score(lambda at, *_: at[2] < 20, best.rolls, args.target):.2%}")
    for model in args.models:
        for simulations in args.simulations:
            policy = model_policy(model, simulations, list(best.rolls))
            result = score(policy, best.rolls, args.target)
            print(f"{model} at {simulations} simulations scores {result:.2%}", flush=True)


if __name__ == "__main__":
    main()
