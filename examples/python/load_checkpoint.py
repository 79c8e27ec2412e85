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

ACTIVATIONS = {"none": torch.clone, "relu": torch.relu, "tanh": torch.tanh}


class AgonError(RuntimeError):
    """A failure that Agon reported."""


class Network:
    """The forward pass of the checkpoint's graph. docs/formats.md describes it and its tensors."""

    def __init__(self, path: str) -> None:
        with safe_open(path, framework="pt") as file:
            metadata = file.metadata() or {}
            if "graph" not in metadata:
                raise AgonError(f"{path} is not a board game's checkpoint of format 2")
            self.game = metadata["game"]
            self.graph = json.loads(metadata["graph"])
            self.weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118

    def operate(self, layer: dict[str, Any], x: torch.Tensor) -> torch.Tensor:
        """A board is [batch, row, column, channel]."""

        def part(suffix: str) -> torch.Tensor:
            return self.weights[f"{layer['name']}.{suffix}"]

        match layer["operation"]:
            case "convolution":
                x = functional.conv2d(x.permute(0, 3, 1, 2), part("conv.weight"), padding="same")
                names = ("running_mean", "running_var", "weight", "bias")
                x = functional.batch_norm(x, *(part(f"norm.{name}") for name in names))
                return x.permute(0, 2, 3, 1)
            case "dense":
                return functional.linear(x.flatten(1), part("weight"), part("bias"))
            case "global_pool":
                return x.mean((1, 2))
            case "gather":  # The index -1 then finds a zero.
                return functional.pad(x.flatten(1), (0, 1))[:, layer["indices"]]
        raise AgonError(f"this example has no {layer['operation']}")

    def __call__(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From [batch, row, column, plane] to each action's logit, and the mover's value."""
        results = [planes]
        for layer in self.graph["layers"]:
            x = self.operate(layer, results[layer["input"]])
            if "addend" in layer:
                x = x + results[layer["addend"]]
            results.append(ACTIVATIONS[layer["activation"]](x))
        outputs = {
            output["name"]: results[output["layer"]]
            .flatten(1)
            .narrow(1, output["first"], output["count"])
            for output in self.graph["outputs"]
        }
        return outputs["policy"], outputs["value"][:, 0].tanh()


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
        logits, values = network(planes)
        policy = logits[0, state["legal_actions"]].softmax(0).tolist()
        moves = dict(zip(state["legal_moves"], policy, strict=True))
        print(json.dumps({"value": values.item(), "policy": moves}))


if __name__ == "__main__":
    main()
