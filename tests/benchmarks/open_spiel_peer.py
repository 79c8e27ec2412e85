"""Checks the NashConv of uniform tic-tac-toe against OpenSpiel's."""

import json
import subprocess
from pathlib import Path

import pyspiel

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    game = pyspiel.load_game("tic_tac_toe")
    theirs = pyspiel.nash_conv(game, pyspiel.UniformRandomPolicy(game))
    command = ["tools/agon", "nashconv", "configs/tic_tac_toe.yaml", "--policy=uniform", "--json"]
    ours = json.loads(subprocess.check_output(command, cwd=ROOT))["nashconv"]
    print(f"Agon {ours!r}, OpenSpiel {pyspiel.__version__} {theirs!r}")
    if abs(ours - theirs) > 1e-9:
        raise SystemExit("they differ")


if __name__ == "__main__":
    main()
