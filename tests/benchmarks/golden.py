"""Hashes what search, one training step and each method's smoke run compute.

A change that is meant to move code, and nothing else, must leave every hash as it was. Rounding
depends on the CPU, so golden.json keeps them by its type.
"""

import argparse
import hashlib
import json
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORDED = Path(__file__).with_suffix(".json")
ONE_STEP = ["alphazero.generations=1", "alphazero.training.samples_per_position=0.01"]
GUMBEL = ["alphazero.self_play.gumbel_candidates=4", "alphazero.training.value_lambda=0.8"]
RUNS = {
    "training_step": ("connect_four", ONE_STEP),
    "alphazero": ("tic_tac_toe", ["calculate_conv=true", "nashconv.mode=sampled"]),
    "alphazero_gumbel": ("connect_four", GUMBEL),
    "temporal": ("classic_2", []),
    "coevolution": ("coevolution", []),
}


def agon(*words: str | Path) -> str:
    return subprocess.check_output([ROOT / "tools/agon", *words], text=True)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def cpu_type() -> str:
    info = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    return f"{info['vendor_id']}, family {info['cpu family']}, model {info['model']}"


def hash_search() -> str:
    match = json.loads(
        agon("match", "rollouts:200", "rollouts:100", "--game=othello", "--games=16", "--json")
    )
    return digest(*(match[key] for key in ("pairs", "low", "high", "p_value")))


def hash_run(folder: Path, preset: str, overrides: list[str]) -> str:
    """Of the games, the NashConv and the weights, whatever the files' formats."""
    settings = [f"--set={key}" for key in ["device=cpu", "learner_threads=1", *overrides]]
    agon(
        "train", f"smoke/{preset}", "--data-dir", folder.parent, "--run-id", folder.name, *settings
    )
    moves = [json.loads(line)["moves"] for line in agon("games", folder).splitlines()]
    nashconv = json.loads(agon("results", folder, "--json"))[0]["nashconv"]
    model = (folder / "checkpoints/latest.safetensors").read_bytes()
    return digest(moves, nashconv, model[8 + int.from_bytes(model[:8], "little") :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="replace this CPU's hashes")
    record = parser.parse_args().record
    hashes = {"search": hash_search()}
    with tempfile.TemporaryDirectory() as folder:
        for name, (preset, overrides) in RUNS.items():
            hashes[name] = hash_run(Path(folder) / name, preset, overrides)

    by_cpu = json.loads(RECORDED.read_text())
    if record:
        by_cpu[cpu_type()] = hashes
        RECORDED.write_text(json.dumps(by_cpu, indent=2) + "\n")
    if cpu_type() not in by_cpu:
        raise SystemExit(f"no hashes for {cpu_type()}: run with --record before your change")
    for name, expected in by_cpu[cpu_type()].items():
        print(f"{name:18}{hashes[name]}", "" if hashes[name] == expected else f"was {expected}")
    if hashes != by_cpu[cpu_type()]:
        raise SystemExit("the results have changed")


if __name__ == "__main__":
    main()
