"""One agent's run on a Gymnasium task, and the figure of several."""

import resource
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import gymnasium
import lapsrl
import numpy as np
from numpy.typing import NDArray


class Run(NamedTuple):
    ends: NDArray[np.int64]  # The step at which each episode ended.
    returns: NDArray[np.float64]
    milliseconds: float  # For a step, the environment's included.
    megabytes: float

    def late_return(self, steps: int) -> float:
        """The mean of the episodes that end in the last fifth."""
        return float(self.returns[self.ends > 0.8 * steps].mean())

    def curve(self, steps: int) -> NDArray[np.float64]:
        """The mean return in each tenth of the steps, in which an episode counts by its length."""
        by_step = self.returns[np.searchsorted(self.ends, np.arange(steps) + 1)]
        return np.array([part.mean() for part in np.array_split(by_step, 10)])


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


def panels(titles: list[str]) -> tuple[Any, Mapping[str, Any]]:
    """A Matplotlib figure, and its axes for the learning curves of each title."""
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "font.size": 9})
    columns = min(len(titles), 4)
    rows = -(-len(titles) // columns)
    figure = pyplot.figure(figsize=(2.9 * columns, 2.5 * rows), layout="constrained")
    found = {}
    for place, title in enumerate(titles):
        axes = figure.add_subplot(
            rows, columns, place + 1, title=title, xlabel="Thousands of steps"
        )
        axes.set_ylabel("Return" if place % columns == 0 else "")
        axes.spines[["top", "right"]].set_visible(False)
        found[title] = axes
    return figure, found


def draw_curves(axes: Any, runs: list[Run], steps: int, color: str, label: str = "") -> None:
    """Each run, and their mean."""
    curves = np.array([each.curve(steps) for each in runs])
    middles = (np.arange(10) + 0.5) * steps / 10_000
    axes.plot(middles, curves.T, color=color, linewidth=0.6, alpha=0.35)
    axes.plot(middles, curves.mean(0), color=color, linewidth=2, label=label)


def save(figure: Any, path: str) -> None:
    figure.savefig(path, metadata={"Date": None, "Creator": None})
