"""Trained models, as players."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from agon import _registry
from agon._errors import InputError
from agon._games import Game, State
from agon._loading import LoadedGame, LoadedWorld, prepare_games
from agon._native import PathLike, Place, client_for, core
from agon._runs import Run
from agon._worlds import World

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Thought:
    """A player's choice. A model that does not search gives only `move` and `name`."""

    #: The action, for `State.apply_action`.
    move: int
    #: Its notation.
    name: str
    #: The mover's expected return.
    value: float | None = None
    #: Whether the search has proved that value.
    proven: bool = False
    #: By action: the search's improved policy, and its visits.
    policy: dict[int, float] = field(default_factory=dict, repr=False)
    visits: dict[int, int] = field(default_factory=dict, repr=False)
    #: The best line that it found.
    pv: list[int] = field(default_factory=list, repr=False)


class Player:
    """A trained model. `load_player` gives one."""

    def __init__(
        self,
        client: "core.Client",
        model: str,
        game: str = "",
        threads: int = 1,
        random_seed: int = 0,
    ) -> None:
        self._client = client
        self._name = model
        self._native = core.load_player(client, model, game, threads, random_seed)
        self._playable = self._find_game()

    def __repr__(self) -> str:
        return f"<agon.Player {self._name}>"

    @property
    def game(self) -> Game:
        """What it plays. A world's model has a `world` instead."""
        if not isinstance(self._playable, Game):
            raise InputError(f"{self._name} plays in a world; see its world, and act")
        return self._playable

    @property
    def world(self) -> World:
        if not isinstance(self._playable, World):
            raise InputError(f"{self._name} plays a game with turns; see its game, and think")
        return self._playable

    def think(
        self, state: State | str, *, simulations: int | None = None, seconds: float | None = None
    ) -> Thought:
        """Chooses a move in a position, which may be given by its moves, as in "4 4 3".

        A model of AlphaZero searches until it reaches either limit, by default as `agon analyze`
        does. A model of a game with hidden information draws from its policy.
        """
        if (simulations is not None and simulations < 0) or not (
            seconds is None or 0 < seconds < math.inf
        ):
            raise InputError("simulations must be at least 0, and seconds a number above 0")
        fields = self._native.think(self._native_state(state), simulations, seconds)
        actions = fields.pop("actions", [])
        for key in ("policy", "visits"):
            fields[key] = dict(zip(actions, fields.get(key, []), strict=False))
        return Thought(name=self.game.action_name(fields["move"]), **fields)

    def act(
        self,
        observations: Mapping[str, Any],
        infos: Mapping[str, Mapping[str, Any]] | None = None,
        agents: Iterable[str] | None = None,
    ) -> dict[str, int]:
        """In a world: draws an action for each agent, from what a PettingZoo environment gave.

        An agent that has just left still has an observation, so pass `env.agents` as `agents`.
        """
        world = self.world
        actions = {}
        for name in observations if agents is None else agents:
            if name not in world.agents:
                raise InputError(f"{world.name} has the agents {world.agents}, and not {name!r}")
            agent = world.agents.index(name)
            seen = world._read(agent, observations[name], (infos or {}).get(name) or {})
            if not seen.legal or seen.legal[-1] >= len(world.action_names[agent]):
                raise InputError(f"{name} needs an action_mask that allows one of its actions")
            actions[name] = world._write(
                agent, self._native.act(agent, seen.values.tolist(), list(seen.legal))
            )
        return actions

    def reset(self) -> None:
        """Call it between episodes, so that a recurrent model forgets the last one."""
        self._native.forget()

    def _find_game(self) -> Game | World:
        game = self._native.game()
        if game is not None:
            return _registry.python_game(game.describe()["name"]) or LoadedGame(game)
        world = core.world_of_model(self._client, self._name)
        name = world.describe()["name"]
        return _registry.python_game(name) or LoadedWorld(world, name, [])

    def _native_state(self, state: State | str) -> "core.State":
        game = self.game
        binding = _registry.bind(game)
        rules = binding.game()
        if isinstance(state, str):
            return rules.replay(state)
        if isinstance(state, core.State):
            return state
        if isinstance(game, LoadedGame):
            raise InputError(
                f"it plays Agon's own {game.name}, so it needs a state of player.game, "
                "or the moves' names"
            )
        native = rules.new_state()
        for action in state.history():
            native.apply_action(action + game.num_actions if native.is_chance_node() else action)
        own = binding.turn_rules().fresh_state(native.history())
        if _look(game, state, own) != _look(game, own, own):
            raise InputError(
                f"the state's history does not lead to it in {game.name}; "
                "play its moves from new_initial_state, with apply_action"
            )
        return native


def _look(game: Game, state: State, like: State) -> object:
    """What must be equal in two states of one position. Another game's may not fit the encoder."""
    mover = state.current_player()
    if mover < 0 or type(state) is not type(like):
        return mover, type(state)
    legal = sorted(state.legal_actions())
    return mover, legal, legal == sorted(like.legal_actions()) and game._encoding(state)


def load_player(
    model: PathLike | Run,
    game: str | Game | World | None = None,
    *,
    threads: int = 1,
    random_seed: int = 0,
    **place: "Unpack[Place]",
) -> Player:
    """A run's best model, another such as "RUN:latest", or a model's file.

    A game that is written in Python must have been made in this process, or loaded with
    `load_plugins`. `game` is needed only for a model whose game came from a file, or to choose
    between Python games of one name. `random_seed` decides the player's draws.
    """
    if threads < 1 or random_seed < 0:
        raise InputError("threads must be at least 1, and random_seed at least 0")
    prepare_games()
    if isinstance(game, Game | World):
        game = "" if _registry.bind(game).host else game.name
    if isinstance(model, Run):
        return Player(model._client, model._name, game or "", threads, random_seed)
    return Player(client_for(place), str(model), game or "", threads, random_seed)
