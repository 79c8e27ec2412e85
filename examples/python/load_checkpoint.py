"""Loads a board-game checkpoint into PyTorch, and prints its opinion of positions.

Needs torch and safetensors, and agon on PATH.
"""

import argparse
import json
import subprocess
from typing import Any

import torch
from safetensors import safe_open
from torch.nn import functional


class AgonError(RuntimeError):
    """A failure that Agon reported."""


class Network:
    """The forward pass. docs/formats.md describes the tensors."""

    def __init__(self, path: str) -> None:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            if "blocks" not in metadata:
                raise AgonError(f"{path} is not the checkpoint of a board game")
            self.game = metadata["game"]
            self.blocks = int(metadata["blocks"])
            self.weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def convolve(self, layer: str, x: torch.Tensor) -> torch.Tensor:
        parts = ("running_mean", "running_var", "weight", "bias")
        x = functional.conv2d(x, self.weights[f"{layer}.conv.weight"], padding="same")
        return functional.batch_norm(x, *(self.weights[f"{layer}.norm.{part}"] for part in parts))

    def dense(self, layer: str, x: torch.Tensor) -> torch.Tensor:
        return functional.linear(x, self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"])

    def __call__(self, planes: torch.Tensor, actions: int) -> tuple[torch.Tensor, torch.Tensor]:
        """From [batch, row, column, plane] to each action's logit, and the mover's value."""
        x = self.convolve("stem", planes.permute(0, 3, 1, 2)).relu()
        for block in range(self.blocks):
            inner = self.convolve(f"blocks.{block}.first", x).relu()
            x = (x + self.convolve(f"blocks.{block}.second", inner)).relu()
        x = self.convolve("head", x).relu().permute(0, 2, 3, 1).flatten(1)
        output = self.dense("output", self.dense("hidden", x).relu())
        return output[:, :actions], output[:, actions].tanh()


def replay(game: str, positions: list[str]) -> list[dict[str, Any]]:
    """Has Agon encode each list of moves, so that the rules exist once."""
    command = ["agon", "rules", game, "replay", "--planes"]
    text = "".join(f"{moves}\n" for moves in positions)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise AgonError(done.stderr.strip())
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", help="a file from agon export")
    parser.add_argument("positions", nargs="+", help='lists of moves; "" is the start')
    args = parser.parse_args()
    network = Network(args.checkpoint)
    for state in replay(network.game, args.positions):
        if state["planes"] is None:
            raise AgonError("the game is over" if state["terminal"] else "chance moves next")
        planes = torch.tensor([state["planes"]], dtype=torch.float32)
        logits, values = network(planes, state["num_actions"])
        policy = logits[0, state["legal_actions"]].softmax(0).tolist()
        moves = dict(zip(state["legal_moves"], policy, strict=True))
        print(json.dumps({"value": values.item(), "policy": moves}))


if __name__ == "__main__":
    main()
