"""A Game's answers to the C++ half, which trusts their ranges and sizes."""

import math
import operator
import random
import struct
from array import array
from collections.abc import Callable, Iterable
from typing import Any

from agon._errors import InputError
from agon._games import CHANCE, TERMINAL, Game, State

# The C++ half's numbers for movers.
NOBODY = -1
ITS_CHANCE = -2
ACTION_BYTES = 4
MOVER_AND_COUNT = struct.Struct("iI")
# Up to twice as many are kept.
CACHED_STATES = 10_000
TOLERANCE = 1e-6


class TurnRules:
    """A history is bytes of 32-bit actions, with chance's numbered from `num_actions` up."""

    def __init__(self, game: Game) -> None:
        for needed in ("num_actions", "max_moves"):
            if not hasattr(game, needed):
                raise InputError(f"{type(game).__name__} needs the attribute {needed}")
        if len(game.shape) != 3:
            raise InputError(f"shape needs rows, columns and planes, but is {game.shape}")
        self.game = game
        self.recent: dict[bytes, State] = {}
        self.older: dict[bytes, State] = {}
        # In the order of the C++ half's questions.
        self.answers: list[Callable[[State, int, bytes], bytes]] = [
            lambda state, _, history: self.position(state, history),
            lambda state, _, __: game._encoding(state),
            lambda state, _, __: bytes([self.can_win(state)]) + game._encoding(state),
            lambda state, _, __: str(state).encode(),
            lambda state, player, _: game._observation(state, player).encode(),
            lambda state, player, _: game._information_state(state, player).encode(),
            self.play_out,
        ]

    def describe(self) -> dict[str, Any]:
        game = self.game
        counts = ("num_actions", "num_chance_actions", "num_players", "max_moves")
        return {key: operator.index(getattr(game, key)) for key in counts} | {
            "name": game.name,
            "simultaneous": False,
            "action_names": [str(game.action_name(action)) for action in range(game.num_actions)]
            + [str(game.outcome_name(outcome)) for outcome in range(game.num_chance_actions)],
            "shape": [operator.index(length) for length in game.shape],
            "hidden_information": bool(game.hidden_information),
            "payoffs": None if game.payoffs is None else [float(limit) for limit in game.payoffs],
            "zero_sum": bool(game.zero_sum),
            "action_places": [[int(cell), int(kind)] for cell, kind in game.action_places or []],
        }

    def answer(self, question: int, argument: int, history: bytes) -> bytes:
        return self.answers[question](self.shared_state(history), argument, history)

    def shared_state(self, history: bytes) -> State:
        """It must not be changed."""
        state = self.recent.get(history)
        if state is not None:
            return state
        known = len(history)
        while state is None and known >= 0:
            state = self.recent.get(history[:known]) or self.older.get(history[:known])
            known -= ACTION_BYTES
        state = self.after(
            state or self.game.new_initial_state(), array("i", history[known + ACTION_BYTES :])
        )
        self.keep(history, state)
        return state

    def keep(self, history: bytes, state: State) -> None:
        if len(self.recent) == CACHED_STATES:
            self.recent, self.older = {}, self.recent
        self.recent[history] = state

    def fresh_state(self, history: Iterable[int]) -> State:
        return self.after(self.game.new_initial_state(), history)

    def after(self, start: State, actions: Iterable[int]) -> State:
        first_outcome = self.game.num_actions
        state = start
        for number in actions:
            action = number if number < first_outcome else number - first_outcome
            if state is start:
                state = self.game._child(start, action)
            else:
                self.game._apply(state, action)
        return state

    def position(self, state: State, history: bytes) -> bytes:
        mover = TERMINAL if state.is_terminal() else state.current_player()
        if mover == TERMINAL:
            return MOVER_AND_COUNT.pack(NOBODY, 0) + array("d", self.returns(state)).tobytes()
        if mover == CHANCE:
            outcomes = self.outcomes(state)
            actions = array("i", [self.game.num_actions + outcome for outcome in outcomes])
            probabilities = array("d", outcomes.values())
            return (
                MOVER_AND_COUNT.pack(ITS_CHANCE, len(actions))
                + bytes(actions)
                + bytes(probabilities)
            )
        if mover not in range(self.game.num_players):
            raise InputError(
                f"current_player gives {mover!r}, which is not one of the {self.game.num_players} "
                "players, agon.CHANCE or agon.TERMINAL"
            )
        most = self.game.max_moves
        could_be_too_long = len(history) >= most * ACTION_BYTES and not self.game.draws_at_max_moves
        if could_be_too_long and self.count_moves(history) >= most:
            raise InputError(
                f"the game goes on after its max_moves of {most}, with {state.history()}; raise "
                "that, or set draws_at_max_moves"
            )
        legal = self.legal(state)
        return MOVER_AND_COUNT.pack(mover, len(legal)) + array("i", legal).tobytes()

    def count_moves(self, history: bytes) -> int:
        """Those of the players."""
        return sum(action < self.game.num_actions for action in array("i", history))

    def legal(self, state: State) -> list[int]:
        legal = sorted(set(state.legal_actions()))
        if not legal or legal[0] < 0 or legal[-1] >= self.game.num_actions:
            raise InputError(
                f"legal_actions gives {legal} after {state.history()}, but needs at least one "
                f"number from 0 to {self.game.num_actions - 1}"
            )
        return legal

    def outcomes(self, state: State) -> dict[int, float]:
        """Those that can happen, ascending."""
        outcomes: dict[int, float] = {}
        for outcome, probability in sorted(state.chance_outcomes()):
            if not (0 <= outcome < self.game.num_chance_actions and probability >= 0):
                raise InputError(
                    f"chance_outcomes gives {(outcome, probability)}, but needs a number below "
                    f"num_chance_actions, which is {self.game.num_chance_actions}, and "
                    "a probability"
                )
            if probability > 0:
                outcomes[outcome] = outcomes.get(outcome, 0) + probability
        if not abs(sum(outcomes.values()) - 1) <= TOLERANCE:
            raise InputError(f"chance's probabilities sum to {sum(outcomes.values())}, not 1")
        return outcomes

    def returns(self, state: State) -> list[float]:
        given = state.returns()
        returns = [float(value) for value in (given if isinstance(given, Iterable) else [given])]
        players = self.game.num_players
        if len(returns) != players or not math.isfinite(sum(returns)):
            raise InputError(f"returns gives {returns}, but needs a number for each of {players}")
        if self.game.payoffs is None:
            return self.winner_takes_all(returns)
        least, most = self.game.payoffs
        if min(returns) < least or max(returns) > most:
            raise InputError(f"returns gives {returns}, outside the payoffs {self.game.payoffs}")
        if self.game.zero_sum and abs(sum(returns)) > TOLERANCE * (most - least):
            raise InputError(f"the game is zero_sum, but returns gives {returns}")
        return returns

    @staticmethod
    def winner_takes_all(returns: list[float]) -> list[float]:
        if not any(returns):
            return returns
        winner = returns.index(max(returns))
        exact = [1 if seat == winner else -1 / (len(returns) - 1) for seat in range(len(returns))]
        if any(abs(given - due) > TOLERANCE for given, due in zip(returns, exact, strict=True)):
            raise InputError(
                f"returns gives {returns}, but a winner gets 1 and the others share a loss of 1; "
                "for other returns, set the game's payoffs"
            )
        return exact

    def can_win(self, state: State) -> bool:
        mover = state.current_player()
        for action in state.legal_actions():
            child = self.game._child(state, action)
            if child.is_terminal():
                others = self.returns(child)
                if others.pop(mover) > max(others, default=0):
                    return True
        return False

    def play_out(self, start: State, seed: int, history: bytes) -> bytes:
        first_outcome = self.game.num_actions
        moves_left = self.game.max_moves - self.count_moves(history)
        draw = random.Random(seed)
        state = start.clone()
        played = array("i")
        while not state.is_terminal():
            if state.current_player() == CHANCE:
                outcomes = self.outcomes(state)
                action = draw.choices(list(outcomes), list(outcomes.values()))[0]
                played.append(first_outcome + action)
            elif moves_left > 0:
                legal = sorted(state.legal_actions()) or self.legal(state)
                action = legal[int(draw.random() * len(legal))]
                played.append(action)
                moves_left -= 1
            else:
                break
            self.game._apply(state, action)
        # The next question will be about its end.
        self.keep(history + played.tobytes(), state)
        return played.tobytes()
