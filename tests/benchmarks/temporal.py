"""Trains temporal presets over several seeds, and prints their figures as Markdown rows."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Result = dict[str, Any]


def agon(command: str, preset: str, *words: str) -> str:
    line = [str(ROOT / "build/release/bin/agon"), command, f"{ROOT}/configs/{preset}.yaml", *words]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def train(preset: str, seed: int, overrides: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        sets = [f"--set={text}" for text in [f"seed={seed}", "learner_threads=1", *overrides]]
        agon("train", preset, f"--data-dir={folder}", *sets)
        result: Result = json.loads((Path(folder) / preset / "result.json").read_text())
    return result


def listed(values: Iterable[float], digits: int = 2) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def agents_of(result: Result) -> list[Result]:
    return list(result["trials"][0]["satisfaction"]["agents"])


def by_agent(results: list[Result], key: str | None = None) -> str:
    """The least and the most satisfaction that each agent had over the seeds."""
    cells = []
    for seeds in zip(*map(agents_of, results), strict=True):
        shares = [(agent[key] if key else agent)["probability"] for agent in seeds]
        cells.append(f"{min(shares):.2f}-{max(shares):.2f}")
    return ", ".join(cells)


def beats_uniform(agent: Result) -> bool:
    return bool(agent["trained_among_uniform"]["low"] > agent["uniform_among_uniform"]["high"])


def cpu_seconds(result: Result, kind: str) -> float:
    return float(result["trial_timings"][0]["tasks"][f"temporal.{kind}"]["cpu_seconds"])


def report(preset: str, results: list[Result]) -> None:
    final = [result["nash_runs"][0] for result in results]
    first = [[event["initial_nashconv"] for event in r["auto_resume_events"]] for r in results]
    cells = [
        preset,
        final[0]["mode"],
        listed((run["nashconv"] for run in final), 3),
        ", ".join(listed(values, 3) or "-" for values in first),
        by_agent(results),
        f"{sum(result['certified_runs'] for result in results)}/{len(results)}",
        f"{mean(cpu_seconds(result, 'train') for result in results):.0f}",
    ]
    print("|", " | ".join(cells), "|")
    if final[0]["mode"] == "exact":
        each = mean(cpu_seconds(r, "exact") / (1 + len(r["auto_resume_events"])) for r in results)
        print(f"  one exact NashConv takes {each:.2f} CPU seconds", flush=True)
        return
    apart = [sum(map(beats_uniform, seeds)) for seeds in zip(*map(agents_of, results), strict=True)]
    print(
        f"  among uniform opponents: trained {by_agent(results, 'trained_among_uniform')};",
        f"uniform {by_agent(results, 'uniform_among_uniform')};",
        f"seeds with intervals apart: {apart}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    print("| Preset | Mode | NashConv | Before the retry | Satisfaction | Certified | CPU s |")
    with ThreadPoolExecutor(args.jobs) as pool:
        jobs = {
            preset: [pool.submit(train, preset, seed, args.overrides) for seed in args.seeds]
            for preset in args.presets
        }
        for preset, seeds in jobs.items():
            report(preset, [seed.result() for seed in seeds])


if __name__ == "__main__":
    main()
