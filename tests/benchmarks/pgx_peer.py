"""Compares Connect Four self-play with pgx and mctx: one core, the same weights and simulations."""

import argparse
import json
import os
import subprocess
import time
from importlib.metadata import version
from itertools import product
from pathlib import Path
from statistics import median

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx
import pgx.experimental
from jax import Array
from pgx import State
from safetensors.numpy import load_file

PROGRAMS = Path(__file__).resolve().parents[2] / "build/release/bin"
BATCH_SIZES = (8, 32, 128, 512)
ROUNDS = 3
SECONDS = 3
ENV = pgx.make("connect_four")

Weights = dict[str, tuple[Array, Array]]


def load(model: Path) -> Weights:
    """Each layer's weight and bias, with batch norm folded in as Agon does."""
    tensors = load_file(model)
    layers = {n: (tensors[f"{n}.weight"].T, tensors[f"{n}.bias"]) for n in ("hidden", "output")}
    for key, kernel in tensors.items():
        if key.endswith(".conv.weight") and not key.startswith("optimizer."):
            name = key.removesuffix(".conv.weight")
            parts = ("weight", "bias", "running_mean", "running_var")
            gain, bias, mean, variance = (tensors[f"{name}.norm.{part}"] for part in parts)
            scale = gain / np.sqrt(variance + 1e-5)
            layers[name] = (kernel.transpose(2, 3, 1, 0) * scale, bias - mean * scale)
    return layers


def lines_of_four() -> Array:
    """For each of the 42 cells, a 1 for each line that passes through it."""
    lines = []
    for row, column, (up, right) in product(range(6), range(7), ((0, 1), (1, 0), (1, 1), (1, -1))):
        if row + 3 * up < 6 and 0 <= column + 3 * right < 7:
            cells = [(row + i * up) * 7 + column + i * right for i in range(4)]
            lines.append(np.isin(np.arange(42), cells))
    return np.array(lines, np.float32).T


LINES = lines_of_four()


def encode(state: State) -> Array:
    """Agon's planes. They cost under 1% of the network's arithmetic."""
    stones = state.observation[:, ::-1].astype(jnp.float32)
    sides = stones.reshape(-1, 42, 2).swapaxes(1, 2)
    threes = (sides @ LINES == 3).astype(jnp.float32)
    threats = (threes @ LINES.T > 0) & (sides.sum(1, keepdims=True) == 0)
    turns = sides.sum((1, 2))[:, None, None] + jnp.arange(2)[:, None]
    rows = turns % 2 == jnp.arange(42) // 7 % 2
    return jnp.concatenate([sides, rows, threats], 1).swapaxes(1, 2).reshape(-1, 6, 7, 6)


def evaluate(weights: Weights, state: State) -> tuple[Array, Array]:
    def convolve(name: str, planes: Array) -> Array:
        kernel, bias = weights[name]
        layout = ("NHWC", "HWIO", "NHWC")
        return bias + jax.lax.conv_general_dilated(
            planes, kernel, (1, 1), "SAME", None, None, layout
        )

    x = jax.nn.relu(convolve("stem", encode(state)))
    for block in range(sum(name.endswith(".first") for name in weights)):
        inner = jax.nn.relu(convolve(f"blocks.{block}.first", x))
        x = jax.nn.relu(x + convolve(f"blocks.{block}.second", inner))
    x = jax.nn.relu(convolve("head", x)).reshape(len(x), -1)
    x = jax.nn.relu(x @ weights["hidden"][0] + weights["hidden"][1])
    x = x @ weights["output"][0] + weights["output"][1]
    return jnp.where(state.legal_action_mask, x[:, :-1], -1e9), jnp.tanh(x[:, -1])


def expand(
    weights: Weights, _key: Array, action: Array, state: State
) -> tuple[mctx.RecurrentFnOutput, State]:
    mover = state.current_player
    state = jax.vmap(ENV.step)(state, action)
    logits, value = evaluate(weights, state)
    output = mctx.RecurrentFnOutput(
        reward=state.rewards[jnp.arange(len(mover)), mover],
        discount=jnp.where(state.terminated, 0.0, -1.0),
        prior_logits=logits,
        value=jnp.where(state.terminated, 0.0, value),
    )
    return output, state


class Peer:
    """Keeps a batch of games in progress, and replaces each one that ends."""

    def __init__(self, weights: Weights, simulations: int, batch: int) -> None:
        def move(state: State, key: Array) -> tuple[State, Array]:
            key, search_key, reset_key = jax.random.split(key, 3)
            logits, value = evaluate(weights, state)
            root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
            illegal = ~state.legal_action_mask
            chosen = mctx.muzero_policy(weights, search_key, root, expand, simulations, illegal)
            step = pgx.experimental.auto_reset(ENV.step, ENV.init)
            return jax.vmap(step)(state, chosen.action, jax.random.split(reset_key, batch)), key

        self.batch = batch
        self.move = jax.jit(move)
        self.key = jax.random.PRNGKey(0)
        self.state = jax.vmap(ENV.init)(jax.random.split(self.key, batch))
        self.rate(0)  # Compiles.

    def rate(self, seconds: float) -> float:
        start = time.monotonic()
        moves = 0
        while moves == 0 or time.monotonic() < start + seconds:
            self.state, self.key = jax.block_until_ready(self.move(self.state, self.key))
            moves += self.batch
        return moves / (time.monotonic() - start)


def check_same_network(model: Path, weights: Weights) -> None:
    state = ENV.init(jax.random.PRNGKey(0))
    for column in (3, 3, 2, 3, 1, 0, 6):
        state = ENV.step(state, column)
    _, value = evaluate(weights, jax.tree.map(lambda part: part[None], state))
    command = [str(PROGRAMS / "agon"), "analyze", str(model), "--simulations=0", "--fp32", "--json"]
    ours = json.loads(subprocess.check_output(command, input=b"4434217\n"))["value"]
    if abs(ours - float(value[0])) > 1e-4:
        raise SystemExit(f"the networks differ: Agon's value is {ours}, the peer's {value[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="Connect Four checkpoint files")
    parser.add_argument("--simulations", type=int, default=64)
    args = parser.parse_args()
    if len(os.sched_getaffinity(0)) > 1:
        parser.error("run this on one core, as tools/bench pgx does")
    print(*(f"{name} {version(name)}" for name in ("pgx", "mctx", "jax")), sep=", ")
    for model in args.models:
        weights = load(model)
        check_same_network(model, weights)
        peers = [Peer(weights, args.simulations, batch) for batch in BATCH_SIZES]
        peer = max(peers, key=lambda each: each.rate(SECONDS))
        command = [
            PROGRAMS / "agon-benchmarks",
            "self_play",
            model,
            f"--simulations={args.simulations}",
        ]
        ours, theirs = [], []
        for _ in range(ROUNDS):
            run = json.loads(subprocess.check_output(command))
            ours.append(run["moves_a_second"])
            theirs.append(peer.rate(SECONDS))
        print(
            f"{model.name}: Agon {median(ours):.0f} moves a second,"
            f" with {run['evaluations_a_move']:.1f} evaluations each;"
            f" the peer {median(theirs):.0f} at batch {peer.batch};"
            f" {median(ours) / median(theirs):.1f} times"
        )


if __name__ == "__main__":
    main()
