"""Compares this build's speed with another's, in rounds that take turns between the two."""

import argparse
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import median

OWN = Path(__file__).resolve().parents[2] / "build/release/bin/agon-benchmarks"
INFERENCE_ROWS = {
    "fp32 inference": r"oneDNN fp32, batch 64 +(\d+)",
    "int8 inference": r"int8, batch 64 +(\d+)",
    "self-play": r"a whole self-play task +(\d+)",
    "training steps": r"training steps[ a-z]*(?:32)? +(\d+)",
}
# Only the first line, which is for the widest vectors.
COEVOLUTION_ROWS = {
    "coevolution, learning": r"learning (\d+)",
    "coevolution, frozen prey": r"frozen (\d+)",
    "coevolution, frozen predators": r"blocks and (\d+)",
}


def measure(program: Path) -> dict[str, float]:
    def run(*words: str) -> str:
        return subprocess.check_output([program, *words], text=True)

    def read(text: str, rows: dict[str, str]) -> dict[str, float]:
        return {name: float(re.findall(pattern, text)[0]) for name, pattern in rows.items()}

    rates = read(run("inference", "--blocks=3", "--channels=32"), INFERENCE_ROWS)
    for game in ("stag_hunt", "classic_2"):
        rates[f"IPPO, {game}"] = json.loads(run("ippo", f"--game={game}"))["rate"]
    return rates | read(run("coevolution"), COEVOLUTION_ROWS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="another checkout's agon-benchmarks")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    ratios: dict[str, list[float]] = defaultdict(list)
    own_rates: dict[str, list[float]] = defaultdict(list)
    for _ in range(args.rounds):
        other, own = measure(args.other), measure(OWN)
        for name, rate in own.items():
            own_rates[name].append(rate)
            ratios[name].append(rate / other[name])
    print("this build's median rate, and its ratio to the other's: median, least and most")
    for name, found in ratios.items():
        spread = f"{median(found):5.2f} ({min(found):.2f} to {max(found):.2f})"
        print(f"{name:32}{median(own_rates[name]):9.0f} {spread}")


if __name__ == "__main__":
    main()
