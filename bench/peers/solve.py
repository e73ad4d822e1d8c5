"""Usage: solve.py ROW LEARNER SEED SECONDS

One run of a `solve_` row: the processor time until the last few episodes average a goal. A run is
stopped after SECONDS. The learner is given the environment alone. `lapsrl` has its defaults, and a
peer its published settings for the task. Imports are not timed, but compiling is.
"""

import importlib
import importlib.metadata
import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np


def deep_sea(seed: int) -> Any:
    sys.path.append(str(Path(__file__).parents[1]))
    return importlib.import_module("suites").deep_sea(20, seed)


class Task(NamedTuple):
    make: Callable[[int], Any]
    episodes: int
    goal: float


TASKS = {
    "solve_pendulum": Task(lambda _: gymnasium.make("Pendulum-v1"), 3, -250),
    "solve_hopper": Task(lambda _: gymnasium.make("Hopper-v5"), 5, 2000),
    "solve_lander": Task(lambda _: gymnasium.make("LunarLanderContinuous-v3"), 10, 200),
    "solve_deep_sea": Task(deep_sea, 100, 0.5),
}

# From the RL Zoo's hyperparams/sac.yml and crossq.yml: the length of training, and the settings.
ZOO: dict[tuple[str, str], tuple[int, dict[str, Any]]] = {
    ("SAC", "solve_pendulum"): (20_000, {"learning_rate": 1e-3}),
    ("SAC", "solve_hopper"): (1_000_000, {"learning_starts": 10_000}),
    ("SAC", "solve_lander"): (
        500_000,
        {
            "learning_rate": lambda remaining: 7.3e-4 * remaining,
            "tau": 0.01,
            "learning_starts": 10_000,
            "policy_kwargs": {"net_arch": [400, 300]},
        },
    ),
    ("CrossQ", "solve_hopper"): (
        5_000_000,
        {
            "learning_starts": 5000,
            "policy_kwargs": {"net_arch": {"pi": [256, 256], "qf": [2048, 2048]}},
        },
    ),
    ("CrossQ", "solve_lander"): (200_000, {"learning_starts": 10_000}),
}


class Finished(Exception):
    """The task is solved, or the time is up."""


class Referee(gymnasium.Wrapper):  # type: ignore[misc]
    """Times a learner from now on, and ends its training by raising Finished."""

    def __init__(self, task: Task, seed: int, limit: float) -> None:
        super().__init__(task.make(seed))
        self.env.reset(seed=seed)
        self._task, self._limit = task, limit
        self._returns = [0.0]
        self._steps = 0
        self._start = time.process_time()

    def step(self, action: Any) -> Any:
        outcome = _, reward, terminated, truncated, _ = self.env.step(action)
        self._steps += 1
        self._returns[-1] += float(reward)
        seconds = time.process_time() - self._start
        if seconds >= self._limit:
            raise Finished({"solved": False, "seconds": self._limit, "steps": self._steps})
        if terminated or truncated:
            last = self._returns[-self._task.episodes :]
            if len(last) == self._task.episodes and statistics.fmean(last) >= self._task.goal:
                raise Finished({"solved": True, "seconds": seconds, "steps": self._steps})
            self._returns.append(0.0)
        return outcome


def train_lapsrl(lapsrl: Any, _row: str, env: Any, seed: int) -> None:
    lapsrl.make_agent(env, seed=seed).learn(env, steps=10**7)


def from_zoo(algorithm: str) -> Callable[[Any, str, Any, int], None]:
    def train(library: Any, row: str, env: Any, seed: int) -> None:
        steps, settings = ZOO[algorithm, row]
        getattr(library, algorithm)("MlpPolicy", env, seed=seed, **settings).learn(steps)

    return train


def train_boot_dqn(boot_dqn: Any, _row: str, env: Any, seed: int) -> None:
    import dm_env

    np.random.seed(seed)
    sea = env.unwrapped.task
    agent = boot_dqn.default_agent(sea.observation_spec(), sea.action_spec(), seed)
    while True:
        now = dm_env.restart(env.reset()[0])
        while not now.last():
            action = agent.select_action(now)
            observation, reward, terminated, _, _ = env.step(action)
            after = (dm_env.termination if terminated else dm_env.transition)(reward, observation)
            agent.update(now, action, after)
            now = after


class Learner(NamedTuple):
    module: str
    train: Callable[[Any, str, Any, int], None]
    packages: dict[str, str]  # Each one's name in the table, and on PyPI.


LEARNERS = {
    "lapsrl": Learner("lapsrl", train_lapsrl, {}),
    "sb3_sac": Learner(
        "stable_baselines3",
        from_zoo("SAC"),
        {"SAC of Stable-Baselines3": "stable-baselines3", "PyTorch": "torch"},
    ),
    "sbx_sac": Learner("sbx", from_zoo("SAC"), {"SAC of SBX": "sbx-rl", "JAX": "jax"}),
    "sbx_crossq": Learner("sbx", from_zoo("CrossQ"), {"CrossQ of SBX": "sbx-rl", "JAX": "jax"}),
    "boot_dqn": Learner(
        "bsuite.baselines.jax.boot_dqn",
        train_boot_dqn,
        {"Bootstrapped DQN of bsuite": "bsuite", "JAX": "jax"},
    ),
}


def main() -> None:
    row, name, seed, limit = sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4])
    learner = LEARNERS[name]
    library = importlib.import_module(learner.module)
    versions = {
        shown: importlib.metadata.version(package) for shown, package in learner.packages.items()
    }
    try:
        learner.train(library, row, Referee(TASKS[row], seed, limit), seed)
    except Finished as finished:
        print(json.dumps({**finished.args[0], "versions": versions}))
    else:
        raise SystemExit("the training ended before the task was solved or the time was up")


if __name__ == "__main__":
    main()
