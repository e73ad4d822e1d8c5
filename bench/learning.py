"""An agent's returns on Gymnasium's tasks, and what a step costs.

Needs MuJoCo, Box2D and Matplotlib.
"""

import argparse
import json
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gymnasium
import lapsrl
import numpy as np
from numpy.typing import NDArray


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


class Run(NamedTuple):
    ends: NDArray[np.int64]  # The step at which each episode ended.
    returns: NDArray[np.float64]
    milliseconds: float  # For a step, the environment's included.
    megabytes: float

    def late_return(self, steps: int) -> float:
        """The mean of the episodes that end in the last fifth."""
        return float(self.returns[self.ends > 0.8 * steps].mean())


def play(
    env: gymnasium.Env[Any, Any], agent: lapsrl.Agent, steps: int, *, at_random: bool = False
) -> Run:
    start, taken, ends, returns = time.process_time(), 0, [], []
    while taken < steps:
        (observation, _), total, is_over = env.reset(), 0.0, False
        if not at_random:
            agent.begin_episode()
        while not is_over:
            action = env.action_space.sample() if at_random else agent.act(observation)
            following, reward, terminated, truncated, _ = env.step(action)
            agent.observe(observation, action, float(reward), following, terminated, truncated)
            observation, is_over = following, terminated or truncated
            total, taken = total + float(reward), taken + 1
        ends.append(taken)
        returns.append(total)
    milliseconds = 1000 * (time.process_time() - start) / taken
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Run(np.array(ends), np.array(returns), milliseconds, kilobytes / 1024)


def run(name: str, steps: int, seed: int, options: argparse.Namespace) -> Run:
    env = gymnasium.make(name, **SETTINGS.get(name, {}))
    env.reset(seed=seed)
    env.action_space.seed(seed)
    agent = lapsrl.make_agent(env, options.agent, seed=seed)
    if options.stored:
        play(env, agent, options.stored, at_random=True)
        play(env, agent, 1000)  # In these, it catches up with that data.
    return play(env, agent, steps)


def plot(results: dict[str, tuple[int, list[Run]]], path: str) -> None:
    """Each seed's mean return by tenths of the run, in which an episode counts by its length."""
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    columns = min(len(results), 4)
    rows = -(-len(results) // columns)
    figure = pyplot.figure(figsize=(2.9 * columns, 2.5 * rows), layout="constrained")
    for place, (name, (steps, runs)) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=name, xlabel="Thousands of steps")
        times = np.arange(steps)
        by_step = np.array([each.returns[np.searchsorted(each.ends, times + 1)] for each in runs])
        curves = np.array([part.mean(1) for part in np.array_split(by_step, 10, axis=1)])
        middles = (np.arange(10) + 0.5) * steps / 10_000
        axes.plot(middles, curves, color="C0", linewidth=0.6, alpha=0.45)
        axes.plot(middles, curves.mean(1), color="C0", linewidth=2)
        for peer, value in TASKS[name].published.items() if steps == TASKS[name].steps else ():
            axes.plot(steps / 1000, value, "o", color="C1", markersize=4)
            lift = 2 if value == max(TASKS[name].published.values()) else -3
            axes.annotate(peer, (steps / 1000, value), (4, lift), textcoords="offset points")
        axes.set_ylabel("Return" if place % columns == 1 else "")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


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
            name: [pool.submit(run, name, steps, seed, options) for seed in seeds]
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
