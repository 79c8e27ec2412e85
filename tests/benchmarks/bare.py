"""Plays a config that has only a game and its generations against each game's tuned preset."""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# By preset: its game, and the generations for which a bare config takes about as long.
BARE = {
    "configs/othello.yaml": ("othello", 56),
    "configs/breakthrough.yaml": ("breakthrough", 66),
    "configs/go.yaml": ("go(size=7,komi=9.5,suicide=0)", 76),
    "configs/hex.yaml": ("hex(size=7)", 104),
    "examples/kalah/kalah.yaml": ("kalah(seeds=4)", 20),
}


def train(program: Path, config: Path, run: Path, seed: int) -> str:
    """Describes the CPU time that it took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    place = [f"--data-dir={run.parent}", f"--run-id={run.name}"]
    command: list[str | Path] = [program, "train", config, *place, f"--set=seed={seed}"]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.0f} CPU s"


def score(program: Path, first: Path, second: Path) -> str:
    flags = ["--games=200", "--simulations=100", "--json"]
    match = json.loads(subprocess.check_output([program, "match", first, second, *flags]))
    return f"{match['score']:.1%} ({match['low']:.1%} to {match['high']:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="agon, with Kalah in AGON_PLUGIN_DIR")
    parser.add_argument("--seed", type=int, default=101)
    parser.add_argument("--keep", type=Path, help="a folder for the runs, to play them again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        for preset, (game, generations) in BARE.items():
            name = Path(preset).stem
            config = Path(scratch, "bare.yaml")
            config.write_text(json.dumps({"alphazero": {"game": game, "generations": generations}}))
            bare, tuned = folder / f"{name}-bare", folder / name
            print(
                f"{name}: after {train(args.program, config, bare, args.seed)}, against the "
                f"preset's {train(args.program, ROOT / preset, tuned, args.seed)}, "
                f"it scores {score(args.program, bare, tuned)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
