"""A PettingZoo environment as a World, and its answers to the C++ half."""

import contextlib
import random
from array import array
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from agon import _plugin_files
from agon._errors import InputError
from agon._turn_rules import ACTION_BYTES
from agon._worlds import Observation, World

# A ParallelEnv, and one of Gymnasium's spaces.
Environment = Any
Space = Any

# An episode that has not been asked about for this many questions has been given up.
PATIENCE = 4096
# A bound above this stands for none.
LARGEST_BOUND = 1e6


class Sense:
    """Turns one agent's observations into flat numbers of a modest size."""

    def __init__(self, space: Space) -> None:
        from gymnasium.spaces import Dict, utils

        self.has_keys = isinstance(space, Dict)
        self.space = (
            Dict({key: part for key, part in space.items() if key != "action_mask"})
            if self.has_keys
            else space
        )
        self.flatten: Callable[[Space, object], Any] = utils.flatten
        box: Space = utils.flatten_space(self.space)
        bound = np.maximum(np.abs(box.low.astype(float)), np.abs(box.high.astype(float)))
        self.scale = 1 / np.where((bound > 1) & (bound < LARGEST_BOUND), bound, 1)
        self.size = len(bound)

    def __call__(self, observation: object) -> Any:  # noqa: ANN401
        if isinstance(observation, dict) and not self.has_keys:
            observation = observation["observation"]  # Its space leaves out the mask beside it.
        return self.flatten(self.space, observation) * self.scale


class PettingZooWorld(World):
    def __init__(
        self,
        make_env: Callable[[], Environment],
        env: Environment,
        name: str,
        horizon: int,
        returns: tuple[float, float],
    ) -> None:
        self.make_env = make_env
        self.agents = list(env.possible_agents)
        self.horizon = horizon
        self.returns = returns
        spaces = [env.action_space(agent) for agent in self.agents]
        self.first_actions = [int(space.start) for space in spaces]
        self.action_names = [[str(space.start + i) for i in range(space.n)] for space in spaces]
        self.senses = [Sense(env.observation_space(agent)) for agent in self.agents]
        self.width = max(sense.size for sense in self.senses)
        # Agon adds the state of an agent's objective, which here has only one.
        self.observation_sizes = [self.width + 1] * len(self.agents)
        self.draws_from_global_generators = False
        vars(self)["name"] = name

    def _read(self, agent: int, observation: Any, info: Mapping[str, Any]) -> Observation:  # noqa: ANN401
        values = np.zeros(self.width + 1, np.float32)
        values[: self.senses[agent].size] = self.senses[agent](observation)
        values[-1] = 1
        mask = info.get("action_mask")
        if isinstance(observation, Mapping):
            mask = observation.get("action_mask", mask)
        count = len(self.action_names[agent])
        if mask is not None and len(mask) != count:
            raise InputError(f"{self.agents[agent]} has {count} actions, but a mask of {len(mask)}")
        legal = range(count) if mask is None else np.flatnonzero(mask).tolist()
        # An agent with nothing to do still has to be given an action.
        return Observation(agent, values, legal or [0])

    def _write(self, agent: int, action: int) -> int:
        return self.first_actions[agent] + action

    def _source(self) -> str:
        module = getattr(self.make_env, "__module__", "")
        return _plugin_files.pickled("make_env", self.make_env, module) + (
            f"\nimport agon\n\ngame = agon.from_pettingzoo(make_env, name={self.name!r}, "
            f"horizon={self.horizon}, returns={self.returns})\n"
        )


@contextlib.contextmanager
def _seeded_global_generators(seed: int, steps: int) -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    random.seed(seed << 32 | steps)
    np.random.seed([seed, steps])
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


