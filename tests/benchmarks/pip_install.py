"""Times installing the wheel beside this Python's PyTorch, and compares it with the checkout."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2] / "build/release/bin/agon"
ROUNDS = 7
# The start of the Connect Four preset.
SHORT_RUN = [
    "--set=device=cpu",
    "--set=alphazero.generations=2",
    "--set=alphazero.self_play.games=300",
    "--set=alphazero.evaluation.opponent_games=0",
    "--set=alphazero.evaluation.games=16",
]


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True, capture_output=True)


def install(wheel: Path, folder: Path) -> Path:
    start = time.monotonic()
    run(sys.executable, "-m", "venv", "--system-site-packages", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--no-index", wheel)
    installed = time.monotonic()
    agon = folder / "venv/bin/agon"
    run(agon, "--data-dir", folder, "train", "tic_tac_toe", "--set=device=cpu")
    print(f"the wheel has {wheel.stat().st_size / 2**20:.1f} MiB")
    print(f"making a virtual environment and installing it took {installed - start:.0f} s")
    print(f"training tic_tac_toe took {time.monotonic() - installed:.0f} s")
    return agon


def measure(agon: Path) -> dict[str, float]:
    """Rates by the CPU time of the tasks of a real run."""
    with tempfile.TemporaryDirectory() as folder:
        run(agon, "--data-dir", folder, "train", "connect_four", *SHORT_RUN)
        lines = (Path(folder) / "connect_four/metrics.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]

    def rate(section: str, count: str, kind: str) -> float:
        stages = [row for row in rows if section in row]
        seconds: float = sum(row["timings"][kind]["cpu_seconds"] for row in stages)
        done: int = sum(row[section][count] for row in stages)
        return done / seconds

    return {
        "self-play moves": rate("self_play", "positions", "alphazero.self_play"),
        "training steps": rate("training", "steps", "alphazero.train"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    args = parser.parse_args()
    rates: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        programs = {"wheel": install(args.wheel, Path(folder)), "checkout": CHECKOUT}
        for round_number in range(ROUNDS):
            # They take turns to go first.
            for name in sorted(programs, reverse=round_number % 2 == 0):
                for work, rate in measure(programs[name]).items():
                    rates[work][name].append(rate)
    for work, rounds in rates.items():
        wheel, checkout = (statistics.median(rounds[name]) for name in programs)
        print(
            f"{work} a CPU second: the wheel's median is {wheel / checkout:.0%} of the checkout's"
        )
        for name, values in rounds.items():
            print(f"  {name:9}", *(f"{value:.1f}" for value in sorted(values)))


if __name__ == "__main__":
    main()
