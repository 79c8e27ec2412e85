"""Runs programs for one part of the check, within its time limit."""

import json
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

PART_SECONDS = 580

Word = str | Path


class CheckError(Exception):
    """Why a part has failed."""


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise CheckError(fault)


class Host:
    def __init__(self, device: str, unpacked: Path, out: Path, log: TextIO) -> None:
        self.device = device
        self.programs = unpacked / "agon/bin"
        self.work = Path(tempfile.mkdtemp(dir=unpacked))
        self.out = out
        self.log = log
        self.deadline = time.monotonic() + PART_SECONDS
        # The part adds to these as it goes, so that a failure keeps what came before it.
        self.figures: dict[str, Any] = {}

    @property
    def rehearsal(self) -> bool:
        return self.device == "cpu"

    @contextmanager
    def start(self, program: Word, *words: Word) -> Iterator[subprocess.Popen[str]]:
        """Starts one of Agon's programs or, given an absolute path, any other."""
        command = [str(word) for word in (self.programs / program, *words)]
        print("$", shlex.join(command), file=self.log)
        with subprocess.Popen(
            command, cwd=self.work, stdout=subprocess.PIPE, stderr=self.log, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def run(self, program: Word, *words: Word) -> str:
        """The output of a program that must succeed."""
        with self.start(program, *words) as process:
            try:
                output, _ = process.communicate(timeout=self.deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                raise CheckError(f"{program} had not ended after {PART_SECONDS} s") from None
        self.log.write(output)
        if process.returncode != 0:
            ending = "\n".join(Path(self.log.name).read_text(errors="replace").splitlines()[-12:])
            raise CheckError(f"{program} ended with status {process.returncode}:\n{ending}")
        return output

    def run_json(self, program: Word, *words: Word) -> Any:  # noqa: ANN401
        return json.loads(self.run(program, *words))

    def wait_until(self, condition: Callable[[], bool], process: subprocess.Popen[str]) -> None:
        while not condition():
            require(process.poll() is None, f"the run ended too soon; see {self.log.name}")
            require(time.monotonic() < self.deadline, f"the run has stalled; see {self.log.name}")
            time.sleep(0.02)
