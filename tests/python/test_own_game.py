import os
import random
import signal
import threading
from pathlib import Path

import pytest
from pytest import approx
from toy_games import TINY, FailsInDaemons, Kuhn, Nim, NimState

import agon


def test_a_card_game_has_its_known_values():
    assert agon.nashconv(Kuhn(), "uniform").nashconv == approx(11 / 12)
    assert agon.solve(Kuhn(), 1e-6).values[0] == approx(-1 / 18, abs=1e-5)


def test_games_that_differ_are_never_mixed_up():
    won, lost = Nim(7), Nim(8)
    assert won.name != lost.name
    won.name = lost.name = "one_name"
    assert [agon.solve(game).values[0] for game in (won, lost, won)] == [1, -1, 1]


def test_it_trains_and_plays_here_and_in_the_command(cli):
    game = Nim(7)
    run = agon.train(game, set=TINY)
    assert {move[:4] for row in run.games() for move in row["moves"]} == {"take"}
    player = run.player()
    assert player.game is game
    assert player.think(game.new_initial_state(), simulations=400).name == "take3"
    assert player.think(game.state_after("take1"), simulations=400).name == "take2"
    plugin = ["--plugin-dir", run.directory / "plugin"]
    assert cli("match", run.id, "random", "--games=10", "--json", *plugin)[0]["wins"] >= 5


def test_a_state_that_its_history_does_not_lead_to_is_refused():
    player = agon.train(Nim(7), set=TINY).player()
    with pytest.raises(agon.InputError, match="history"):
        player.think(NimState(2))


class Misere(NimState):
    def returns(self):
        return super().returns()[::-1]


def named(game):
    game.name = "same_name"
    return game


def test_a_run_keeps_its_rules_and_refuses_others_of_their_name():
    run = agon.train(named(Nim(7)), set=TINY)
    named(Nim(7, Misere))
    more = {"alphazero.generations": 3}
    for use in (lambda other: other.resume(more), agon.Run.games, agon.Run.player):
        with pytest.raises(agon.AgonError, match="version"):
            use(agon.Run.open(run.id))
    assert run.status()["state"] == "finished"
    assert run.resume(more).games(generation=3)
    named(Nim(7))
    assert agon.Run.open(run.id).player().think("").move in range(3)


def test_the_version_that_stored_runs_hold_stays_as_it_is():
    assert Path(Nim(7).save(".")).read_text().endswith("= 918154857\n")
    assert Path(Kuhn().save(".")).read_text().endswith("= 274247683\n")


def test_only_a_game_that_is_written_here_can_be_saved():
    for name in ("connect_four", "classic_2"):
        with pytest.raises(agon.InputError, match="nothing to save"):
            agon.load_game(name).save(".")


def test_a_changed_game_is_listed_again():
    game = Nim(8)
    assert agon.solve(game).values[0] == -1
    game.stones = 7
    assert agon.solve(game).values[0] == 1


def test_a_game_is_cut_short_only_if_it_says_so():
    game = Nim(9)
    game.max_moves = 4
    for use in (game.check, lambda: agon.nashconv(game, "uniform")):
        with pytest.raises(agon.InputError, match="max_moves"):
            use()
    game.max_moves, game.draws_at_max_moves = 2, True
    assert agon.solve(game).values == [0, 0]


def test_an_illegal_action_is_refused():
    for game in (Nim(), Kuhn(), agon.load_game("connect_four")):
        with pytest.raises(agon.InputError):
            game.new_initial_state().apply_action(7)


def broken(**methods):
    return Nim(5, type("BrokenState", (NimState,), methods))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (broken(legal_actions=lambda _: [3]), "legal_actions gives"),
        (broken(legal_actions=lambda _: []), "legal_actions gives"),
        (broken(current_player=lambda _: 2), "current_player gives"),
        (broken(returns=lambda _: 1), "a number for each"),
        (broken(returns=lambda _: random.choice([[1, -1], [-1, 1], [0, 0]])), "same actions"),
        (broken(returns=lambda _: [2, -2]), "payoffs"),
        (broken(returns=lambda _: [float("nan"), 0]), "a number for each"),
        (broken(encode=lambda _: [0, 1]), "shape"),
        (broken(encode=lambda _: [0.5] * 256), "whole numbers"),
        (broken(encode=lambda _: [256] * 256), "whole numbers"),
        (broken(current_player=lambda _: agon.CHANCE, chance_outcomes=lambda _: [(0, 1)]), "below"),
    ],
)
def test_broken_rules_are_named(game, message):
    with pytest.raises(agon.InputError, match=message):
        game.check()


def test_a_built_in_game_keeps_its_name():
    game = Nim()
    game.name = "connect_four"
    with pytest.raises(agon.InputError, match="already"):
        game.check()


class DiesInDaemons(FailsInDaemons):
    def fail(self):
        os.kill(os.getpid(), signal.SIGKILL)


def test_an_exception_fails_the_run_with_its_traceback():
    with pytest.raises(
        agon.AgonError, match=r"(?s)Traceback.*toy_games.py.*in fail.*a stone is missing"
    ):
        agon.train(Nim(5, FailsInDaemons), set=TINY, run_id="fails")
    assert agon.Run.open("fails").status()["state"] == "failed"


def test_a_crash_fails_the_run_too():
    with pytest.raises(agon.AgonError, match="its Python ended"):
        agon.train(Nim(5, DiesInDaemons), set=TINY)


def test_a_game_that_cannot_be_pickled_leaves_no_run():
    game = Nim(6)
    game.lock = threading.Lock()
    with pytest.raises(agon.InputError, match="pickled"):
        agon.train(game)
    assert not Path("data").exists()


def test_a_run_s_folder_never_chooses_the_code(start_script):
    run = agon.train(Nim(9), set=TINY, wait=False)
    (run.directory / "plugin/other.agon.py").write_text("open('loaded', 'w')")
    stranger = start_script(f"import agon; agon.Run.open({run.id!r}).resume()")
    assert "unknown game" in stranger.communicate()[1]
    run.resume()
    assert not Path("loaded").exists()


def test_a_plug_in_is_a_file_that_makes_a_game():
    Path("mine.agon.py").write_text("import agon\ngame = agon.from_openspiel('nim', name='mine')\n")
    Path("script.py").write_text("raise SystemExit('not a plug-in')")
    agon.load_plugins(".")
    assert agon.load_game("mine").new_initial_state().legal_actions()[:2] == [0, 1]
