"""LaPSRL beside random play on three tasks of bsuite (Osband et al., 2020). Needs that package."""

import functools
import statistics
from typing import Any

import bsuite
import gymnasium
import lapsrl
import numpy as np

# The horizon and the episodes of each.
TASKS = {"bandit/0": (1, 1000), "cartpole/0": (1000, 15), "mountain_car/0": (1000, 10)}


class Bsuite(gymnasium.Env):  # type: ignore[misc]
    """bsuite seeds its own streams, so its runs are not paired."""

    def __init__(self, name: str) -> None:
        self._env = bsuite.load_from_id(name)
        shape = self._env.observation_spec().shape
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, shape)
        self.action_space = gymnasium.spaces.Discrete(self._env.action_spec().num_values)

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        return self._env.reset().observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        step = self._env.step(int(action))
        return step.observation, step.reward, step.last(), False, {}


def main() -> None:
    rows = []
    for name, (horizon, episodes) in TASKS.items():
        task = lapsrl.Task(functools.partial(Bsuite, name), horizon)
        config = {"env": task, "agents": ["lapsrl", "random"], "runs": 2, "episodes": episodes}
        curves = lapsrl.run(config).curves
        points = list(zip(curves["agent"], curves["episode"], curves["return_mean"], strict=True))
        late = [
            statistics.mean(r for who, k, r in points if who == agent and 3 * k > 2 * episodes)
            for agent in ("lapsrl", "random")
        ]
        rows.append(f"| `{name}` | {episodes} | {late[0]:.3g} | {late[1]:.3g} |")
    print("| Task | Episodes | LaPSRL | Random |", "| --- | --- | --- | --- |", *rows, sep="\n")


if __name__ == "__main__":
    main()
