"""PettingZoo's environments coming in, and Agon's worlds going out."""

import operator
import random
from collections.abc import Callable
from typing import TYPE_CHECKING

from agon._configs import Settings
from agon._errors import InputError
from agon._loading import load_world
from agon._native import PathLike, Place
from agon._playable import make_name, newly_made
from agon._world_rules import Environment, Episode, PettingZooWorld
from agon._worlds import World

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from agon._parallel_env import WorldEnv

DEFAULT_HORIZON = 1000
MOST_AGENTS = 4
MOST_ACTIONS = 65536
PROBED_SEEDS = 4
PROBED_STEPS = 50


def from_pettingzoo(
    make_env: Callable[[], Environment],
    *,
    name: str | None = None,
    horizon: int | None = None,
    returns: tuple[float, float] = (-1e9, 1e9),
) -> World:
    """A world from a function that makes a ParallelEnv of 2 to 4 agents with discrete actions.

    `name` is by default "pettingzoo_" and the environment's own. An episode is cut off after
    `horizon` steps: by default the environment's `max_cycles`, or else 1,000. `returns` bounds an
    episode's sum of rewards, and only the guarantee of a sampled NashConv uses it.
    """
    if not callable(make_env):
        raise InputError("give a function that makes the environment, such as lambda: MyEnv()")
    env = make_env()
    _check_kind(env)
    metadata = getattr(env, "metadata", None) or {}
    if horizon is None:
        horizon = getattr(getattr(env, "unwrapped", env), "max_cycles", None) or DEFAULT_HORIZON
    if operator.index(horizon) < 1:
        raise InputError(f"the horizon must be at least 1, not {horizon}")
    name = name or make_name(f"pettingzoo_{metadata.get('name', type(env).__name__)}")
    world = PettingZooWorld(
        make_env, env, name, int(horizon), (float(returns[0]), float(returns[1]))
    )
    other = make_env()
    if other is env:
        raise InputError("the function must make a new environment each time that it is called")
    world.draws_from_global_generators = not _repeats_itself(world, env, other)
    if world.draws_from_global_generators and not _repeats_itself(world, env, other):
        newly_made.remove(world)
        raise InputError(
            f"{name} plays differently from the same seed and actions, so its episodes could not "
            "be recorded or resumed; it must draw its luck from the seed that reset is given"
        )
    return world


def _check_kind(env: Environment) -> None:
    from gymnasium.spaces import Discrete

    if hasattr(env, "agent_iter"):
        raise InputError("that is an AEC environment; give its parallel_env instead")
    if not 2 <= len(env.possible_agents) <= MOST_AGENTS:
        raise InputError(f"it has {len(env.possible_agents)} agents, but needs 2 to {MOST_AGENTS}")
    for agent in env.possible_agents:
        space = env.action_space(agent)
        if not isinstance(space, Discrete) or space.n > MOST_ACTIONS:
            raise InputError(f"{agent} acts in {space}, but needs Discrete, up to {MOST_ACTIONS}")


def _repeats_itself(world: PettingZooWorld, env: Environment, other: Environment) -> bool:
    """Plays the same episodes on both, in step. One has played another before each."""
    rng = random.Random(0)
    for seed in range(PROBED_SEEDS):
        Episode(world, env, seed + PROBED_SEEDS)
        first, second = Episode(world, env, seed), Episode(world, other, seed)
        while first.report == second.report and not first.over and first.steps < PROBED_STEPS:
            actions = [rng.choice(legal) for legal in first.legal]
            first.step(actions)
            second.step(actions)
        if first.report != second.report:
            return False
    return True


def pettingzoo_env(
    world: PathLike | World,
    set: Settings | None = None,
    render_mode: str | None = None,
    **place: "Unpack[Place]",
) -> "WorldEnv":
    """A World, or what `load_world` takes, as a PettingZoo ParallelEnv.

    Rewards are those that Agon's own trainers are paid. Each agent's info has its `action_mask`
    and, after a step, whether its objective is `satisfied`. `render_mode` may be "ansi".
    """
    from agon._parallel_env import WorldEnv

    if isinstance(world, World) and set:
        raise InputError("set changes a world as it is loaded, so give the world's name with it")
    return WorldEnv(
        world if isinstance(world, World) else load_world(world, set, **place), render_mode
    )
