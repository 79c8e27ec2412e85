"""Samples each daemon's memory and threads over hundreds of generations and model swaps."""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
QUARTERS = 4


def read_status(pid: str) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines if ":\t" in line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=800)
    generations = parser.parse_args().generations
    # By daemon and quarter of the run: MiB that no file backs, and threads.
    samples: dict[str, dict[int, list[tuple[float, int]]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [
            ROOT / "tools/agon",
            "train",
            ROOT / "configs/smoke/connect_four.yaml",
            f"--data-dir={folder}",
            f"--set=alphazero.generations={generations}",
            "--set=alphazero.training.window_growth=0",
        ]
        metrics = Path(folder) / "connect_four/metrics.jsonl"
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as launcher:
            children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children")
            while launcher.poll() is None:
                time.sleep(0.25)
                stage = metrics.read_bytes().count(b"\n") if metrics.exists() else 0
                if not 0 < stage < generations:
                    continue
                for pid in children.read_text().split():
                    status = read_status(pid)
                    if "RssAnon" in status:
                        sample = (int(status["RssAnon"].split()[0]) / 1024, int(status["Threads"]))
                        samples[status["Name"]][QUARTERS * stage // generations].append(sample)
        if launcher.returncode != 0:
            raise SystemExit("the run failed")
    print(f"median MiB and threads in each quarter of {generations} generations")
    for name, quarters in sorted(samples.items()):
        cells = [
            f"{median(m for m, _ in q):5.0f} MiB {median(t for _, t in q):3.0f}"
            for q in quarters.values()
        ]
        print(f"{name:16}", " |".join(cells))


if __name__ == "__main__":
    main()
