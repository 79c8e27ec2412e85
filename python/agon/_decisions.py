"""A game's decisions, listed once, in the forms in which policies are asked about them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agon._games import Game
from agon._native import core
from agon._registry import Binding
from agon._worlds import Observation, World

# A game with more decisions has their states made again for each policy.
MOST_KEPT_DECISIONS = 100_000


class Batch:
    """Some of one player's decisions."""

    def __init__(self, game: Game | World, binding: Binding, native: "core.Batch") -> None:
        self.game = game
        self.binding = binding
        self.native = native
        self.player = native.player
        self._states: list[Any] = []
        self._moves = 0

    @property
    def num_actions(self) -> int:
        game = self.game
        return game.num_actions if isinstance(game, Game) else len(game.action_names[self.player])

    def states(self) -> list[Any]:
        """States or, in a world, Observations."""
        if isinstance(self.game, World):
            rows = zip(self.features.copy(), self.native.legal, strict=True)
            return [Observation(self.player, values, legal) for values, legal in rows]
        # An earlier policy may have played moves on them.
        if not self._states or self._count_moves() != self._moves:
            self._states = self._new_states()
            self._moves = self._count_moves()
        return self._states

    @functools.cached_property
    def features(self) -> NDArray[np.float32]:
        if isinstance(self.game, Game):
            return np.stack([self.game.features(state) for state in self.states()])
        size = self.game.observation_sizes[self.player]
        return np.frombuffer(self.native.observations, np.float32).reshape(-1, size)

    @functools.cached_property
    def legal_mask(self) -> NDArray[np.bool_]:
        all_legal = self.native.legal
        mask = np.zeros((len(all_legal), self.num_actions), bool)
        for row, legal in zip(mask, all_legal, strict=True):
            row[legal] = True
        return mask

    def _count_moves(self) -> int:
        return sum([state.move_number() for state in self._states])

    def _new_states(self) -> list[Any]:
        host = self.binding.host
        if host is None:
            return self.native.states or [
                self._replay(history) for history in self.native.histories
            ]
        rules = self.binding.turn_rules()
        return [rules.fresh_state(history) for history in self.native.histories]

    def _replay(self, history: list[int]) -> "core.State":
        state = self.binding.game().new_state()
        for action in history:
            state.apply_action(action)
        return state


class Decisions:
    def __init__(self, game: Game | World, binding: Binding, max_states: int) -> None:
        self.game = game
        self.binding = binding
        native = binding.native
        self.listing = (
            core.list_game(native, max_states)
            if isinstance(native, core.Game)
            else core.list_world(native, max_states)
        )
        self.players = game.num_players if isinstance(game, Game) else len(game.agents)
        self._kept: list[Batch] = []

    def for_each_batch(self, visit: Callable[[Batch], None]) -> None:
        if sum(map(self.listing.decisions, range(self.players))) > MOST_KEPT_DECISIONS:
            self.listing.for_each_batch(
                lambda native: visit(Batch(self.game, self.binding, native))
            )
            return
        if not self._kept:
            natives: list[core.Batch] = []
            self.listing.for_each_batch(natives.append)
            self._kept = [Batch(self.game, self.binding, native) for native in natives]
        for batch in self._kept:
            visit(batch)


_last_listed: list[tuple[int, Decisions]] = []


def decisions_of(game: Game | World, binding: Binding, max_states: int) -> Decisions:
    """The last few games stay listed."""
    for limit, decisions in _last_listed:
        if decisions.binding is binding and limit <= max_states:
            return decisions
    decisions = Decisions(game, binding, max_states)
    _last_listed[:] = [(max_states, decisions), *_last_listed[:3]]
    return decisions
