"""OpenSpiel's games, as Agon's. Their states stay OpenSpiel's own."""

import hashlib
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from agon import _plugin_files
from agon._boards import Move, Quantiser, find_board, guess_action_places
from agon._errors import InputError
from agon._games import Game, State, hash_characters
from agon._playable import make_name

# Of the module pyspiel.
SpielGame = Any
SpielState = Any

PROBED_GAMES = 400
PROBED_MOVES = 4000
COMPARED_MOVES = 300
HASHED_VALUES = 512


def from_openspiel(
    game: SpielGame | str, *, name: str | None = None, remember: bool = False
) -> Game:
    """A game from a `pyspiel.Game`, or from a string for `pyspiel.load_game`.

    Its states are `pyspiel.State`s. A simultaneous game is played in turns that hide each other, as
    `pyspiel.convert_to_turn_based` makes them. With `remember`, each player recalls all that it has
    seen and done, even if the game's information states do not; random games usually find that out.
    """
    import pyspiel

    try:
        source = pyspiel.load_game(game) if isinstance(game, str) else game
    except pyspiel.SpielError as error:
        raise InputError(f"OpenSpiel cannot load {game!r}: {str(error).splitlines()[0]}") from None
    if not isinstance(source, pyspiel.Game):
        raise TypeError(f"from_openspiel takes a pyspiel.Game, not a {type(game).__name__}")
    kind = source.get_type()
    if kind.dynamics == pyspiel.GameType.Dynamics.MEAN_FIELD:
        raise InputError(f"{source} is a mean-field game, which has no players to train")
    if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise InputError(
            f"{source} draws its own luck and does not list chance's outcomes, so its games could "
            "not be searched or recorded"
        )
    try:
        return OpenSpielGame(source, name, remember)
    except pyspiel.SpielError as error:
        raise InputError(f"{source} lacks something that Agon needs: {error}") from error


def _default_name(source: SpielGame) -> str:
    kind = source.get_type()
    defaults = kind.parameter_specification
    given = [
        item for item in sorted(source.get_parameters().items()) if defaults.get(item[0]) != item[1]
    ]
    return make_name(f"openspiel_{kind.short_name}", given)


@dataclass
class Probe:
    """What seeded random games show, of all that OpenSpiel does not declare."""

    moves: list[Move] = field(default_factory=list)
    returns: set[float] = field(default_factory=set)
    # Whether one text stands for decisions that a player reached by different choices.
    forgets: bool = False


