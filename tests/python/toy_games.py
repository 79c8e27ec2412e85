import random
import sys

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

import agon

TINY = {
    "alphazero.generations": 2,
    "alphazero.self_play.initial_games": 8,
    "alphazero.self_play.games": 8,
    "alphazero.evaluation.games": 20,
    "alphazero.evaluation.opponent_games": 4,
    "alphazero.evaluation.opponents": ["random"],
}


class NimState(agon.State):
    def __init__(self, stones):
        self.stones, self.player = stones, 0

    def current_player(self):
        return self.player if self.stones else agon.TERMINAL

    def legal_actions(self):
        return range(min(3, self.stones))

    def apply(self, action):
        self.stones -= action + 1
        self.player = 1 - self.player

    def returns(self):
        return [1, -1] if self.player == 1 else [-1, 1]

    def __str__(self):
        return "|" * self.stones


class Nim(agon.Game):
    """Take one to three stones. Whoever takes the last wins, so multiples of 4 are lost."""

    num_actions = 3

    def __init__(self, stones=7, state=NimState):
        self.stones = self.max_moves = stones
        self.state = state

    def new_initial_state(self):
        return self.state(self.stones)

    def action_name(self, action):
        return f"take{action + 1}"


class FailsInDaemons(NimState):
    def apply(self, action):
        if sys.argv == ["-c"]:
            self.fail()
        super().apply(action)

    def fail(self):
        raise KeyError("a stone is missing")


class KuhnState(agon.State):
    def __init__(self):
        self.cards, self.bets = [], ""

    def current_player(self):
        if len(self.cards) < 2:
            return agon.CHANCE
        return agon.TERMINAL if self.bets not in ("", "p", "b", "pb") else len(self.bets) % 2

    def chance_outcomes(self):
        return [(card, 1 / (3 - len(self.cards))) for card in range(3) if card not in self.cards]

    def legal_actions(self):
        return [0, 1]

    def apply(self, action):
        if self.is_chance_node():
            self.cards.append(action)
        else:
            self.bets += "pb"[action]

    def returns(self):
        shown = 1 if self.cards[0] > self.cards[1] else -1
        won = {"pp": shown, "bp": 1, "pbp": -1}.get(self.bets, 2 * shown)
        return [won, -won]

    def information_state_string(self, player=None):
        player = self.current_player() if player is None else player
        return f"{self.cards[player : player + 1]}{self.bets}"


class Kuhn(agon.Game):
    num_actions = 2
    num_chance_actions = 3
    max_moves = 3
    hidden_information = True
    payoffs = (-2, 2)
    zero_sum = True

    def new_initial_state(self):
        return KuhnState()


class Echo(ParallelEnv):
    """Each is paid for saying the number that it sees. "short" leaves early, and may not say 4."""

    possible_agents = ("long", "short")
    max_cycles = 6

    def __init__(self, luck="seed"):
        self.metadata = {"name": f"echo_{luck}"}
        self.luck = luck

    def observation_space(self, agent):
        return spaces.Dict(
            observation=spaces.Discrete(3, start=1), action_mask=spaces.MultiBinary(4)
        )

    def action_space(self, agent):
        return spaces.Discrete(4, start=1)

    def reset(self, seed=None, options=None):
        self.rng = {"seed": random.Random(seed), "global": random, "own": random.Random()}[
            self.luck
        ]
        self.agents, self.steps = list(self.possible_agents), 0
        return self.show(), {agent: {} for agent in self.agents}

    def show(self):
        self.shown = {agent: self.rng.randint(1, 3) for agent in self.agents}
        return {
            agent: {"observation": number, "action_mask": np.int8([1, 1, 1, agent == "long"])}
            for agent, number in self.shown.items()
        }

    def step(self, actions):
        assert sorted(actions) == self.agents and actions.get("short") != 4
        self.steps += 1
        rewards = {agent: float(actions[agent] == self.shown[agent]) for agent in self.agents}
        done = {agent: self.steps == (3 if agent == "short" else 6) for agent in self.agents}
        observations = self.show()
        self.agents = [agent for agent in self.agents if not done[agent]]
        return observations, rewards, done, dict.fromkeys(done, False), {a: {} for a in done}
