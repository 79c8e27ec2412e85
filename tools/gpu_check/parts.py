"""The parts of the check. Each one's docstring is its line in the help."""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from host import Host, require

PRESET = "connect_four_gpu"
# The preset at a size that a CPU gets through in seconds.
REHEARSAL_SIZE = {
    "alphazero.network.blocks": 1,
    "alphazero.network.channels": 16,
    "alphazero.self_play.games": 256,
    "alphazero.self_play.games_per_task": 128,
    "alphazero.self_play.parallel_games": 16,
    "alphazero.training.batch_size": 64,
}
SHORT_RUN = {
    "alphazero.search.initial_simulations": 16,
    "alphazero.search.simulations": 16,
    "alphazero.self_play.games": 512,
    "alphazero.self_play.games_per_task": 256,
    "alphazero.training.batch_size": 128,
    "alphazero.evaluation.games": 32,
    "alphazero.evaluation.opponent_games": 32,
    "alphazero.evaluation.simulations": 16,
}
# The manual's limits for int8 are 0.02 and 0.03. Half precision should be far inside them.
LARGEST_POLICY_KL = 1e-3
LARGEST_VALUE_ERROR = 5e-3


def settings(host: Host, changes: dict[str, int]) -> list[str]:
    changes = changes | (REHEARSAL_SIZE if host.rehearsal else {})
    return [f"--set={key}={value}" for key, value in changes.items()]


def train_command(host: Host, changes: dict[str, int]) -> list[str]:
    return ["train", PRESET, f"--set=device={host.device}", *settings(host, changes)]


def run_folder(host: Host) -> Path:
    return host.work / "data/runs" / PRESET


def metrics(host: Host) -> list[dict[str, Any]]:
    """The whole rows so far."""
    file = run_folder(host) / "metrics.jsonl"
    return [json.loads(row) for row in file.read_text().split("\n")[:-1]] if file.exists() else []


def benchmark(host: Host, part: str, *words: str | Path) -> Any:  # noqa: ANN401
    options = [f"--device={host.device}", *settings(host, {}), *words]
    return host.run_json("agon-benchmarks", "device", part, *options)


def require_learning(host: Host) -> None:
    host.run("agon", "verify", PRESET)
    rows = metrics(host)
    losses = [row["training"]["policy_loss"] for row in rows if "training" in row]
    evaluations = [row["evaluation"] for row in rows if "evaluation" in row]
    scores = {name: result["score"] for name, result in evaluations[-1]["opponents"].items()}
    host.figures.update(first_policy_loss=losses[0], last_policy_loss=losses[-1], scores=scores)
    require(losses[-1] < losses[0], "the policy loss has not fallen")
    require(scores["random"] >= 0.9, "the model does not beat random play")
    if not host.rehearsal:
        reasons = " ".join(host.run_json("agon", "status", PRESET, "--json")["not_reproducible"])
        require("trains on a GPU" in reasons, "the learner did not use the GPU")
        require("worker on a GPU" in reasons, "no worker used the GPU")


def agents_of(launcher: int) -> list[int]:
    """The process ids of a local run's learners and workers."""
    agents = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            text = status.read_text()
        except OSError:  # It has just ended.
            continue
        is_agent = text.startswith(("Name:\tagon-learner", "Name:\tagon-self-play"))
        if is_agent and f"\nPPid:\t{launcher}\n" in text:
            agents.append(int(status.parent.name))
    return agents


def doctor(host: Host) -> None:
    """agon doctor finds that the device works."""
    host.figures.update(doctor=(found := host.run_json("agon", "doctor", "--json")))
    working = ["cpu", *(gpu["device"] for gpu in found["gpus"] if gpu["works"])]
    errors = {gpu["device"]: gpu["error"] for gpu in found["gpus"]}
    cause = errors.get(host.device) or found["driver"]["error"] or "there is no such GPU"
    require(host.device in working, f"{host.device} cannot be used: {cause}")


def tests(host: Host) -> None:
    """The GPU tests, which fail here if they cannot use the card."""
    results = host.work / "results.json"
    program = host.programs / "agon-training-tests"
    options = ["--gtest_filter=OnAGpu.*", f"--gtest_output=json:{results}"]
    host.run("/usr/bin/env", f"AGON_TEST_DEVICE={host.device}", program, *options)
    suites = json.loads(results.read_text())["testsuites"]
    outcomes = {test["name"]: test["result"] for suite in suites for test in suite["testsuite"]}
    host.figures.update(tests=outcomes)
    require(set(outcomes.values()) == {"COMPLETED"}, "a test was skipped, or there are none")