class Episode:
    """Its `report` is the answer to the C++ half, for the last step."""

    def __init__(self, world: PettingZooWorld, env: Environment, seed: int) -> None:
        self.world = world
        self.env = env
        self.seed = seed
        self.steps = 0
        with self._luck():
            observations, infos = env.reset(seed=seed)
        self._record(observations, {}, infos, ended=set())

    def step(self, actions: Sequence[int]) -> None:
        self.steps += 1
        given = {
            name: self.world._write(agent, actions[agent])
            for agent, name in enumerate(self.world.agents)
            if name in self.acting
        }
        with self._luck():
            observations, rewards, terminations, truncations, infos = self.env.step(given)
        ended = {name for name in given if terminations.get(name) or truncations.get(name)}
        self._record(observations, rewards, infos, ended)

    def _luck(self) -> contextlib.AbstractContextManager[None]:
        if self.world.draws_from_global_generators:
            return _seeded_global_generators(self.seed, self.steps)
        return contextlib.nullcontext()

    def _record(
        self,
        observations: Mapping[str, Any],
        rewards: Mapping[str, float],
        infos: Mapping[str, Any],
        ended: set[str],
    ) -> None:
        world = self.world
        self.acting = set(self.env.agents) - ended
        self.over = not self.acting or self.steps == world.horizon
        numbers = np.zeros((len(world.agents), world.width), np.float32)
        masks = []
        self.legal: list[Sequence[int]] = []
        for agent, name in enumerate(world.agents):
            # One that has left, or has not yet come, sees nothing and has no choice.
            legal: Sequence[int] = [0]
            if name in self.acting:
                seen = world._read(agent, observations[name], infos.get(name) or {})
                numbers[agent], legal = seen.values[:-1], seen.legal
            mask = bytearray(len(world.action_names[agent]))
            for action in legal:
                mask[action] = 1
            masks.append(mask)
            self.legal.append(legal)
        paid = np.array([rewards.get(name, 0) for name in world.agents], np.float32)
        if not (np.isfinite(paid).all() and np.isfinite(numbers).all()):
            raise InputError(f"at step {self.steps}, a reward or an observation is not finite")
        self.rewards, self.observations = paid, numbers
        self.report = b"".join([bytes([self.over]), paid.tobytes(), numbers.tobytes(), *masks])


@dataclass
class _Waiting:
    episode: Episode
    asked_at: int


class WorldRules:
    """An environment cannot be copied, so each unfinished episode keeps one."""

    def __init__(self, world: PettingZooWorld) -> None:
        self.world = world
        # By seed and history. The longest unused is first.
        self.waiting: OrderedDict[tuple[int, bytes], _Waiting] = OrderedDict()
        self.spare: list[Environment] = []
        self.questions = 0
        self.last: tuple[tuple[int, bytes], bytes] = ((-1, b""), b"")

    def describe(self) -> dict[str, Any]:
        world = self.world
        return {
            "name": world.name,
            "simultaneous": True,
            "action_names": world.action_names,
            "observation_size": world.width,
            "horizon": world.horizon,
            "return_range": world.returns,
        }

    def answer(self, question: int, seed: int, history: bytes) -> bytes:
        """A world is asked only one kind of question."""
        key = (seed, history)
        if self.last[0] == key:
            return self.last[1]
        self.questions += 1
        episode = self._reach(seed, history)
        if episode.over:
            self.spare.append(episode.env)
        else:
            self.waiting[key] = _Waiting(episode, self.questions)
        self.last = (key, episode.report)
        return episode.report

    def _reach(self, seed: int, history: bytes) -> Episode:
        agents = len(self.world.agents)
        before = history[: -agents * ACTION_BYTES]
        found = self.waiting.pop((seed, history), None) or self.waiting.pop((seed, before), None)
        episode = found.episode if found else Episode(self.world, self._free_env(), seed)
        actions = array("i", history)
        for first in range(episode.steps * agents, len(actions), agents):
            episode.step(actions[first : first + agents])
        return episode

    def _free_env(self) -> Environment:
        if self.spare:
            return self.spare.pop()
        oldest = next(iter(self.waiting.values()), None)
        if oldest is not None and oldest.asked_at < self.questions - PATIENCE:
            return self.waiting.popitem(last=False)[1].episode.env
        return self.world.make_env()
