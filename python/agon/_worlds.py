"""Worlds: games in which all agents move at the same time."""

import abc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agon._playable import Playable


@dataclass(frozen=True)
class Observation:
    """What a policy is asked about in a world."""

    #: Counted from 0.
    agent: int
    #: As `pettingzoo_env` gives them.
    values: NDArray[np.float32]
    legal: Sequence[int]

    def current_player(self) -> int:
        return self.agent

    def legal_actions(self) -> Sequence[int]:
        return self.legal


class World(Playable, abc.ABC):
    """A game in which all move at once. It comes from `load_world` or `from_pettingzoo`."""

    #: The agents' names, as in PettingZoo.
    agents: list[str]
    #: For each agent.
    action_names: list[list[str]]
    #: For each agent.
    observation_sizes: list[int]
    #: The most steps of an episode.
    horizon: int

    @abc.abstractmethod
    def _read(self, agent: int, observation: Any, info: Mapping[str, Any]) -> Observation:  # noqa: ANN401
        """From the form in which its PettingZoo environment gives them."""

    def _write(self, agent: int, action: int) -> int:
        """To the form in which that environment takes it."""
        return action
