"""Compares training, self-play and analysis with another build's, on the same work and in turns."""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import median

AGON = Path(__file__).resolve().parents[2] / "build/release/bin/agon"
BATCH_SIZE = 256
SIMULATIONS = 200_000
# Every key that a build may derive is given.
CONFIG = {
    "learner_threads": 1,
    "alphazero": {
        "game": "connect_four",
        "generations": 3,
        "search": {"simulations": 48},
        "self_play": {"games": 600, "games_per_task": 300, "gumbel_candidates": 7},
        "training": {
            "optimizer": "muon",
            "learning_rate": 0.012,
            "batch_size": BATCH_SIZE,
            "samples_per_position": 3,
        },
        "evaluation": {"games": 16, "opponent_games": 0},
    },
}


def train(program: Path, folder: Path) -> dict[str, float]:
    folder.mkdir()
    config = folder / "run.json"
    config.write_text(json.dumps(CONFIG))
    subprocess.run(
        [program, "train", config, "--data-dir", folder], check=True, capture_output=True
    )
    rows = [json.loads(line) for line in (folder / "run/metrics.jsonl").read_text().splitlines()]
    tasks = json.loads((folder / "run/result.json").read_text())["trial_timings"][0]["tasks"]
    samples = BATCH_SIZE * sum(row["training"]["steps"] for row in rows if "training" in row)
    evaluations = sum(row["self_play"]["evaluations"] for row in rows if "self_play" in row)
    return {
        "samples trained": samples / tasks["alphazero.train"]["cpu_seconds"],
        "evaluations in self-play": evaluations / tasks["alphazero.self_play"]["cpu_seconds"],
    }


def analyze(program: Path, run: Path) -> float:
    """Simulations a CPU second from the empty board, with the program's start."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command: list[str | Path] = [program, "analyze", run, f"--simulations={SIMULATIONS}"]
    subprocess.run(command, input=b"\n", check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return SIMULATIONS / (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="an older build's agon")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    rounds = []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            other = train(args.other, folder / "other")
            own = train(AGON, folder / "own")
            other["simulations in analyze"] = analyze(args.other, folder / "other/run")
            own["simulations in analyze"] = analyze(AGON, folder / "other/run")
            rounds.append((own, other))
    print("a CPU second: this build's median, and its ratio to the other's: median, least and most")
    for key in rounds[0][0]:
        ratios = [own[key] / other[key] for own, other in rounds]
        rate = median(own[key] for own, _ in rounds)
        print(f"{key:28}{rate:9.0f} {median(ratios):5.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
