import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from pytest import approx

import agon


def uniform(state):
    legal = state.legal_actions()
    return dict.fromkeys(legal, 1 / len(legal))


def test_known_values():
    assert agon.nashconv("kuhn_poker", "uniform").nashconv == approx(11 / 12)
    assert agon.nashconv("leduc_poker", uniform).nashconv == approx(4.747222222)
    assert agon.nashconv("classic_2", uniform).nashconv == approx(1.022717, abs=1e-6)


def test_a_solution_is_a_table_for_python_and_for_the_command(cli):
    solution = agon.solve("kuhn_poker", target=1e-6)
    assert solution.nashconv <= 1e-6
    assert solution.values[0] == approx(-1 / 18, abs=1e-5)
    solution.policy.save("kuhn.json")
    assert cli("nashconv", "kuhn_poker", "--policy", "kuhn.json", "--json")[0]["nashconv"] <= 1e-6
    for form in (
        solution.policy,
        pickle.loads(pickle.dumps(solution.policy)),
        solution.policy[0] | solution.policy[1],
        Path("kuhn.json"),
        json.loads(Path("kuhn.json").read_text()),
    ):
        assert agon.nashconv("kuhn_poker", form).nashconv == approx(solution.nashconv, abs=1e-12)
    mixed = agon.nashconv("kuhn_poker", [solution.policy[0], "uniform"])
    assert mixed.best_response_values[1] == approx(1 / 18, abs=1e-5)


@pytest.mark.parametrize("head", [torch.nn.Identity(), torch.nn.Softmax(1), torch.nn.LogSoftmax(1)])
def test_a_module_is_asked_in_batches_and_agrees_with_one_state_at_a_time(head):
    torch.manual_seed(0)
    game = agon.load_game("leduc_poker")
    linear = torch.nn.Linear(game.num_features, game.num_actions).double()
    module = torch.nn.Sequential(linear, torch.nn.Dropout(0.5), head)
    calls = []
    module.register_forward_hook(lambda *_: calls.append(1))

    def logits(states):
        return linear(torch.tensor(np.stack([game.features(state) for state in states])).double())

    def one_by_one(state):
        legal = state.legal_actions()
        return dict(zip(legal, logits([state])[0, legal].softmax(0).tolist(), strict=True))

    expected = approx(agon.nashconv(game, one_by_one).nashconv, abs=1e-9)
    assert agon.nashconv(game, module).nashconv == expected
    assert agon.nashconv(game, agon.batched(logits)).nashconv == expected
    assert len(calls) == 2
    assert module.training


def test_a_policy_may_change_its_state_or_reuse_its_answer():
    game = agon.load_game("leduc_poker")
    answer = {}

    def careless(state):
        answer.clear()
        answer.update(uniform(state))
        state.apply_action(state.legal_actions()[0])
        return answer

    for _ in range(2):
        assert agon.nashconv(game, careless).nashconv == approx(4.747222222)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda _: {0: 0.5, 1: 0.6}, "sum"),
        (lambda _: {0: -0.5, 1: 1.5}, "information state"),
        (lambda _: {0: float("nan"), 1: 1}, "information state"),
        (lambda _: {0: 0.5, 7: 0.5}, "illegal action 7"),
        (lambda _: {"bet": 1}, "actions' numbers"),
        (lambda _: None, "action: probability"),
        (lambda _: 1, "action: probability"),
        ({}, "lacks the information state"),
        (["uniform"], "has 2 players"),
        (7, "cannot be"),
        (agon.batched(lambda states: np.zeros((len(states), 5))), "shape"),
        (agon.batched(lambda states: np.full((len(states), 2), np.nan)), "no legal action"),
        (agon.batched(lambda states: [{0: 1}]), "1 answers"),
    ],
)
def test_a_wrong_policy_is_refused(policy, message):
    with pytest.raises(agon.InputError, match=message):
        agon.nashconv("kuhn_poker", policy)


def test_a_policy_s_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        agon.nashconv("kuhn_poker", lambda _: 1 / 0)


def test_a_large_game_is_sampled_or_refused():
    with pytest.raises(agon.TooLargeError, match="max_states"):
        agon.nashconv("connect_four", uniform, max_states=1000)
    world = agon.load_world("smoke/classic_2", set={"nashconv.episodes": 50})
    sampled = agon.nashconv(world, "uniform", max_states=10)
    assert sampled.mode == "sampled"
    assert sampled.details["episodes"] == 50
