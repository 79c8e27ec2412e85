import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pandas
import pytest
from conftest import AGON
from toy_games import TINY, FailsInDaemons, Nim

import agon


def test_a_run_reads_as_the_command_reads_it(cli):
    run = agon.train("smoke/classic_2", num_runs=2, set={"temporal.gamma": 0.9})
    assert run.config()["temporal"]["gamma"] == 0.9
    assert [run.results()] == cli("results", run.id, "--json")
    assert run.games() == cli("games", run.id, "--json")
    assert run.games(limit=1) == run.games()[:1]
    assert len(run.metrics()) == len((run.directory / "metrics.jsonl").read_text().splitlines())
    assert pandas.DataFrame(run.metrics())["training.generation"].max() >= 1
    os.chdir("/")
    assert agon.Run.open(run.directory).results() == run.results()


def test_a_config_may_be_a_dict_with_a_game_in_it():
    run = agon.train({"alphazero": {"game": Nim(5)}}, set=TINY, data_dir="elsewhere")
    assert run.directory.parent.name == "elsewhere"
    assert run.resume({"alphazero.generations": 3}).games(generation=3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: agon.train("clasic_2"), "classic_2"),
        (lambda: agon.train("classic_2", set={"temporal.gammma": 1}), "mean .gamma"),
        (lambda: agon.train("classic_2", num_run=2), "num_runs"),
        (lambda: agon.train("classic_2", set={"seed": object()}), "cannot hold"),
        (lambda: agon.train("classic_2", run_id="../up"), "run id"),
        (lambda: agon.train("classic_2", workers=-1), "workers"),
        (lambda: agon.sweep("classic_2", {"temporal.gamma": [0.9, 7]}), "gamma=7"),
        (lambda: agon.sweep("classic_2", {"seed": range(65)}), "65 combinations"),
        (lambda: agon.Run.open("missing"), "missing"),
        (lambda: agon.load_player("missing"), "missing"),
        (lambda: agon.load_game("conect_four"), "connect_four"),
    ],
)
def test_bad_input_raises_agon_s_message_and_starts_nothing(call, message):
    with pytest.raises(agon.AgonError, match=message):
        call()
    assert list(Path().glob("data/runs/*")) == []


def test_ctrl_c_leaves_a_run_that_resumes(start_script, wait_for_stage):
    script = start_script(
        "import agon, toy_games as toys\n"
        "agon.train(toys.Nim(21), set=toys.TINY | {'alphazero.generations': 12}, run_id='nim')"
    )
    wait_for_stage("data/runs/nim", script)
    os.killpg(script.pid, signal.SIGINT)
    assert script.communicate()[1].endswith("KeyboardInterrupt\n")
    game = Nim(21)
    run = agon.Run.open("nim")
    assert run.status()["state"] != "finished"
    assert run.resume().status()["state"] == "finished"
    assert run.player().game is game


def test_other_threads_run_during_training():
    trainer = threading.Thread(target=agon.train, args=["smoke/connect_four"])
    trainer.start()
    states = set()
    while trainer.is_alive():
        if Path("data/runs/connect_four/metrics.jsonl").exists():
            states.add(agon.Run.open("connect_four").status()["state"])
        trainer.join(0.02)
    assert "running" in states


def test_a_sweep_gives_a_row_for_each_setting(cli):
    vary = {"temporal.gamma": [0.9, 0.99]}
    runs = agon.sweep("smoke/stag_hunt", vary, num_runs=2)
    rows = agon.summary(runs)
    assert [(row["temporal.gamma"], row["seeds"]) for row in rows] == [(0.9, 2), (0.99, 2)]
    assert [rows] == cli("results", *(run.id for run in runs), "--summary", "--json")
    assert agon.summary(agon.sweep("smoke/stag_hunt", vary, num_runs=2)) == rows


@pytest.fixture
def start_cluster():
    daemons = []
    held = [socket.socket(), socket.socket()]
    for port in held:
        port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        port.bind(("127.0.0.1", 0))
    store, coordinator = (f"127.0.0.1:{port.getsockname()[1]}" for port in held)

    def start(plugins):
        agent = ["--store", store, "--plugin-dir", plugins]
        for program, *flags in [
            ["replay-store", "--listen", store, "--data-dir", "store"],
            ["coordinator", "--listen", coordinator, *agent],
            ["learner", "--coordinator", coordinator, *agent],
            ["self-play-worker", "--coordinator", coordinator, *agent],
        ]:
            daemons.append(subprocess.Popen([f"{AGON}-{program}", *flags]))
        while subprocess.run([AGON, "runs", "--coordinator", coordinator]).returncode != 0:
            assert [daemon.poll() for daemon in daemons] == [None] * 4
        return coordinator, daemons

    yield start
    for daemon in reversed(daemons):
        daemon.kill()
        daemon.wait()
    for port in held:
        port.close()


def test_on_a_cluster_a_failing_game_harms_no_other(start_cluster):
    good, bad = Nim(11), Nim(11, FailsInDaemons)
    for game in (good, bad):
        game.save("plugins")
    coordinator, daemons = start_cluster("plugins")
    run = agon.train(good, set=TINY, coordinator=coordinator, wait=False)
    with pytest.raises(agon.AgonError, match="a stone is missing"):
        agon.train(bad, set=TINY, coordinator=coordinator)
    edited = Nim(10)
    edited.name = good.name
    with pytest.raises(agon.AgonError, match="version"):
        agon.train(edited, set=TINY, coordinator=coordinator)
    assert run.resume().status()["state"] == "finished"
    assert agon.Run.open(run.id, coordinator=coordinator).games(limit=3) == run.games()[:3]
    assert run.player().think("take1").move in range(3)
    assert [daemon.poll() for daemon in daemons] == [None] * 4
