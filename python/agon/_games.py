"""Games with turns, and their positions. The methods of a position have OpenSpiel's names."""

import abc
import copy
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agon._errors import InputError
from agon._playable import Playable

#: What `State.current_player` gives when a die is rolled or a card is drawn.
CHANCE = -1
#: What it gives once the game has ended.
TERMINAL = -4


class State(abc.ABC):
    """A position. A game of your own needs a subclass with the four abstract methods."""

    _history: tuple[int, ...] = ()

    @abc.abstractmethod
    def current_player(self) -> int:
        """A player, counted from 0; or CHANCE; or TERMINAL. Turns need not alternate."""

    @abc.abstractmethod
    def legal_actions(self) -> Sequence[int]:
        """What the player to move may do: at least one number below `Game.num_actions`."""

    @abc.abstractmethod
    def apply(self, action: int) -> None:
        """Changes the position by a legal action or an outcome of chance. It draws no numbers."""

    @abc.abstractmethod
    def returns(self) -> Sequence[float]:
        """What each player has won, once the game has ended. See `Game.payoffs`."""

    def chance_outcomes(self) -> Sequence[tuple[int, float]]:
        """Pairs of an outcome, below `Game.num_chance_actions`, and its probability."""
        raise NotImplementedError(
            f"{type(self).__name__} needs chance_outcomes, since chance moves"
        )

    def information_state_string(self, player: int | None = None) -> str:
        """With hidden information: all that a player, by default the mover, has seen and done.

        Another game may give a text that is equal only for positions with the same future.
        """
        return ""

    def encode(self) -> ArrayLike | None:
        """The network's input: what the mover knows, as whole numbers from 0 to 255.

        It has `Game.shape`, or is flat. The default, None, has Agon hash the characters of the
        information state or, if there is none, of `str(state)`.
        """
        return None

    def __str__(self) -> str:
        """The whole position, for people. By default, the actions so far."""
        return " ".join(map(str, self._history))

    def clone(self) -> "State":
        """A copy that shares nothing but the game. Override it to be faster than `deepcopy`."""
        return copy.deepcopy(self)

    def is_terminal(self) -> bool:
        return self.current_player() == TERMINAL

    def is_chance_node(self) -> bool:
        return self.current_player() == CHANCE

    def history(self) -> list[int]:
        """The actions so far, and chance's outcomes among them."""
        return list(self._history)

    def move_number(self) -> int:
        """The length of the history."""
        return len(self._history)

    def apply_action(self, action: int) -> None:
        """Plays a legal action. Call this and not `apply`, so that the history is kept."""
        if self.is_chance_node():
            legal = [outcome for outcome, _ in self.chance_outcomes()]
        else:
            legal = [] if self.is_terminal() else list(self.legal_actions())
        if action not in legal:
            raise InputError(f"{action!r} is not legal here; the legal actions are {legal}")
        self._play(action)

    def child(self, action: int) -> "State":
        """The position after an action."""
        child = self._copy()
        child.apply_action(action)
        return child

    def _play(self, action: int) -> None:
        self.apply(action)
        self._history += (action,)

    def _copy(self) -> "State":
        """An overridden `clone` may know nothing of the history."""
        twin = self.clone()
        twin._history = self._history
        return twin


class Game(Playable, abc.ABC):
    """Rules under which one player, or chance, moves at a time. They must not change once made.

    A game of your own is a subclass that has `num_actions`, `max_moves` and `new_initial_state`.
    """

    #: The players' actions are numbered from 0 to below this.
    num_actions: int
    #: The most moves that the players make in one game, in all. Chance's do not count.
    max_moves: int
    #: Whether a game that would be longer ends there with returns of 0. Otherwise it is an error.
    draws_at_max_moves: bool = False
    #: From 1 to 8.
    num_players: int = 2
    #: Such as 6 for a die.
    num_chance_actions: int = 0
    #: The rows, columns and planes of `State.encode`.
    shape: tuple[int, int, int] = (1, 1, 256)
    #: Set it if a player cannot see all of a position, and give `State.information_state_string`.
    hidden_information: bool = False
    #: The least and the most return. With None, a winner gets 1, the others share a loss of 1, and
    #: in a draw all get 0.
    payoffs: tuple[float, float] | None = None
    #: With `payoffs`: whether the returns always sum to 0.
    zero_sum: bool = False
    #: For each action: its cell of `shape`, counted row by row, or -1; and which of that cell's
    #: kinds of action it is. A network then learns faster. Cells in order are found without it.
    action_places: Sequence[tuple[int, int]] | None = None

    @abc.abstractmethod
    def new_initial_state(self) -> State:
        """The starting position."""

    def action_name(self, action: int) -> str:
        """An action's notation, without spaces or commas. By default, its number."""
        return str(action)

    def outcome_name(self, outcome: int) -> str:
        """The same for an outcome of chance. It differs from every action's."""
        return f"c{outcome}"

    def state_after(self, moves: str) -> State:
        """The position after some moves, given by their names, as in "4 4 3"."""
        from agon._registry import bind

        bound = bind(self)
        return bound.turn_rules().fresh_state(bound.game().replay(moves).history())

    def check(self, playouts: int = 200) -> None:
        """Plays random games, and raises an error for the first promise that the rules break."""
        from agon._registry import bind

        bind(self).game().check(playouts)

    @property
    def num_features(self) -> int:
        """The length of `features`."""
        return math.prod(self.shape)

    def features(self, state: State) -> NDArray[np.float32]:
        """The row that `nashconv` gives a PyTorch module for this position: its flat encoding."""
        return np.frombuffer(self._encoding(state), np.uint8).astype(np.float32)

    def _apply(self, state: State, action: int) -> None:
        """The action is known to be legal, as it is for `_child`."""
        state._play(action)

    def _child(self, state: State, action: int) -> State:
        child = state._copy()
        child._play(action)
        return child

    def _encoding(self, state: State) -> bytes:
        given = state.encode()
        if given is None:
            text = self._information_state(state, state.current_player())
            return hash_characters(
                text or f"{state.current_player()}{state}", math.prod(self.shape)
            )
        values = np.frombuffer(given, np.uint8) if isinstance(given, bytes) else np.asarray(given)
        if values.shape != tuple(self.shape) and (
            values.ndim > 2 or values.size != math.prod(self.shape)
        ):
            raise InputError(
                f"encode gives the shape {values.shape}, but the game has {self.shape}"
            )
        encoding = values.astype(np.uint8)
        if not (encoding == values).all():
            raise InputError("encode must give whole numbers from 0 to 255")
        return bytes(encoding.tobytes())

    def _information_state(self, state: State, player: int) -> str:
        text = state.information_state_string(player)
        if self.hidden_information and not text and player == state.current_player():
            raise InputError("with hidden_information, information_state_string must not be empty")
        return text

    def _observation(self, state: State, player: int) -> str:
        """What `agon play` shows a person in that seat."""
        return self._information_state(state, player) if self.hidden_information else str(state)


def hash_characters(text: str, size: int) -> bytes:
    """Marks one of `size` values for each character and its place in the text."""
    characters = np.frombuffer(text.encode(), np.uint8)
    keys = (np.arange(len(characters), dtype=np.uint64) << np.uint64(8)) + characters
    # Multiplicative hashing, twice, so that neighbouring keys land far apart.
    odd = np.uint64(0x9E3779B97F4A7C15)
    keys *= odd
    keys = ((keys ^ (keys >> np.uint64(32))) * odd) >> np.uint64(32)
    encoding = np.zeros(size, np.uint8)
    encoding[keys % np.uint64(size)] = 1
    return bytes(encoding.tobytes())
