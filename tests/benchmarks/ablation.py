"""Trains a short Connect Four run with one setting changed at a time, and compares the mistakes."""

import argparse
import json
import tempfile
from pathlib import Path

from strength import POSITION_SETS, agon, mistake_rate, require_positions

SHORT_RUN = ("generations=110",)
CHANGES = {
    "none": (),
    "PUCT at the root": ("self_play.gumbel_candidates=0",),
    "AdamW": ("training.optimizer=adamw", "training.learning_rate=0.004"),
    "uniform samples": ("training.surprise_share=0",),
    "rescaled values": ("self_play.gumbel_least_spread=0.02",),
    "fp32": ("training.precision=fp32",),
    "short openings": ("self_play.max_opening_moves=6",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=42)
    seed = parser.parse_args().seed
    require_positions()
    print("change | bare network | at 32 simulations | self-play | training")
    for name, change in CHANGES.items():
        with tempfile.TemporaryDirectory() as folder:
            settings = [f"--set=alphazero.{setting}" for setting in (*SHORT_RUN, *change)]
            agon("train", "connect_four", f"--data-dir={folder}", f"--set=seed={seed}", *settings)
            run = Path(folder) / "connect_four"
            mistakes = [
                ", ".join(f"{mistake_rate(f'{run}:latest', s, n):.1%}" for s in POSITION_SETS[:3])
                for n in (0, 32)
            ]
            took = json.loads((run / "result.json").read_text())["trial_timings"][0]["tasks"]
            seconds = [round(took[f"alphazero.{k}"]["cpu_seconds"]) for k in ("self_play", "train")]
            print(name, *mistakes, *seconds, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
