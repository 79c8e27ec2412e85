"""Runs a model from `agon export MODEL FILE.onnx`, and prints its opinion of positions.

Needs onnxruntime and numpy, and agon on PATH.
"""

import argparse
import json
import subprocess

import numpy as np
import onnxruntime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an .onnx file")
    parser.add_argument("positions", nargs="+", help='lists of moves; "" is the start')
    args = parser.parse_args()
    session = onnxruntime.InferenceSession(args.model)
    game = session.get_modelmeta().custom_metadata_map["game"]
    # Agon encodes each list of moves, so that the rules exist once.
    lines = subprocess.check_output(
        ["agon", "rules", game, "replay", "--planes"],
        input="".join(f"{moves}\n" for moves in args.positions),
        text=True,
    )
    states = [json.loads(line) for line in lines.splitlines()]
    planes = np.array([state["planes"] for state in states], dtype=np.float32)
    logits, values = session.run(["policy", "value"], {"planes": planes})
    for state, row, value in zip(states, logits, values, strict=True):
        legal = row[state["legal_actions"]]
        weights = np.exp(legal - legal.max())
        policy = dict(zip(state["legal_moves"], (weights / weights.sum()).tolist(), strict=True))
        print(json.dumps({"value": float(value[0]), "policy": policy}))


if __name__ == "__main__":
    main()