class OpenSpielGame(Game):
    draws_at_max_moves = True

    def __init__(self, source: SpielGame, name: str | None, remember: bool) -> None:
        import pyspiel

        types = pyspiel.GameType
        self.source = source
        simultaneous = source.get_type().dynamics == types.Dynamics.SIMULTANEOUS
        #: The `pyspiel.Game` whose states it has.
        self.openspiel = game = pyspiel.convert_to_turn_based(source) if simultaneous else source
        kind = game.get_type()
        self.num_players = game.num_players()
        self.hidden_information = (
            simultaneous or kind.information != types.Information.PERFECT_INFORMATION
        )
        # Some games declare too short a length, and end by themselves soon after it.
        self.max_moves = min(
            2 * game.max_game_length() * (self.num_players if simultaneous else 1), 1 << 30
        )
        self.num_chance_actions = game.max_chance_outcomes()
        self.num_actions = game.num_distinct_actions()
        self._choose_views(kind)
        self._choose_shape()
        probe = self._probe()
        self.constructs_keys = self.hidden_information and (
            remember or probe.forgets or not kind.provides_information_state_string
        )
        self.quantiser.settle()
        cells = self.shape[0] * self.shape[1]
        self.action_places = guess_action_places(cells, self.num_actions, probe.moves)
        self._choose_payoffs(probe, zero_sum=kind.utility == types.Utility.ZERO_SUM)
        vars(self)["name"] = name or _default_name(source)

    def new_initial_state(self) -> State:
        return cast(State, self.openspiel.new_initial_state())

    @property
    def num_features(self) -> int:
        return math.prod(self.tensor_shape) if self.tensor_shape else HASHED_VALUES

    def features(self, state: State) -> NDArray[np.float32]:
        """OpenSpiel's own tensor for the mover, flat."""
        if not self.tensor_shape:
            return super().features(state)
        return np.array(self._tensor(state, state.current_player()), np.float32)

    def _choose_views(self, kind: Any) -> None:  # noqa: ANN401
        game = self.openspiel
        self._tensor: Callable[[SpielState, int], list[float]]
        self.tensor_shape: list[int] = []
        if kind.provides_information_state_tensor and (
            self.hidden_information or not kind.provides_observation_tensor
        ):
            self._tensor = lambda state, player: state.information_state_tensor(player)
            self.tensor_shape = game.information_state_tensor_shape()
        elif kind.provides_observation_tensor:
            self._tensor = lambda state, player: state.observation_tensor(player)
            self.tensor_shape = game.observation_tensor_shape()

        self._text: Callable[[SpielState, int], str] = lambda state, player: str(state)
        if kind.provides_information_state_string:
            self._text = lambda state, player: state.information_state_string(player)
        elif kind.provides_observation_string:
            self._text = lambda state, player: state.observation_string(player)
        elif self.tensor_shape:
            self._text = lambda state, player: _digest(str(state.observation_tensor(player)))
        elif self.hidden_information:
            raise InputError(f"{self.source} hides something, but does not say what a player sees")

    def _random_game(
        self, rng: random.Random, choices: int | None
    ) -> Iterator[tuple[SpielState, int | None]]:
        """Each decision with one of its first `choices` actions, and then the end with None."""
        state = self.openspiel.new_initial_state()
        for _ in range(PROBED_MOVES):
            if state.is_terminal():
                yield state, None
                return
            if state.is_chance_node():
                outcomes, probabilities = zip(*state.chance_outcomes(), strict=True)
                action = rng.choices(outcomes, probabilities)[0]
            else:
                action = rng.choice(state.legal_actions()[:choices])
                yield state, action
            state.apply_action(action)

    def _probe(self) -> Probe:
        """It also shows the quantiser each position."""
        probe = Probe()
        rng = random.Random(0)
        earlier_choices: dict[tuple[int, str], object] = {}
        moves = 0
        for number in range(PROBED_GAMES):
            last_choices: dict[int, tuple[str, int]] = {}
            # Games with few choices are longer, and meet each other more often.
            for state, action in self._random_game(rng, 2 if number % 2 else None):
                if action is None:
                    probe.returns.update(state.returns())
                    break
                moves += 1
                player = state.current_player()
                if self.tensor_shape:
                    board = self._board(state, player)
                    self.quantiser.see(board)
                    if self.shape[:2] != (1, 1) and len(probe.moves) < COMPARED_MOVES:
                        child = state.child(action)
                        if child.current_player() >= 0:
                            probe.moves.append(
                                Move.between(action, board, self._board(child, player))
                            )
                if self.hidden_information:
                    text, last = self._text(state, player), last_choices.get(player)
                    probe.forgets |= earlier_choices.setdefault((player, text), last) != last
                    last_choices[player] = (text, action)
            if moves >= PROBED_MOVES:
                break
        return probe

    def _choose_shape(self) -> None:
        """After the tensor's planes is one that marks each player as the mover."""
        import pyspiel

        self.shape = (1, 1, HASHED_VALUES)
        if self.tensor_shape:
            planes_last = self.openspiel.observation_tensor_layout() == pyspiel.TensorLayout.HWC
            self.indices = find_board(self.tensor_shape, self.num_actions, planes_last)
            rows, columns, planes = self.indices.shape
            self.shape = (rows, columns, planes + self.num_players)
        self.quantiser = Quantiser(self.shape[2] - self.num_players)

    def _board(self, state: SpielState, player: int) -> NDArray[np.float32]:
        return np.array(self._tensor(state, player), np.float32)[self.indices]

    def _choose_payoffs(self, probe: Probe, zero_sum: bool) -> None:
        least, most = self.openspiel.min_utility(), self.openspiel.max_utility()
        self.zero_sum = zero_sum and self.num_players > 1
        if self.zero_sum and self.num_players == 2:
            most = max(most, -least)
            least = -most
            if most == 1 and probe.returns <= {-1, 0, 1} and not self.hidden_information:
                return
        self.payoffs = (least, most if most > least else least + 1)

    def _apply(self, state: State, action: int) -> None:
        state.apply_action(action)

    def _child(self, state: State, action: int) -> State:
        return state.child(action)

    def _encoding(self, state: State) -> bytes:
        mover = state.current_player()
        if not self.tensor_shape:
            return hash_characters(f"{mover}{self._observation(state, mover)}", HASHED_VALUES)
        encoding = np.zeros(self.shape, np.uint8)
        encoding[..., : -self.num_players] = self.quantiser(self._board(state, mover))
        encoding[..., mover - self.num_players] = 1
        return bytes(encoding.tobytes())

    def _observation(self, state: State, player: int) -> str:
        return self._text(state, player) if self.hidden_information else str(state)

    def _information_state(self, state: State, player: int) -> str:
        if not self.hidden_information:
            return ""
        if not self.constructs_keys:
            return self._text(state, player) or "start"
        # The player remembers what it saw at each of its turns, and what it then did.
        earlier = self.openspiel.new_initial_state()
        memory = []
        for action in state.history():
            if earlier.current_player() == player:
                memory.append((self._text(earlier, player), action))
            earlier.apply_action(action)
        return f"{self._text(state, player)}\nafter {_digest(repr(memory))}"

    def _source(self) -> str:
        import pyspiel

        kind = type(self.source)
        if (
            self.source.get_type().short_name not in pyspiel.registered_names()
            or kind.__module__ == "__main__"
        ):
            raise InputError(
                f"another process cannot make {self.source} from its name; write a file "
                "NAME.agon.py that sets game = agon.from_openspiel(...), and call load_plugins"
            )
        registration = (
            ""
            if kind.__module__.startswith("pyspiel")
            else _plugin_files.importing(kind.__module__)
        )
        return (
            f"{registration}import agon\n\n"
            f"game = agon.from_openspiel({str(self.source)!r}, name={self.name!r}, "
            f"remember={self.constructs_keys})\n"
        )


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
