import random

import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import exploitability
from pytest import approx
from toy_games import TINY

import agon

# Agon ships none of them.
GAMES = [
    "tiny_hanabi",
    "sheriff(max_bribe=2,max_items=2,num_rounds=2)",
    "first_sealed_auction(players=3,max_value=4)",
    "lewis_signaling",
    "trade_comm(num_items=3)",
    "matching_pennies_3p",
    "blotto(players=3,coins=4)",
    "matrix_shapleys_game",
    "oshi_zumo(coins=4,size=1,horizon=3)",
    "battleship(board_width=2,board_height=2,ship_sizes=[2],ship_values=[1],num_shots=2)",
    "clobber(rows=3,columns=3)",
    "nim(pile_sizes=1;2;3)",
]


def random_policy(game, seed):
    rng = random.Random(seed)
    policy = policies.TabularPolicy(game)
    for row, mask in zip(policy.action_probability_array, policy.legal_actions_mask, strict=True):
        row[:] = [rng.random() ** 3 * legal for legal in mask]
        row /= row.sum()
    return policy


@pytest.mark.parametrize("name", GAMES)
def test_nashconv_agrees_with_openspiel_s(name):
    game = agon.from_openspiel(pyspiel.load_game(name))
    theirs = pyspiel.load_game_as_turn_based(name)
    uniform = policies.UniformRandomPolicy(theirs)
    for given, policy in [("uniform", uniform), *((random_policy(theirs, s),) * 2 for s in (1, 2))]:
        expected = exploitability.nash_conv(theirs, policy, return_only_nash_conv=False)
        measured = agon.nashconv(game, given)
        assert measured.mode == "exact"
        assert measured.nashconv == approx(expected.nash_conv, abs=1e-8)
        assert measured.gains == approx(list(expected.player_improvements), abs=1e-8)


@pytest.mark.parametrize(
    "name", ["backgammon", "chess", "hanabi", "markov_soccer", "dark_hex_ir", "2048", "gomoku"]
)
def test_games_of_every_kind_keep_agon_s_promises(name):
    game = agon.from_openspiel(name)
    game.check(1)
    assert game.name == f"openspiel_{name}"


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("clobber", {0: (0, 0), 7: (1, 3)}),
        ("breakthrough", {13: (1, 1)}),
        ("go(board_size=5)", {24: (24, 0), 25: (-1, 0)}),
        ("connect_four", None),
        ("chess", None),
    ],
)
def test_actions_that_are_numbered_by_cell_get_their_places(name, places):
    found = agon.from_openspiel(name).action_places
    assert (found and {action: found[action] for action in places}) == places


def test_a_player_that_would_forget_is_given_a_memory():
    forgetful, whole = (
        agon.from_openspiel(f"liars_dice{end}(dice_sides=3)") for end in ("_ir", "")
    )
    assert agon.nashconv(forgetful, "uniform").gains == approx(
        agon.nashconv(whole, "uniform").gains
    )


def test_a_hidden_game_that_is_too_large_to_list_gets_ppo():
    small, large = (agon.from_openspiel(name) for name in ("kuhn_poker", "oshi_zumo"))
    assert agon.train(small, wait=False).config()["equilibrium"]["algorithm"] == "cfr"
    run = agon.train(large, set={"equilibrium.ppo.total_timesteps": 4096})
    assert run.config()["equilibrium"]["algorithm"] == "ppo"


def test_parameters_are_part_of_the_name():
    plain, spelled_out, other = (
        agon.from_openspiel(f"clobber({rows})").name for rows in ("", "rows=5", "rows=4")
    )
    assert plain == spelled_out != other


@pytest.mark.parametrize(
    ("name", "message"),
    [("mfg_garnet", "mean-field"), ("tarok", "own luck"), ("no_such_game", "cannot load")],
)
def test_what_cannot_be_played_is_refused(name, message):
    with pytest.raises(agon.InputError, match=message):
        agon.from_openspiel(name)


def test_a_board_game_trains_and_its_model_plays_openspiel_s_states(cli):
    theirs = pyspiel.load_game("clobber(rows=3,columns=4)")
    run = agon.train(agon.from_openspiel(theirs), set=TINY)
    player = agon.load_player(run.directory)
    state = theirs.new_initial_state()
    while not state.is_terminal():
        thought = player.think(state, simulations=16)
        assert thought.move in state.legal_actions()
        state.apply_action(thought.move)
    assert thought.proven and thought.value == 1
    cli("verify", run.id, "--plugin-dir", run.directory / "plugin")
    with pytest.raises(agon.InputError, match="does not lead to it"):
        player.think(pyspiel.load_game("clobber(rows=2,columns=4)").new_initial_state())


def test_a_card_game_trains_towards_its_equilibrium():
    game = agon.from_openspiel("leduc_poker")
    run = agon.train(game, set={"equilibrium.cfr.iterations": 200})
    assert agon.nashconv(game, run).nashconv < 0.1


def test_a_game_that_openspiel_has_in_python_trains():
    import open_spiel.python.games  # noqa: F401, since importing registers them.

    game = agon.from_openspiel("python_kuhn_poker")
    assert agon.nashconv(game, agon.train(game)).nashconv < 0.01
