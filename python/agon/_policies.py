"""Asking a Python policy about every decision of a game."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agon._decisions import Batch, Decisions
from agon._errors import InputError
from agon._native import core
from agon._openspiel import OpenSpielGame
from agon._worlds import World

# A function, a table, a PyTorch module and so on: see `nashconv`.
Policy = Any

# Rows of half precision sum to 1 no better than this.
SUM_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Batched:
    function: Callable[[list[Any]], Any]


def batched(function: Callable[[list[Any]], Any]) -> Batched:
    """Marks a policy that takes a list of states, all of one player, as a network would want.

    It gives a list of {action: probability}, or an array with a column for each of the game's
    actions, which is read as a PyTorch module's output is.
    """
    return Batched(function)


def tabulate(decisions: Decisions, policy: Policy) -> "core.Table":
    by_player = _for_each_player(decisions, policy)
    table = decisions.listing.uniform()

    def fill(batch: Batch) -> None:
        own = by_player[batch.player]
        if not (isinstance(own, str) and own == "uniform"):
            table.fill(batch.native, _ask(own, batch))

    decisions.for_each_batch(fill)
    return table


def _for_each_player(decisions: Decisions, policy: Policy) -> Sequence[Policy]:
    game = decisions.game
    if isinstance(policy, Mapping) and "format_version" in policy:
        policy = policy["policy"]
    elif (
        isinstance(policy, Mapping) and isinstance(game, World) and policy.keys() == {*game.agents}
    ):
        policy = [policy[agent] for agent in game.agents]
    if not isinstance(policy, list | tuple):
        return [policy] * decisions.players
    if len(policy) != decisions.players:
        raise InputError(
            f"{game.name} has {decisions.players} players, but there are {len(policy)} policies"
        )
    return policy


def _ask(policy: Policy, batch: Batch) -> list[Any]:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(policy, torch.nn.Module):
        return _read_rows(_run_module(torch, policy, batch.features), batch)
    if isinstance(policy, Batched):
        answers = policy.function(list(batch.states()))
        if not isinstance(answers, list) or not all(isinstance(row, dict) for row in answers):
            return _read_rows(answers, batch)
        if len(answers) != len(batch.legal_mask):
            raise InputError(
                f"the policy gave {len(answers)} answers for {len(batch.legal_mask)} states"
            )
        return answers
    if isinstance(policy, Mapping):
        try:
            return [policy[key] for key in batch.native.keys]
        except KeyError as missing:
            raise InputError(
                f"policy[{batch.player}] lacks the information state {missing}"
            ) from None
    # OpenSpiel's policies have this method.
    function = getattr(policy, "action_probabilities", policy)
    if _is_openspiel_s(policy) and not isinstance(batch.game, OpenSpielGame):
        raise InputError("OpenSpiel's policies need its states; give the game from from_openspiel")
    if not callable(function):
        raise InputError(f"a {type(policy).__name__} cannot be player {batch.player}'s policy")
    # A policy may fill one dict again and again, so each answer is copied.
    return [_copy(function(state)) for state in batch.states()]


def _is_openspiel_s(policy: Policy) -> bool:
    return type(policy).__module__.startswith(("open_spiel.", "pyspiel"))


def _copy(answer: Any) -> Any:  # noqa: ANN401
    if type(answer) is dict or isinstance(answer, Mapping):
        return dict(answer)
    if hasattr(answer, "tolist"):
        return answer.tolist()
    return list(answer) if isinstance(answer, list) else answer


def _run_module(torch: Any, module: Any, features: NDArray[np.float32]) -> Any:  # noqa: ANN401
    inputs = torch.tensor(features)
    weights = next(module.parameters(), None)
    if weights is not None:
        inputs = inputs.to(weights.device, weights.dtype)
    modes = [(part, part.training) for part in module.modules()]
    module.eval()
    try:
        with torch.no_grad():
            output = module(inputs)
    finally:
        for part, training in modes:
            part.training = training
    # A network with a value head gives the policy first.
    return output[0] if isinstance(output, tuple) else output


def _read_rows(output: Any, batch: Batch) -> list[Any]:  # noqa: ANN401
    """Rows that are all distributions are probabilities, and any others are logits."""
    output = getattr(output, "probs", output)
    if hasattr(output, "detach"):
        output = output.detach().cpu().double().numpy()
    rows, legal = np.asarray(output, np.float64), batch.legal_mask
    if rows.shape != legal.shape:
        raise InputError(
            f"the policy's output has the shape {rows.shape}, but needs {legal.shape}: "
            "a row for each state, and a column for each action"
        )
    if (rows >= 0).all() and (abs(rows.sum(axis=1) - 1) < SUM_TOLERANCE).all():
        weights = np.where(legal, rows, 0)
    else:
        logits = np.where(legal, rows, -np.inf)
        with np.errstate(invalid="ignore"):
            weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    totals = weights.sum(axis=1, keepdims=True)
    if not (totals > 0).all():
        key = batch.native.keys[int(np.argmin(totals > 0))]
        raise InputError(f"in the information state {key!r}, no legal action has a probability")
    return [row[mask].tolist() for row, mask in zip(weights / totals, legal, strict=True)]
