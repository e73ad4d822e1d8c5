"""LaPSRL beside random play on three tasks of bsuite (Osband et al., 2020). Needs that package."""

import functools
import statistics

import bsuite
import lapsrl
from suites import Bsuite

# The horizon and the episodes of each.
TASKS = {"bandit/0": (1, 1000), "cartpole/0": (1000, 15), "mountain_car/0": (1000, 10)}


def load(name: str) -> Bsuite:
    """bsuite seeds its own streams, so its runs are not paired."""
    return Bsuite(bsuite.load_from_id(name))


def main() -> None:
    rows = []
    for name, (horizon, episodes) in TASKS.items():
        task = lapsrl.Task(functools.partial(load, name), horizon)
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
