#!/usr/bin/env python3
"""Tests and measures Agon on this machine's GPU. It needs Python and PyTorch, and no network.

Each part can run alone, and writes PART.json and PART.log to the output folder.
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
from host import CheckError, Host  # noqa: E402
from parts import DEFAULT_PARTS, PARTS  # noqa: E402


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:9}{part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"parts:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all but preset, if none is given")
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N, or cpu for a rehearsal")
    parser.add_argument("--out", type=Path, default=Path("gpu-check-results"), metavar="DIR")
    args = parser.parse_args()
    if not re.fullmatch(r"cpu|cuda(:\d+)?", args.device):
        parser.error(f"--device must be cuda, cuda:N or cpu, not {args.device!r}")
    for name in args.parts:
        if name not in PARTS:
            parser.error(f"there is no part {name!r}; the parts are {', '.join(PARTS)}")
    return args


def unpack_programs(folder: Path) -> None:
    """Also points this process's children at PyTorch's libraries, as the wheel's commands do."""
    shutil.unpack_archive(Path(__file__).resolve().parent / "programs.tar.xz", folder)
    sys.path.insert(0, str(folder))
    from _agon_launcher import use_libtorch

    use_libtorch()


def run_part(name: str, host: Host) -> bool:
    print(f"{name} ...", flush=True)
    start = time.monotonic()
    error = None
    try:
        PARTS[name](host)
    except CheckError as failure:
        error = str(failure)
    seconds = round(time.monotonic() - start, 1)
    report = {"passed": error is None, "error": error, "device": host.device, "seconds": seconds}
    (host.out / f"{name}.json").write_text(json.dumps(report | host.figures, indent=2) + "\n")
    print(json.dumps(host.figures))
    print(f"{name} FAILED: {error}" if error else f"{name} passed in {seconds} s", flush=True)
    return error is None


def main() -> int:
    args = parse_arguments()
    args.out.mkdir(parents=True, exist_ok=True)
    # A cluster's address or a plug-in folder must not reach the check's runs.
    for variable in [name for name in os.environ if name.startswith("AGON_")]:
        del os.environ[variable]
    device = "cuda:0" if args.device == "cuda" else args.device
    outcomes = []
    with tempfile.TemporaryDirectory(prefix="agon-gpu-check-") as folder:
        unpack_programs(Path(folder))
        for name in args.parts or DEFAULT_PARTS:
            with (args.out / f"{name}.log").open("w", buffering=1) as log:
                outcomes.append(run_part(name, Host(device, Path(folder), args.out.resolve(), log)))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
