"""Runs programs, and waits for conditions."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PATIENCE_SECONDS = 180
started: list[subprocess.Popen[bytes]] = []


class CommandError(Exception):
    """A program ended with a status other than 0."""


def output(*command: str | Path, stdin: str = "", cwd: Path | None = None) -> str:
    ended = subprocess.run(command, input=stdin, cwd=cwd, capture_output=True, text=True)
    if ended.returncode != 0:
        raise CommandError(f"{' '.join(map(str, command))}: {ended.stderr.strip()}")
    return ended.stdout


def start(*command: str | Path) -> subprocess.Popen[bytes]:
    """Logs to PROGRAM.log in the current folder. The program ends when the sandbox does."""
    with Path(f"{command[0]}.log").open("ab") as log:
        started.append(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log))
    return started[-1]


def wait_for(what: str, condition: Callable[[], object]) -> None:
    """Polls until `condition` is true, or a program that was started has failed.

    A command or connection that fails within `condition` counts as not yet.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        for process in started:
            require(not process.poll(), f"{process.args!r} ended with {process.returncode}")
        last_error = ""
        try:
            if condition():
                return
        except (CommandError, OSError) as error:
            last_error = f": {error}"
        if time.monotonic() > deadline:
            raise SystemExit(f"waited {PATIENCE_SECONDS} s for {what}{last_error}")
        time.sleep(0.5)


def require(condition: object, failure: str) -> None:
    if not condition:
        raise SystemExit(failure)
