"""Compares the evaluations that sep-CMA-ES needs with those of the cmaes package's SepCMA."""

import subprocess
from pathlib import Path
from statistics import median

import numpy as np
from cmaes import SepCMA, __version__

BENCHMARKS = Path(__file__).resolve().parents[2] / "build/release/bin/agon-benchmarks"
SEEDS = 11
MOST = 1_000_000


def peer_evaluations(dimensions: int, condition: int, seed: int) -> int:
    """The same problem, start, population and target as tests/support/quadratics.h."""
    weights = float(condition) ** np.linspace(0, 1, dimensions)
    search = SepCMA(mean=np.full(dimensions, 3.0), sigma=2.0, seed=seed)
    evaluations = 0
    while evaluations < MOST:
        samples = [search.ask() for _ in range(search.population_size)]
        costs = [float(weights @ (sample * sample)) for sample in samples]
        evaluations += len(samples)
        if min(costs) < 1e-8:
            break
        search.tell(list(zip(samples, costs, strict=True)))
    return evaluations


def own_evaluations(dimensions: int, condition: int, seed: int) -> int:
    flags = [f"--dimensions={dimensions}", f"--condition={condition}", f"--seed={seed}"]
    return int(subprocess.check_output([BENCHMARKS, "cma", *flags]))


def main() -> None:
    print(f"evaluations to reach 1e-8, median of {SEEDS} seeds; cmaes {__version__}")
    for name, condition in (("sphere", 1), ("ellipsoid", 1_000_000)):
        for dimensions in (10, 40, 160):
            ours = median(own_evaluations(dimensions, condition, seed) for seed in range(SEEDS))
            peer = median(peer_evaluations(dimensions, condition, seed) for seed in range(SEEDS))
            print(f"{name} {dimensions}: Agon {ours}, peer {peer}, {ours / peer:.2f} times")


if __name__ == "__main__":
    main()
