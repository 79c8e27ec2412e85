"""Measures the Python package: its speed, and what it learns in other libraries' games."""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from mpe2.simple_spread import simple_spread
from open_spiel.python.algorithms import exploitability
from open_spiel.python.policy import Policy

import agon


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def favour_high_actions(state: Any) -> dict[int, float]:  # noqa: ANN401
    legal = state.legal_actions()
    total = sum(legal) + len(legal)
    return {action: (action + 1) / total for action in legal}


class OpenSpielPolicy(Policy):  # type: ignore[misc]
    def action_probabilities(self, state: object, player_id: object = None) -> dict[int, float]:
        return favour_high_actions(state)


def measure_nashconv(_: int) -> None:
    theirs = pyspiel.load_game("leduc_poker")
    policy = OpenSpielPolicy(theirs, [0, 1])
    peer = median_seconds(lambda: exploitability.nash_conv(theirs, policy), 5)
    print(f"OpenSpiel: {exploitability.nash_conv(theirs, policy):.9f} in {peer * 1e3:.0f} ms")
    for game in (agon.load_game("leduc_poker"), agon.from_openspiel(theirs)):

        def measure(game: agon.Game = game) -> float:
            return agon.nashconv(game, favour_high_actions).nashconv

        first = median_seconds(measure, 1)
        later = median_seconds(measure, 51)
        print(
            f"{game.name}: {measure():.9f} in {first * 1e3:.0f} ms at first, "
            f"then {later * 1e3:.2f} ms, {peer / later:.0f} times as fast"
        )
    importing = median_seconds(lambda: subprocess.run([sys.executable, "-c", "import agon"]), 5)
    print(f"starting Python and importing agon takes {importing:.2f} s")


class ConnectFourState(agon.State):
    """Bitboards, with a column in every 7 bits."""

    BITS = np.array([[7 * column + row for column in range(7)] for row in range(6)], np.uint64)

    def __init__(self, own: int = 0, other: int = 0, moves: int = 0, lost: bool = False) -> None:
        self.own, self.other, self.moves, self.lost = own, other, moves, lost

    def clone(self) -> "ConnectFourState":
        return ConnectFourState(self.own, self.other, self.moves, self.lost)

    def current_player(self) -> int:
        return agon.TERMINAL if self.lost or self.moves == 42 else self.moves % 2

    def legal_actions(self) -> list[int]:
        return [
            column for column in range(7) if not (self.own | self.other) >> (7 * column + 5) & 1
        ]

    def apply(self, action: int) -> None:
        filled = self.own | self.other
        stones = self.own | ((filled + (1 << 7 * action)) & ~filled)
        pairs = ((stones & stones >> step, 2 * step) for step in (1, 6, 7, 8))
        self.lost = any(pair & pair >> gap for pair, gap in pairs)
        self.own, self.other, self.moves = self.other, stones, self.moves + 1

    def returns(self) -> list[int]:
        first = 0 if not self.lost else 1 if self.moves % 2 else -1
        return [first, -first]

    def encode(self) -> Any:  # noqa: ANN401
        return np.array([self.own, self.other], np.uint64) >> self.BITS[..., None] & np.uint64(1)


class ConnectFour(agon.Game):
    num_actions = 7
    max_moves = 42
    shape = (6, 7, 2)

    def new_initial_state(self) -> ConnectFourState:
        return ConnectFourState()


def measure_cost(seed: int) -> None:
    """Trains Connect Four with one network and one budget, on each kind of rules."""
    settings = {
        "generations": 6,
        "network": {"blocks": 3, "channels": 32, "hidden_units": 64},
        "search": {"initial_simulations": 32, "simulations": 32},
        "self_play": {"initial_games": 200, "games": 200},
        "evaluation": {"every": 6, "games": 20, "opponent_games": 0},
    }
    baseline = 0.0
    for game in (
        agon.load_game("connect_four"),
        agon.from_openspiel("connect_four"),
        ConnectFour(),
    ):
        start = time.monotonic()
        run = agon.train({"alphazero": settings | {"game": game}}, seed=seed, progress=False)
        seconds = time.monotonic() - start
        moves = sum(len(row["moves"]) for row in run.games())
        baseline = baseline or seconds / moves
        print(
            f"{game.name}: {moves} moves in {seconds:.1f} s, "
            f"{seconds / moves / baseline:.1f} times C++'s time"
        )


def kill_a_worker(after_seconds: float) -> None:
    """It is a child of the main thread, which is training."""
    time.sleep(after_seconds)
    for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        if "self-play-worker" in Path(f"/proc/{child}/cmdline").read_text():
            os.kill(int(child), signal.SIGKILL)
            print("killed a worker", flush=True)


def train_and_time(game: agon.Game | agon.World, seed: int, settings: dict[str, Any]) -> agon.Run:
    start = time.monotonic()
    run = agon.train(game, seed=seed, set=settings)
    print(f"training took {time.monotonic() - start:.0f} s", flush=True)
    return run


def measure_clobber(seed: int) -> None:
    game = pyspiel.load_game("clobber")
    threading.Thread(target=kill_a_worker, args=[20], daemon=True).start()
    player = train_and_time(
        agon.from_openspiel(game), seed, {"alphazero.generations": 150}
    ).player()
    for simulations in (1000, 100, 0):
        wins = 0
        for number in range(100):
            evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=number)
            bot = pyspiel.MCTSBot(game, evaluator, 2, 1000, 1000, True, number, False)
            state, seat = game.new_initial_state(), number % 2
            while not state.is_terminal():
                ours = state.current_player() == seat
                state.apply_action(
                    player.think(state, simulations=simulations).move if ours else bot.step(state)
                )
            wins += state.returns()[seat] > 0
        print(f"at {simulations} simulations: {wins} wins in 100 games", flush=True)


def measure_spread(seed: int) -> None:
    world = agon.from_pettingzoo(simple_spread.parallel_env)
    player = train_and_time(world, seed, {"temporal.total_timesteps": 1_000_000}).player()
    env = simple_spread.parallel_env()
    rng = np.random.default_rng(0)

    def uniform(observations: dict[str, Any]) -> dict[str, int]:
        return {agent: int(rng.integers(5)) for agent in observations}

    for name, act in (("uniform", uniform), ("trained", player.act)):
        returns = np.zeros(500)
        for episode in range(len(returns)):
            observations, _ = env.reset(seed=episode)
            while env.agents:
                observations, rewards, *_ = env.step(act(observations))
                returns[episode] += statistics.mean(rewards.values())
        half_width = 1.96 * returns.std() / len(returns) ** 0.5
        print(f"{name}: a mean return of {returns.mean():.1f}, give or take {half_width:.1f}")


PARTS = {
    "nashconv": measure_nashconv,
    "cost": measure_cost,
    "clobber": measure_clobber,
    "spread": measure_spread,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--seed", type=int, default=42)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        PARTS[args.part](args.seed)


if __name__ == "__main__":
    main()
