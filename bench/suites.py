"""Tasks of bsuite (Osband et al., 2020) and the DeepMind Control Suite, as Gymnasium's."""

import os
from typing import Any

import gymnasium
import numpy as np


class Bsuite(gymnasium.Env):  # type: ignore[misc]
    """It is seeded when `task` is made, and not by a reset."""

    def __init__(self, task: Any) -> None:
        self.task = task
        self.observation_space = gymnasium.spaces.Box(
            -np.inf, np.inf, task.observation_spec().shape
        )
        self.action_space = gymnasium.spaces.Discrete(task.action_spec().num_values)

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        return self.task.reset().observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        step = self.task.step(int(action))
        return step.observation, step.reward, step.last(), False, {}


class ControlSuite(gymnasium.Env):  # type: ignore[misc]
    """An action lasts for two steps of the simulator, as is usual."""

    def __init__(self, domain: str, task: str, seed: int) -> None:
        os.environ.setdefault("MUJOCO_GL", "disable")
        from dm_control import suite

        self.task = suite.load(domain, task, {"random": seed}, {"flat_observation": True})
        entries = self.task.observation_spec()["observations"].shape
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, entries, np.float64)
        self.action_space = gymnasium.spaces.Box(-1, 1, self.task.action_spec().shape)

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        return self.task.reset().observation["observations"], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        steps = [self.task.step(action) for _ in range(2)]
        reward = sum(step.reward for step in steps)
        return steps[-1].observation["observations"], reward, False, False, {}


def deep_sea(size: int, seed: int, *, stochastic: bool = False) -> gymnasium.Env[Any, Any]:
    from bsuite.environments.deep_sea import DeepSea

    task = DeepSea(size, deterministic=not stochastic, seed=seed, mapping_seed=seed)
    return gymnasium.wrappers.TimeLimit(Bsuite(task), size)


def catch(seed: int) -> gymnasium.Env[Any, Any]:
    from bsuite.environments.catch import Catch

    return gymnasium.wrappers.TimeLimit(Bsuite(Catch(seed=seed)), 9)


def swing_up(seed: int) -> gymnasium.Env[Any, Any]:
    """The middle one of bsuite's twenty levels."""
    from bsuite.experiments.cartpole_swingup.cartpole_swingup import CartpoleSwingup

    task = CartpoleSwingup(height_threshold=0.5, x_reward_threshold=0.5, seed=seed)
    return gymnasium.wrappers.TimeLimit(Bsuite(task), 1000)


def sparse_swing_up(seed: int) -> gymnasium.Env[Any, Any]:
    return gymnasium.wrappers.TimeLimit(ControlSuite("cartpole", "swingup_sparse", seed), 500)