def outputs(host: Host) -> None:
    """A briefly trained network's outputs, in fp16 on the device and in fp32 on the CPU."""
    host.run("agon", *train_command(host, SHORT_RUN | {"alphazero.generations": 2}))
    model = run_folder(host) / "checkpoints/latest.safetensors"
    host.figures.update(errors := benchmark(host, "agreement", "--model", model))
    require(errors["mean_policy_kl"] < LARGEST_POLICY_KL, "the policies differ")
    require(errors["mean_value_error"] < LARGEST_VALUE_ERROR, "the values differ")


def resume(host: Host) -> None:
    """A run whose agents are killed, and then its launcher, resumes and has learned."""
    generations = 8
    command = train_command(host, SHORT_RUN | {"alphazero.generations": generations})
    with host.start("agon", *command) as launcher:
        host.wait_until(lambda: len(metrics(host)) >= 3, launcher)
        agents = agents_of(launcher.pid)
        require(len(agents) >= 2, "the learner and the worker are not both running")
        for agent in agents:
            os.kill(agent, signal.SIGKILL)
        host.wait_until(lambda: len(metrics(host)) >= 5, launcher)
    host.figures.update(agents_killed=len(agents), stages_before_resuming=len(metrics(host)))
    host.run("agon", "resume", PRESET)
    status = host.run_json("agon", "status", PRESET, "--json")
    require(status["state"] == "finished" and int(status["done"]) == generations, "it is not done")
    require_learning(host)


def temporal(host: Host) -> None:
    """Both trainers of temporal games run to their end, timed beside the CPU."""
    for trainer in ("ippo", "iql"):
        seconds = host.figures[f"{trainer}_seconds"] = {}
        for device in dict.fromkeys([host.device, "cpu"]):
            run_id = f"{trainer}-{device[:3]}"
            changes = [f"--set=temporal.trainer={trainer}", f"--set=device={device}"]
            start = time.monotonic()
            host.run("agon", "train", "smoke/classic_2", f"--run-id={run_id}", *changes)
            seconds[device] = round(time.monotonic() - start, 1)
            host.run("agon", "verify", run_id)


def speed(host: Host) -> None:
    """Evaluations, training samples and self-play moves a second, beside PyTorch's modules."""
    config = host.run_json("agon", "check", PRESET, "--json", *settings(host, {}))["alphazero"]
    tasks = config["self_play"]["games"] // config["self_play"]["games_per_task"]
    threads = f"--threads={min(tasks, len(os.sched_getaffinity(0)))}"
    figures = host.figures
    figures["evaluations_a_second"] = benchmark(host, "evaluations", threads)
    figures["training_samples_a_second"] = training = benchmark(host, "training")
    figures["self_play"] = self_play = benchmark(host, "self_play", threads)
    self_play["pooled_share"] = self_play["mean_pooled_batch"] / self_play["pooled_batch"]

    (host.work / "config.json").write_text(json.dumps(config))
    peer = Path(__file__).with_name("pytorch_peer.py")
    options = [f"--device={host.device}", *(["--bf16"] if training["bf16"] else [])]
    figures["pytorch"] = host.run_json(sys.executable, peer, "config.json", *options)
    self_play["tflops"] = (
        self_play["evaluations_a_second"] * self_play["operations_an_evaluation"] / 1e12
    )
    self_play["share_of_peak"] = self_play["tflops"] / figures["pytorch"]["peak_tflops"]


def preset(host: Host) -> None:
    """connect_four_gpu trains to its end. Its model and metrics are kept."""
    try:
        host.run(
            "agon", *train_command(host, {"alphazero.generations": 4} if host.rehearsal else {})
        )
    finally:
        (host.out / "preset-metrics.json").write_text(json.dumps(metrics(host)))
    host.run("agon", "export", PRESET, "best.safetensors")
    shutil.copy(host.work / "best.safetensors", host.out / "preset.safetensors")
    played = [row["self_play"] for row in metrics(host) if "self_play" in row]
    for count in ("games", "positions", "evaluations", "batches"):
        host.figures[count] = sum(generation[count] for generation in played)
    require_learning(host)


PARTS: dict[str, Callable[[Host], None]] = {
    part.__name__: part for part in (doctor, tests, outputs, resume, temporal, speed, preset)
}
DEFAULT_PARTS = [name for name in PARTS if name != "preset"]
