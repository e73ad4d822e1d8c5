"""LaPSRL beside a point estimate and an ensemble on the same networks, where rewards are sparse.

Needs bsuite, dm_control, SciPy and Matplotlib.
"""

import argparse
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import lapsrl
import numpy as np
import suites
from runs import Run, draw_curves, panels, play, save
from scipy import stats


class Task(NamedTuple):
    make: Callable[[int], gymnasium.Env[Any, Any]]
    steps: int
    dither: Mapping[str, float] = {"epsilon": 0.03}  # The point estimate's, as tuned.
    has_ensemble: bool = False  # It costs five times as much.


TASKS = {
    "Catch": Task(suites.catch, 6_000, {"epsilon": 0}, has_ensemble=True),
    "Deep sea 10": Task(partial(suites.deep_sea, 10), 4_000, has_ensemble=True),
    "Deep sea 20": Task(partial(suites.deep_sea, 20), 10_000, has_ensemble=True),
    "Deep sea 30": Task(partial(suites.deep_sea, 30), 20_000),
    "Stochastic deep sea 10": Task(partial(suites.deep_sea, 10, stochastic=True), 20_000),
    "bsuite's swing-up": Task(suites.swing_up, 40_000),
    "Control Suite's swing-up": Task(
        suites.sparse_swing_up, 20_000, {"epsilon": 0, "noise_std": 0.3}
    ),
}
AGENTS = ["LaPSRL", "Point estimate", "Ensemble"]

Results = dict[str, dict[str, list[Run]]]  # By task, and then by agent.


def agents_on(task: Task) -> dict[str, dict[str, Any]]:
    configs: list[dict[str, Any]] = [{"type": "lapsrl"}, {"type": "epsilon_greedy", **task.dither}]
    if task.has_ensemble:
        configs.append({"type": "lapsrl", "sampler": "ensemble"})
    return dict(zip(AGENTS, configs, strict=False))


def run(name: str, config: dict[str, Any], seed: int) -> Run:
    env = TASKS[name].make(seed)
    return play(env, lapsrl.make_agent(env, config, seed=seed), TASKS[name].steps)


def print_table(results: Results) -> None:
    print("| Task | Steps | LaPSRL | Point estimate | p | Ensemble | A step of LaPSRL |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, runs_of in results.items():
        steps = TASKS[name].steps
        late = [[each.late_return(steps) for each in runs] for runs in runs_of.values()]
        cells = [f"{np.mean(returns):.3g} ± {stats.sem(returns):.2g}" for returns in late] + [""]
        p = stats.ttest_rel(late[0], late[1]).pvalue
        cost = np.mean([each.milliseconds for each in runs_of["LaPSRL"]])
        print(
            f"| {name} | {steps:,} | {cells[0]} | {cells[1]} | {p:.1g} | {cells[2]} | {cost:.2g} ms |"
        )


def plot(results: Results, path: str) -> None:
    figure, axes_of = panels(list(results))
    for name, runs_of in results.items():
        for agent, runs in reversed(runs_of.items()):
            draw_curves(axes_of[name], runs, TASKS[name].steps, f"C{AGENTS.index(agent)}", agent)
    lines, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        lines[::-1], labels[::-1], loc="center", bbox_to_anchor=(0.88, 0.27), frameon=False
    )
    save(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--plot", metavar="FILE", help="for the learning curves")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(11, 11 + options.seeds)  # The defaults were chosen on lower ones.
    with ProcessPoolExecutor(options.jobs) as pool:
        results = {
            name: {
                agent: list(pool.map(partial(run, name, config), seeds))
                for agent, config in agents_on(task).items()
            }
            for name, task in TASKS.items()
        }
    print_table(results)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
