"""An agent's returns on Gymnasium's tasks, and what a step costs.

Needs MuJoCo, Box2D and Matplotlib.
"""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gymnasium
import lapsrl
import numpy as np
from runs import Run, draw_curves, panels, play, save


class Task(NamedTuple):
    steps: int
    published: dict[str, float]  # Returns by those steps. docs/regret.md has the sources.


TASKS = {
    "InvertedDoublePendulum-v5": Task(8_000, {}),
    "LunarLanderContinuous-v3": Task(20_000, {}),
    "LunarLander-v3": Task(30_000, {}),
    "Hopper-v5": Task(25_000, {"DHMBPO": 2636, "REDQ": 1381, "SAC": 326}),
    "HalfCheetah-v5": Task(25_000, {"DHMBPO": 5306, "DroQ": 4939, "SAC": 1533}),
    "Walker2d-v5": Task(50_000, {"DHMBPO": 4264, "XQC": 2374, "SAC": 384}),
    "Ant-v5": Task(50_000, {"DHMBPO": 4690, "REDQ": 1921, "SAC": 448}),
    "Taxi-v4": Task(40_000, {}),
    "FrozenLake8x8-v1": Task(100_000, {}),
    "Blackjack-v1": Task(100_000, {}),
}
# As in the published results.
SETTINGS: dict[str, dict[str, Any]] = {"Ant-v5": {"include_cfrc_ext_in_observation": False}}


def run(name: str, steps: int, config: dict[str, Any], seed: int, stored: int = 0) -> Run:
    env = gymnasium.make(name, **SETTINGS.get(name, {}))
    env.reset(seed=seed)
    env.action_space.seed(seed)
    agent = lapsrl.make_agent(env, config, seed=seed)
    if stored:
        play(env, agent, stored, at_random=True)
        play(env, agent, 1000)  # In these, it catches up with that data.
    return play(env, agent, steps)


def plot(results: dict[str, tuple[int, list[Run]]], path: str) -> None:
    figure, axes_of = panels(list(results))
    for name, (steps, runs) in results.items():
        axes = axes_of[name]
        draw_curves(axes, runs, steps, "C0")
        for peer, value in TASKS[name].published.items() if steps == TASKS[name].steps else ():
            axes.plot(steps / 1000, value, "o", color="C1", markersize=4)
            lift = 2 if value == max(TASKS[name].published.values()) else -3
            axes.annotate(peer, (steps / 1000, value), (4, lift), textcoords="offset points")
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS, metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, help="in place of each task's own")
    parser.add_argument("--agent", type=json.loads, default="{}", help="its config, as JSON")
    parser.add_argument("--stored", type=int, default=0, help="random transitions to start with")
    parser.add_argument("--plot", metavar="FILE", help="for the learning curves")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    options.agent.setdefault("type", "lapsrl")

    budgets = {name: options.steps or TASKS[name].steps for name in options.tasks}
    results = {}
    print("| Task | Steps | Return | The seeds | A step | Memory |")
    print("| --- | --- | --- | --- | --- | --- |")
    with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
        seeds = range(1, options.seeds + 1)
        started = {
            name: [
                pool.submit(run, name, steps, options.agent, seed, options.stored) for seed in seeds
            ]
            for name, steps in budgets.items()
        }
        for name, steps in budgets.items():
            runs = [each.result() for each in started[name]]
            results[name] = steps, runs
            returns = [each.late_return(steps) for each in runs]
            print(
                f"| {name} | {steps:,} | {np.mean(returns):.4g} "
                f"| {', '.join(f'{each:.4g}' for each in returns)} "
                f"| {np.mean([each.milliseconds for each in runs]):.2g} ms "
                f"| {max(each.megabytes for each in runs):.0f} MB |",
                flush=True,
            )
            if options.plot:
                plot(results, options.plot)


if __name__ == "__main__":
    main()
