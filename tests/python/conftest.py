"""These tests run against the installed wheel: see PackageTest in tests/e2e."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

AGON = Path(sys.executable).with_name("agon")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """Runs the agon command, and gives its lines of JSON."""

    def run(*words):
        done = subprocess.run([AGON, *map(str, words)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines() if "--json" in words]

    return run


@pytest.fixture
def start_script():
    """Starts a Python program in a process group of its own."""
    started = []

    def start(source):
        command = [sys.executable, "-c", source]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stderr.close()


@pytest.fixture
def wait_for_stage():
    def wait(run_folder, process):
        metrics = Path(run_folder, "metrics.jsonl")
        while not metrics.exists() or not metrics.read_text():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)

    return wait
