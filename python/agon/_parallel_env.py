"""A World as a PettingZoo environment. Only this file imports PettingZoo."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from agon._errors import InputError
from agon._native import core
from agon._registry import bind
from agon._worlds import World

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Any]]


class WorldEnv(ParallelEnv):  # type: ignore[misc]
    """The horizon is one of a world's rules, so it terminates an episode, and nothing truncates."""

    def __init__(self, world: World, render_mode: str | None) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f'render_mode must be None or "ansi", not {render_mode!r}')
        self.world = world
        self.render_mode = render_mode
        self.metadata = {"name": world.name, "render_modes": ["ansi"], "is_parallelizable": True}
        self.possible_agents = list(world.agents)
        self.agents: list[str] = []
        self.observation_spaces = {
            name: spaces.Box(-np.inf, np.inf, (size,), np.float32)
            for name, size in zip(world.agents, world.observation_sizes, strict=True)
        }
        self.action_spaces = {
            name: spaces.Discrete(len(actions))
            for name, actions in zip(world.agents, world.action_names, strict=True)
        }
        self._rng = np.random.default_rng()
        self._episode: core.Episode | None = None

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        native = bind(self.world).native
        assert isinstance(native, core.World)
        self._episode = native.start(int(self._rng.integers(1 << 63)))
        self.agents = list(self.possible_agents)
        return self._look(self._episode)

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        episode, names = self._episode, self.agents
        if episode is None or episode.over:
            if not actions:
                return {}, {}, {}, {}, {}
            raise InputError("no episode is under way; call reset")
        if actions.keys() != set(names):
            raise InputError(f"a step needs an action for each of {names}, not for {list(actions)}")
        rewards, satisfied = episode.step([operator.index(actions[name]) for name in names])
        observations, infos = self._look(episode)
        for name, holds in zip(names, satisfied, strict=True):
            infos[name]["satisfied"] = holds
        if episode.over:
            self.agents = []
        return (
            observations,
            dict(zip(names, rewards, strict=True)),
            dict.fromkeys(names, episode.over),
            dict.fromkeys(names, False),
            infos,
        )

    def render(self) -> str | None:
        return str(self._episode) if self.render_mode and self._episode else None

    def _look(self, episode: "core.Episode") -> tuple[Observations, Infos]:
        observations: Observations = {}
        infos: Infos = {}
        for name, (values, legal) in zip(self.possible_agents, episode.views(), strict=True):
            observations[name] = np.frombuffer(values, np.float32).copy()
            mask = np.zeros(self.action_spaces[name].n, np.int8)
            mask[legal] = 1
            infos[name] = {"action_mask": mask}
        return observations, infos
