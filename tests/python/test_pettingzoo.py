import random

import numpy as np
import pytest
from mpe2.simple_spread import simple_spread
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pytest import approx
from toy_games import Echo

import agon


def all_worlds():
    return [name for name in agon.game_names() if isinstance(agon.load_game(name), agon.World)]


def mean_returns(env, act, episodes):
    totals = dict.fromkeys(env.possible_agents, 0.0)
    for seed in range(episodes):
        observations, infos = env.reset(seed=seed)
        while env.agents:
            actions = act(observations, infos, env.agents)
            observations, rewards, _, _, infos = env.step(actions)
            for agent, reward in rewards.items():
                totals[agent] += reward / episodes
    return totals


@pytest.mark.filterwarnings("error")
def test_every_world_passes_pettingzoo_s_tests():
    worlds = all_worlds()
    assert len(worlds) >= 13
    for name in worlds:
        parallel_api_test(agon.pettingzoo_env(name), num_cycles=1100)
        parallel_seed_test(lambda name=name: agon.pettingzoo_env(name))


def test_an_environment_plays_the_game_that_nashconv_measures():
    def policy(observation):
        stag = 0.9 if observation.values[observation.agent] else 0.3
        return {0: 1 - stag, 1: stag}

    env = agon.pettingzoo_env("stag_hunt", set={"temporal.horizon": 4, "temporal.reward": "payoff"})
    rng = random.Random(0)

    def act(observations, *_):
        seen = [
            agon.Observation(i, values, [0, 1]) for i, values in enumerate(observations.values())
        ]
        return {f"agent_{o.agent}": int(rng.random() < policy(o)[1]) for o in seen}

    played = mean_returns(env, act, 4000)
    assert list(played.values()) == approx(agon.nashconv(env.world, policy).values, abs=0.2)


def test_a_wrong_step_is_refused():
    env = agon.pettingzoo_env("classic_2")
    with pytest.raises(agon.InputError, match="reset"):
        env.step({"agent_0": 0, "agent_1": 0})
    env.reset()
    for actions in ({"agent_0": 0}, {"agent_0": 0, "agent_1": 5}, {"agent_0": -1, "agent_1": 0}):
        with pytest.raises(agon.InputError):
            env.step(actions)


def test_a_world_s_model_acts_in_its_environment():
    player = agon.train("smoke/classic_2").player()
    env = agon.pettingzoo_env(player.world)
    assert player.act(*env.reset(seed=1)).keys() == {"agent_0", "agent_1"}


@pytest.mark.parametrize("luck", ["seed", "global"])
def test_an_environment_with_masks_and_leavers_is_learned(luck, cli):
    world = agon.from_pettingzoo(lambda: Echo(luck))
    run = agon.train(world, set={"temporal.total_timesteps": 30_000})
    returns = mean_returns(Echo(luck), run.player().act, 50)
    # Uniform play gets 1.5 and 1.
    assert returns["long"] > 4.5 and returns["short"] > 2.2
    assert run.results()[0]["training_return_0"] > 4
    cli("verify", run.id, "--plugin-dir", run.directory / "plugin")


def test_using_an_environment_leaves_the_global_generators_alone():
    env = agon.pettingzoo_env(agon.from_pettingzoo(lambda: Echo("global")))
    before = random.getstate(), np.random.get_state()[1].tolist()
    env.reset(seed=1)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


@pytest.mark.parametrize(
    ("make_env", "message"),
    [
        (lambda: Echo("own"), "same seed"),
        (Echo(), "a function"),
        (simple_spread.env, "AEC"),
        (lambda: simple_spread.parallel_env(N=5), "5 agents"),
        (lambda: simple_spread.parallel_env(continuous_actions=True), "Discrete"),
    ],
)
def test_what_cannot_be_trained_is_refused(make_env, message):
    with pytest.raises(agon.InputError, match=message):
        agon.from_pettingzoo(make_env)
