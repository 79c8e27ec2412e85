"""Gives the CPU time and memory of one exact NashConv in each phantom game."""

import json
import os
import subprocess
from pathlib import Path

AGON = Path(__file__).resolve().parents[2] / "build/release/bin/agon"


def main() -> None:
    print("| Game | NashConv | CPU seconds | MiB |")
    for abrupt in (0, 1):
        for game in (f"phantom_ttt(abrupt={abrupt})", f"dark_hex(abrupt={abrupt})"):
            command = [str(AGON), "nashconv", game, "--policy=uniform", "--json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                assert process.stdout is not None
                nashconv = json.load(process.stdout)["nashconv"]
                usage = os.wait4(process.pid, 0)[2]
            seconds = usage.ru_utime + usage.ru_stime
            print(f"| {game} | {nashconv:.10f} | {seconds:.1f} | {usage.ru_maxrss / 1024:.0f} |")


if __name__ == "__main__":
    main()
