"""Samples each daemon's memory and threads over thousands of generations and model swaps."""

import argparse
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
PARTS = 10


def read_status(pid: str) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines if ":\t" in line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=3000)
    generations = parser.parse_args().generations
    # By daemon and tenth of the run: MiB that no file backs, and threads.
    samples: dict[str, dict[int, list[tuple[float, int]]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [
            ROOT / "tools/agon",
            "train",
            ROOT / "configs/smoke/connect_four.yaml",
            f"--data-dir={folder}",
            f"--set=alphazero.generations={generations}",
            "--set=checkpoint_every=10",  # The default.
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
                        samples[status["Name"]][PARTS * stage // generations].append(sample)
        if launcher.returncode != 0:
            raise SystemExit("the run failed")
    print(f"median MiB in each tenth of {generations} generations")
    for name, parts in sorted(samples.items()):
        mebibytes = [median(size for size, _ in part) for part in parts.values()]
        threads = [median(count for _, count in part) for part in parts.values()]
        half = PARTS // 2 - 1
        print(
            f"{name:16}",
            *(f"{size:6.1f}" for size in mebibytes),
            f"second half: {mebibytes[-1] / mebibytes[half] - 1:+.1%},",
            f"{threads[-1] - threads[half]:+.0f} threads",
        )


if __name__ == "__main__":
    main()
