"""The README's figure: the default agent on Hopper, and on deep sea beside a point estimate.

Needs MuJoCo, bsuite, SciPy and Matplotlib.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import learning
import sparse_rewards
from runs import draw_curves, panels, save

HOPPER = "Hopper-v5"
SEA = "Deep sea 20"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", metavar="FILE")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(11, 15)  # The defaults were chosen on lower ones.
    figure, axes_of = panels([HOPPER, f"{SEA}, from pixels"])
    left, right = axes_of.values()
    with ProcessPoolExecutor(options.jobs) as pool:
        steps = learning.TASKS[HOPPER].steps
        runs = pool.map(partial(learning.run, HOPPER, steps, {"type": "lapsrl"}), seeds)
        draw_curves(left, list(runs), steps, "C0")
        task = sparse_rewards.TASKS[SEA]
        for agent, color in (("LaPSRL", "C0"), ("Point estimate", "C1")):
            config = sparse_rewards.agents_on(task)[agent]
            runs = pool.map(partial(sparse_rewards.run, SEA, config), seeds)
            draw_curves(right, list(runs), task.steps, color, agent)
    right.legend(loc="center right", frameon=False)
    save(figure, options.plot)


if __name__ == "__main__":
    main()
