"""What a few seeded games show of rules that are written in Python.

Their digest becomes part of the rules' version, so that a run or a model refuses rules that have
been edited, or others of the same name. Stored runs hold it, so it must never come out differently.
"""

import contextlib
import random
import zlib
from array import array
from dataclasses import dataclass

import numpy as np

from agon._errors import InputError
from agon._games import CHANCE
from agon._turn_rules import TurnRules
from agon._world_rules import Episode, PettingZooWorld

GAMES = 12
MOST_MOVES = 600
# So that the last bits of another machine's arithmetic do not count.
DECIMALS = 3


@dataclass(frozen=True)
class Sample:
    digest: int
    # Knuth's estimate of the positions in the game's tree. It tends to be low.
    positions: float = 0


def sample_rules(rules: TurnRules | PettingZooWorld) -> Sample:
    """A fault in them is left for whoever meets it in play, which says more."""
    first = second = Sample(0)
    with contextlib.suppress(Exception):
        if isinstance(rules, PettingZooWorld):
            return _sample_world(rules)
        first, second = _sample_game(rules), _sample_game(rules)
    if first != second:
        raise InputError(
            "the same actions lead to different positions of the game. Luck must come from "
            "chance_outcomes, and states must share nothing that changes"
        )
    return first


def _numbers(values: object) -> bytes:
    return bytes((np.round(np.asarray(values, np.float64), DECIMALS) + 0.0).tobytes())


def _sample_game(rules: TurnRules) -> Sample:
    game = rules.game
    draw = random.Random(0).random
    digest, moves = 0, 0
    estimates: list[float] = []
    while len(estimates) < GAMES and moves < MOST_MOVES:
        state = game.new_initial_state()
        width, positions = 1.0, 0.0
        while not state.is_terminal() and moves < MOST_MOVES:
            if state.current_player() == CHANCE:
                outcomes = rules.outcomes(state)
                choices, seen = list(outcomes), _numbers(list(outcomes.values()))
            else:
                choices, seen = rules.legal(state), game._encoding(state)
            listed = array("i", [state.current_player(), *choices]).tobytes()
            digest = zlib.crc32(listed + seen, digest)
            positions += width
            width *= len(choices)
            moves += 1
            game._apply(state, choices[int(draw() * len(choices))])
        if state.is_terminal():
            digest = zlib.crc32(_numbers(rules.returns(state)), digest)
        estimates.append(positions)
    return Sample(digest, sum(estimates) / len(estimates))


def _sample_world(world: PettingZooWorld) -> Sample:
    draw = random.Random(0).random
    digest = world.horizon
    env = world.make_env()
    for seed in range(GAMES):
        episode = Episode(world, env, seed)
        while not episode.over and episode.steps < MOST_MOVES // GAMES:
            episode.step([legal[int(draw() * len(legal))] for legal in episode.legal])
            digest = zlib.crc32(_numbers(episode.rewards) + _numbers(episode.observations), digest)
    return Sample(digest)
