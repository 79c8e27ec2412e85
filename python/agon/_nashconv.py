"""Measuring how exploitable a policy is, and solving games."""

import contextlib
import os
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from agon._daemons import plugins_for_daemons
from agon._decisions import Decisions, decisions_of
from agon._errors import InputError, TooLargeError
from agon._games import Game
from agon._loading import LoadedWorld, find_playable
from agon._native import PathLike, Place, client_for, core
from agon._players import Player
from agon._policies import Policy, tabulate
from agon._progress import new_display
from agon._registry import bind
from agon._runs import Run
from agon._worlds import World

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_STATES = 1_000_000


@dataclass(frozen=True)
class NashConv:
    """How far a policy is from an equilibrium. Each list has one entry for each player."""

    #: The sum of the gains. It is 0 at an equilibrium.
    nashconv: float
    #: "exact"; "upper_bound", if a best response was shown too much; or "sampled".
    mode: str
    #: Expected returns, when all follow the policy.
    values: list[float]
    #: The same, when that player alone deviates as well as it can.
    best_response_values: list[float]
    gains: list[float]
    #: The other fields of `agon nashconv --json`, such as a sampled value's `low` and `high`.
    details: dict[str, Any] = field(repr=False)


def _measurement(fields: dict[str, Any]) -> NashConv:
    main = ("nashconv", "mode", "values", "best_response_values", "gains")
    return NashConv(**{key: fields.pop(key) for key in main}, details=fields)


class Table(list[dict[str, list[float]]]):
    """For each player, a dict from an information state to its legal actions' probabilities."""

    _decisions: Decisions

    def save(self, path: PathLike) -> None:
        """Writes the JSON file that `agon nashconv --policy` reads."""
        tabulate(self._decisions, self).save(str(path), self._decisions.game.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


@dataclass(frozen=True)
class Solution:
    """A policy near an equilibrium, and how near."""

    policy: Table = field(repr=False)
    nashconv: float
    #: Each player's expected return.
    values: list[float]
    iterations: int
    seconds: float


def _listed(game: Game | World, max_states: int) -> Decisions:
    if max_states < 1:
        raise InputError(f"max_states must be at least 1, not {max_states}")
    binding = bind(game)
    if isinstance(game, World) and binding.host is not None:
        raise TooLargeError(f"{game.name} does not list its luck, so it has no exact NashConv")
    try:
        return decisions_of(game, binding, max_states)
    except TooLargeError as error:
        raise TooLargeError(f"{error}; max_states= raises the limit") from None


def nashconv(
    game: PathLike | Game | World,
    policy: Policy,
    *,
    max_states: int = MAX_STATES,
    progress: bool = True,
    **place: "Unpack[Place]",
) -> NashConv:
    """What the players could gain, in sum, by each deviating alone from `policy`, which is one of:

    - a function from a state to {action: probability}, or one of OpenSpiel's policies. In a world,
      the function is given an `Observation`;
    - a PyTorch module, from rows of `Game.features` or of observations to a column for each action.
      It may give logits or probabilities, and illegal actions are left out. See `batched` too;
    - a dict from each information state to its legal actions' probabilities;
    - a list of those, or of "uniform", with one for each player;
    - "uniform", a table's file, a model's name, a `Run` or a `Player`.

    The value is exact, and the game stays listed for the next call. If it has more than
    `max_states`, "uniform" and models are measured as `agon nashconv` would, by sampling.
    """
    playable = find_playable(game, place)
    client = client_for(place)
    if isinstance(policy, Run | Player):
        client, policy = policy._client, policy._name
    if not isinstance(policy, str | os.PathLike):
        return _measurement(tabulate(_listed(playable, max_states), policy).measure())

    overrides = playable.overrides if isinstance(playable, LoadedWorld) else []
    try:
        listing = _listed(playable, max_states).listing
    except TooLargeError:
        if str(policy).endswith(".json"):
            raise
    else:
        return _measurement(
            listing.table_of(client, str(policy), playable.name, overrides).measure()
        )

    with contextlib.ExitStack() as stack:
        python_game = playable if bind(playable).host else None
        folders = (
            [] if client.coordinator else stack.enter_context(plugins_for_daemons(python_game))
        )
        overrides = [*overrides, "nashconv.mode=sampled"]
        display = new_display(progress)
        return _measurement(
            core.sample_nashconv(client, playable.name, overrides, str(policy), folders, display)
        )


def solve(
    game: PathLike | Game | World,
    target: float = 1e-3,
    *,
    iterations: int | None = None,
    max_states: int = MAX_STATES,
    progress: bool = True,
    **place: "Unpack[Place]",
) -> Solution:
    """Solves a game as `agon solve` does, until its NashConv is at most `target`.

    It also stops after `iterations`, or when it no longer gains. Only a zero-sum game of two
    players is sure to converge, so look at the solution's `nashconv`.
    """
    if not target >= 0:
        raise InputError(f"target must be at least 0, not {target}")
    start = time.monotonic()
    decisions = _listed(find_playable(game, place), max_states)
    display = new_display(progress)

    def show(value: float, done: int) -> None:
        if time.monotonic() > start + 1:
            share = min(1, target / value) if value > 0 else 1
            display.progress(share, f"NashConv {value:.3g} after {done} iterations", True)

    try:
        solved, done = decisions.listing.solve(target, iterations, show)
    finally:
        display.end()
    table = Table(solved.as_dicts())
    table._decisions = decisions
    measured = solved.measure()
    return Solution(table, measured["nashconv"], measured["values"], done, time.monotonic() - start)
