"""Trains the presets, and measures the players through the agon command."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
AGON = ROOT / "tools/agon"
POSITIONS = Path(os.environ.get("AGON_REFERENCE_DATA", "")) / "connect4"
POSITION_SETS = ("L1_R3", "L1_R2", "L2_R2", "L1_R1", "L2_R1", "L3_R1")
RANK = {"W": 2, "D": 1, "L": 0, "-": -1}
# By preset. Both are Debian's packages.
OUTSIDE_OPPONENTS = {
    "go_9x9": "gtp:/usr/games/gnugo --mode gtp --level 10 --chinese-rules --capture-all-dead "
    "--positional-superko --seed 1",
    "othello_long": "gtp:/usr/games/gtp-rhino -b 0 -l 3",
}


def agon(*words: str | Path, lines: Sequence[str] = ()) -> list[str]:
    """Runs agon with `lines` as its input, and returns the lines of its output."""
    text = "".join(line + "\n" for line in lines)
    done = subprocess.run([AGON, *words], input=text, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def choose_moves(model: str, positions: Sequence[str], simulations: int) -> list[str]:
    answers = agon("analyze", model, "--json", f"--simulations={simulations}", lines=positions)
    return [json.loads(answer)["move"] for answer in answers]


def train(preset: str, folder: Path, overrides: Sequence[str]) -> str:
    start = time.monotonic()
    config = ROOT / "configs" / f"{preset}.yaml"
    print(
        *agon("train", config, "--data-dir", folder, *(f"--set={o}" for o in overrides)), sep="\n"
    )
    print(f"training took {time.monotonic() - start:.0f} s")
    return str(folder / preset)


def require_positions() -> None:
    if not POSITIONS.is_dir():
        raise SystemExit("set AGON_REFERENCE_DATA; see docs/benchmarks.md")


def mistake_rate(model: str, position_set: str, simulations: int) -> float:
    """A mistake is a move whose solved outcome is worse than the best move's."""
    text = (POSITIONS / f"{position_set}.tsv").read_text()
    rows = [line.split("\t") for line in text.splitlines()]
    ranks = [[RANK[outcome] for outcome in row[1].split()] for row in rows]
    moves = choose_moves(model, [row[0] for row in rows], simulations)
    return sum(r[int(m) - 1] < max(r) for r, m in zip(ranks, moves, strict=True)) / len(rows)


def report_connect_four(model: str) -> None:
    def describe(name: str) -> str:
        rates = (f"{mistake_rate(model, name, n):5.1%} at {n} simulations" for n in (600, 0))
        return f"{name} mistakes: {', '.join(rates)}"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        print(*pool.map(describe, POSITION_SETS), sep="\n")


def report_tic_tac_toe(model: str, simulations: int) -> None:
    """Plays the model, in both seats, against every sequence of replies."""
    returns: list[int] = []
    for seat in (0, 1):
        games = [""]
        while games:
            states = [json.loads(s) for s in agon("rules", "tic_tac_toe", "replay", lines=games)]
            returns += [state["returns"][seat] for state in states if state["terminal"]]
            live = [(g, s) for g, s in zip(games, states, strict=True) if not s["terminal"]]
            if live and live[0][1]["mover"] == seat:
                moves = choose_moves(model, [game for game, _ in live], simulations)
                games = [f"{game} {move}" for (game, _), move in zip(live, moves, strict=True)]
            else:
                games = [f"{game} {move}" for game, state in live for move in state["legal_moves"]]
    print(f"at {simulations} simulations: {returns.count(-1)} losses in {len(returns)} games")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", help="the name of a board game's file in configs/")
    parser.add_argument("--model", help="measure this model instead of training one")
    parser.add_argument("--set", action="append", default=[], help="KEY=VALUE, such as seed=43")
    args = parser.parse_args()
    if args.preset.startswith("connect_four"):
        require_positions()
    with tempfile.TemporaryDirectory() as folder:
        model = args.model or train(args.preset, Path(folder), args.set)
        if args.preset.startswith("connect_four"):
            report_connect_four(model)
        elif args.preset == "tic_tac_toe":
            for simulations in (600, 32, 0):
                report_tic_tac_toe(model, simulations)
        elif opponent := OUTSIDE_OPPONENTS.get(args.preset):
            print(*agon("match", model, opponent, "--games=100", "--simulations=1600"), sep="\n")
        else:
            print(
                *agon("match", model, "rollouts:2000", "--games=200", "--simulations=200"), sep="\n"
            )


if __name__ == "__main__":
    main()
