"""What the library adds in Python: to a live decision, to each call of a user's function, and to
reading a data frame.
"""

import tempfile
import time
import timeit
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import gymnasium
import lapsrl
import numpy as np
import pandas


def decisions() -> None:
    """The agent plays at random, so the time is that of the calls and the bookkeeping."""
    print("| Features in the context | Decision and update, µs |\n| --- | --- |")
    for count in (0, 10, 30):
        context = {f"x{j}": 0.1 * j for j in range(count)}
        problem = lapsrl.Problem(list("abcdefghij"), list(context), binary_rewards=True)
        agent = lapsrl.LiveAgent(problem, "random")
        names = {"agent": agent, "context": context}
        timer = timeit.Timer("agent.learn(agent.decide(context).id, 1)", globals=names)
        print(f"| {count} | {min(timer.repeat(5, 100_000)) * 10:.1f} |")


class Clocked:
    """Wraps functions, and keeps the gaps from the end of one call to the start of the next."""

    def __init__(self) -> None:
        self.gaps: list[float] = []
        self._ended = time.perf_counter()

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def clocked(*arguments: Any) -> Any:
            self.gaps.append(time.perf_counter() - self._ended)
            result = function(*arguments)
            self._ended = time.perf_counter()
            return result

        return clocked


def gaussian(mean: Any, *data: Any) -> tuple[Any, Any]:
    errors = data[-1] - mean[0]
    return -(errors @ errors) / 2, np.array([errors.sum(), 0.0])


def density(clock: Clocked) -> None:
    lapsrl.sample(clock(lambda x: (-(x @ x) / 2, -x)), [0.0, 0.0], seed=1)


def likelihood(clock: Clocked) -> None:
    data = np.random.default_rng(1).normal(size=(2, 1000))
    lapsrl.sample(lapsrl.Likelihood(clock(gaussian), ["gaussian"] * 2), data=tuple(data), seed=1)


def arms(clock: Clocked) -> None:
    model = lapsrl.Likelihood(clock(gaussian), ["gaussian"] * 2, clock(lambda mean, _: mean[0]))
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"], ["x"]), {"type": "lapsrl", "model": model})
    for reward in np.random.default_rng(1).normal(size=1000):
        agent.learn(agent.decide({"x": reward}).id, reward)


def drift(parameters: Any, observations: Any, actions: Any) -> Any:
    return observations + parameters[0] * actions


def cost(observations: Any, actions: Any, _: Any) -> Any:
    angles = np.arctan2(observations[:, 1], observations[:, 0])
    return -(angles**2 + 0.1 * observations[:, 2] ** 2 + 0.001 * actions[:, 0] ** 2)


def simulator(clock: Clocked) -> None:
    env = gymnasium.make("Pendulum-v1")
    model = lapsrl.Simulator(clock(drift), {"gain": "gaussian"})
    agent = lapsrl.make_agent(env, {"type": "lapsrl", "model": model}, reward=clock(cost))
    agent.learn(env, episodes=3, progress=False)


def calls() -> None:
    """A gap also has the sampler's or the planner's own work, so it is a bound."""
    print("| Function | Calls | Median gap between calls, µs |\n| --- | --- | --- |")
    for name, work in [
        ("A log density", density),
        ("A likelihood of 1,000 rows, in `sample`", likelihood),
        ("An arm's likelihood and value", arms),
        ("A simulator's step and reward function", simulator),
    ]:
        clock = Clocked()
        work(clock)
        print(f"| {name} | {len(clock.gaps):,} | {1e6 * np.median(clock.gaps):.1f} |")


def frames(rows: int = 300_000) -> None:
    rng = np.random.default_rng(1)
    base = {"action": rng.integers(10, size=rows), "reward": rng.integers(2, size=rows)}
    words = np.array([f"word {k}" for k in range(30)])
    kinds: dict[str, Callable[[], Any]] = {
        "Floats": lambda: rng.normal(size=rows).round(3),
        "Integers": lambda: rng.integers(10**6, size=rows),
        "Texts": lambda: rng.choice(words, rows),
        "Texts as objects": lambda: pandas.Series(rng.choice(words, rows), dtype=object),
        "Numbers as objects": lambda: pandas.Series(rng.normal(size=rows).round(3), dtype=object),
        "Decimals": lambda: [Decimal(k) / 100 for k in rng.integers(10**4, size=rows).tolist()],
        "Flags": lambda: rng.random(rows) < 0.5,
    }
    print(f"| Ten columns of {rows:,} rows | Frame, s | File, s |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "log.csv"
        for name, column in kinds.items():
            frame = pandas.DataFrame(base | {f"x{j}": column() for j in range(10)})
            frame.to_csv(file, index=False)
            timers = [
                timeit.Timer("Log(source)", globals={"Log": lapsrl.Log, "source": source})
                for source in (frame, file)
            ]
            print(f"| {name} |", *(f"{min(timer.repeat(3, 1)):.2f} |" for timer in timers))


if __name__ == "__main__":
    for table in (decisions, calls, frames):
        table()
        print()
