"""Times Leduc poker to a NashConv of 1e-3 on one core: Agon, OpenSpiel's CFR+ and LiteEFG's."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import LiteEFG
import pyspiel
from LiteEFG.baselines import CFRplus

AGON = Path(__file__).resolve().parents[2] / "build/release/bin/agon"
TARGET = 1e-3
# The peers are not charged for their measurements, nor for loading the game. Agon is, for both.
ITERATIONS_PER_MEASUREMENT = 10


def agon_seconds(target: float) -> float:
    command = [str(AGON), "solve", "leduc_poker", f"--target={target}", "--json"]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(9)]
    if not all(run["converged"] for run in runs):
        raise SystemExit("Agon did not reach the target")
    return float(statistics.median(run["seconds"] for run in runs))


def seconds_to_target(iterate: Callable[[], None], nashconv: Callable[[], float]) -> float:
    seconds = 0.0
    while True:
        start = time.perf_counter()
        for _ in range(ITERATIONS_PER_MEASUREMENT):
            iterate()
        seconds += time.perf_counter() - start
        if nashconv() <= TARGET:
            return seconds


def open_spiel_seconds() -> float:
    game = pyspiel.load_game("leduc_poker")
    solver = pyspiel.CFRPlusSolver(game)
    return seconds_to_target(
        solver.evaluate_and_update_policy, lambda: pyspiel.nash_conv(game, solver.average_policy())
    )


def lite_efg_seconds() -> float:
    world = LiteEFG.OpenSpielEnv(pyspiel.load_game("leduc_poker"), traverse_type="Enumerate")
    graph = CFRplus.graph()
    world.set_graph(graph)

    def iterate() -> None:
        graph.update_graph(world)
        world.update_strategy(graph.current_strategy())

    return seconds_to_target(
        iterate, lambda: sum(world.exploitability(graph.current_strategy(), "linear-avg-iterate"))
    )


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    ours = agon_seconds(TARGET)
    print(f"Agon: {ours:.4f} s, and {agon_seconds(1e-6):.3f} s to 1e-6", flush=True)
    for name, measure in [("OpenSpiel", open_spiel_seconds), ("LiteEFG", lite_efg_seconds)]:
        theirs = measure()
        print(f"{name}: {theirs:.2f} s, or {theirs / ours:.0f} times as long", flush=True)


if __name__ == "__main__":
    main()
