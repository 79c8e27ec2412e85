"""Compares IPPO's speed with that of Stable-Baselines3's PPO, on one thread."""

import json
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
from gymnasium import Env, spaces
from stable_baselines3 import PPO, __version__
from stable_baselines3.common.vec_env import DummyVecEnv

BENCHMARKS = Path(__file__).resolve().parents[2] / "build/release/bin/agon-benchmarks"
ROUNDS = 3
EPISODE_STEPS = 100


class FreeEnv(Env):  # type: ignore[misc]
    """Always shows the same observation, so that nearly all the time is PPO's."""

    def __init__(self, inputs: int, actions: int) -> None:
        self.observation_space = spaces.Box(0, 1, (inputs,), np.float32)
        self.action_space = spaces.Discrete(actions)
        self.observation = np.eye(inputs, dtype=np.float32)[0]
        self.steps = 0

    def reset(self, **_: object) -> tuple[Any, ...]:
        return self.observation, {}

    def step(self, action: int) -> tuple[Any, ...]:
        self.steps += 1
        return self.observation, float(action == 0), self.steps % EPISODE_STEPS == 0, False, {}


def peer_rate(inputs: int, actions: int) -> float:
    """With Agon's defaults: separate 64-64 tanh networks, 4 by 64 steps, 4 epochs of 4 batches."""
    envs = DummyVecEnv([lambda: FreeEnv(inputs, actions)] * 4)
    settings = {"n_steps": 64, "batch_size": 64, "n_epochs": 4, "clip_range_vf": 0.2}
    model = PPO("MlpPolicy", envs, ent_coef=0.01, device="cpu", seed=0, **settings)
    model.learn(512)
    steps = 40 * 256
    start = time.process_time()
    model.learn(steps)
    return steps / (time.process_time() - start)


def main() -> None:
    torch.set_num_threads(1)
    print(f"agent steps a CPU second, median of {ROUNDS} rounds; Stable-Baselines3 {__version__}")
    for game in ("stag_hunt", "classic_2"):
        ours, theirs = [], []
        for _ in range(ROUNDS):
            run = json.loads(subprocess.check_output([BENCHMARKS, "ippo", f"--game={game}"]))
            ours.append(run["rate"])
            theirs.append(peer_rate(run["inputs"], run["actions"]))
        agon, peer = median(ours), median(theirs)
        print(f"{game}: Agon {agon:.0f}, peer {peer:.0f}, {agon / peer:.1f} times")


if __name__ == "__main__":
    main()
