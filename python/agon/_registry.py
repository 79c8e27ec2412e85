"""Which game of this process each name stands for, and what the C++ half holds of each game."""

import contextlib
import weakref
from dataclasses import dataclass

from agon._errors import InputError
from agon._games import Game
from agon._host import Host
from agon._native import client_for, core
from agon._playable import Playable, newly_made
from agon._turn_rules import TurnRules
from agon._worlds import World


@dataclass(eq=False)
class Binding:
    native: "core.Game | core.World"
    # Only for a game that is written in this process.
    host: Host | None = None
    # How often the game's attributes had been set.
    changes: int = 0

    def game(self) -> "core.Game":
        assert isinstance(self.native, core.Game)
        return self.native

    def turn_rules(self) -> TurnRules:
        assert self.host is not None and isinstance(self.host.rules[0], TurnRules)
        return self.host.rules[0]


# By the game's id, while it lives.
_bindings: dict[int, Binding] = {}
_by_name: dict[str, Game | World] = {}


def adopt(game: Playable, native: "core.Game | core.World", host: Host | None = None) -> None:
    _bindings[id(game)] = Binding(native, host, game._changes)
    weakref.finalize(game, _bindings.pop, id(game), None)


def bind(game: Game | World) -> Binding:
    """From now on, the game's name stands for it."""
    binding = _bindings.get(id(game))
    if binding is not None and binding.host is None:
        return binding
    unchanged = binding.host if binding is not None and binding.changes == game._changes else None
    if unchanged and _by_name.get(game.name) is game:
        return _bindings[id(game)]
    host = unchanged or Host([game])
    if game.name not in _by_name and game.name in core.game_names():
        raise InputError(f"there is a game called {game.name} already; give this one another name")
    core.register_games(host.describe(), host.answer_in_process)
    _by_name[game.name] = game
    if not unchanged:
        client = client_for({})
        adopt(
            game, core.find_game(client, game.name) or core.find_world(client, game.name, []), host
        )
    return _bindings[id(game)]


def version_of(game: Playable) -> int:
    assert isinstance(game, Game | World)
    host = bind(game).host
    if host is None:
        raise InputError(f"{game.name} is not written in this Python, so there is nothing to save")
    return host.versions[0]


def register_new_games() -> None:
    """Of several with one name, the newest has it."""
    while newly_made:
        game = newly_made.popleft()
        if id(game) not in _bindings and isinstance(game, Game | World):
            # One that is broken or half made says so when it is itself used.
            with contextlib.suppress(Exception):
                bind(game)


def python_game(name: str) -> Game | World | None:
    return _by_name.get(name)
