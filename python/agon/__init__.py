"""Trains game-playing agents against each other, and measures how exploitable they are.

>>> import agon
>>> game = agon.load_game("kuhn_poker")
>>> round(agon.nashconv(game, "uniform").nashconv, 4)
0.9167
"""

from agon._errors import AgonError, InputError, NotFoundError, TooLargeError
from agon._games import CHANCE, TERMINAL, Game, State
from agon._loading import game_names, load_game, load_world
from agon._nashconv import NashConv, Solution, Table, nashconv, solve
from agon._openspiel import from_openspiel
from agon._pettingzoo import from_pettingzoo, pettingzoo_env
from agon._players import Player, Thought, load_player
from agon._plugins import load_plugins
from agon._policies import batched
from agon._runs import Run, summary
from agon._training import sweep, train
from agon._worlds import Observation, World

__all__ = [
    "CHANCE",
    "TERMINAL",
    "AgonError",
    "Game",
    "InputError",
    "NashConv",
    "NotFoundError",
    "Observation",
    "Player",
    "Run",
    "Solution",
    "State",
    "Table",
    "Thought",
    "TooLargeError",
    "World",
    "batched",
    "from_openspiel",
    "from_pettingzoo",
    "game_names",
    "load_game",
    "load_player",
    "load_plugins",
    "load_world",
    "nashconv",
    "pettingzoo_env",
    "solve",
    "summary",
    "sweep",
    "train",
]

# Tracebacks show these names, and saved games refer to them.
for _class in (AgonError, InputError, NotFoundError, TooLargeError, Game, State):
    _class.__module__ = __name__
