"""The games that Agon has, and those of plug-ins."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from agon import _registry
from agon._configs import Settings, overrides_of
from agon._errors import InputError
from agon._games import Game, State
from agon._native import PathLike, Place, client_for, core
from agon._plugins import load_plugins_of_environment
from agon._worlds import Observation, World

if TYPE_CHECKING:
    from typing_extensions import Unpack


class LoadedGame(Game):
    """Its states are written in C++. Chance's outcomes are numbered from `num_actions` up."""

    def __init__(self, native: "core.Game") -> None:
        vars(self).update(native.describe())
        self.shape = cast(tuple[int, int, int], tuple(self.shape))
        self.payoffs = self.payoffs and (self.payoffs[0], self.payoffs[1])
        self._native = native
        _registry.adopt(self, native)

    def new_initial_state(self) -> State:
        return cast(State, self._native.new_state())

    def action_name(self, action: int) -> str:
        return self._native.action_name(action)

    def outcome_name(self, outcome: int) -> str:
        return self._native.action_name(outcome)

    def state_after(self, moves: str) -> State:
        return cast(State, self._native.replay(moves))

    def _encoding(self, state: State) -> bytes:
        return cast("core.State", state).encoding()


class LoadedWorld(World):
    def __init__(self, native: "core.World", name: str, overrides: list[str]) -> None:
        vars(self).update(native.describe(), name=name)
        self.agents = [f"agent_{agent}" for agent in range(len(self.action_names))]
        self.overrides = overrides
        _registry.adopt(self, native)

    def _read(self, agent: int, observation: Any, info: Mapping[str, Any]) -> Observation:  # noqa: ANN401
        values = np.asarray(observation, np.float32)
        if values.shape != (self.observation_sizes[agent],):
            raise InputError(
                f"{self.agents[agent]} observes {self.observation_sizes[agent]} values in "
                f"{self.name}, but was given the shape {values.shape}"
            )
        mask = info.get("action_mask", np.ones(len(self.action_names[agent])))
        return Observation(agent, values, np.flatnonzero(mask).tolist())


def prepare_games() -> None:
    """Makes every game that a name may stand for known to the C++ half."""
    load_plugins_of_environment()
    _registry.register_new_games()


def game_names() -> list[str]:
    """The names that `load_game` and configs know: built in, from plug-ins, and made in Python."""
    prepare_games()
    return core.game_names()


def load_game(name: PathLike, **place: "Unpack[Place]") -> Game:
    """A game such as "hex(size=5)", or that of an .efg or .nfg file, of a config or of a run.

    For a game whose agents move at once, it gives the World that `load_world` would.
    """
    return cast(Game, find_playable(name, place))


def load_world(name: PathLike, set: Settings | None = None, **place: "Unpack[Place]") -> World:
    """A world such as "classic_2", or that of a config or a run.

    `set` changes keys of its config, as in {"temporal.horizon": 20}.
    """
    prepare_games()
    overrides = overrides_of(set)
    return LoadedWorld(
        core.find_world(client_for(place), str(name), overrides), str(name), overrides
    )


def not_a_game(given: object) -> TypeError:
    if isinstance(given, type):
        return TypeError(f"{given.__name__} is a class; give an instance, as in {given.__name__}()")
    kind = f"{type(given).__module__}.{type(given).__name__}"
    return TypeError(f"Agon cannot take a {kind}; see agon.from_openspiel and agon.from_pettingzoo")


def find_playable(game: PathLike | Game | World, place: Place) -> Game | World:
    if isinstance(game, Game | World):
        return game
    if not isinstance(game, str | os.PathLike):
        raise not_a_game(game)
    prepare_games()
    native = core.find_game(client_for(place), str(game))
    if native is None:
        return _registry.python_game(str(game)) or load_world(game, **place)
    return _registry.python_game(native.describe()["name"]) or LoadedGame(native)
