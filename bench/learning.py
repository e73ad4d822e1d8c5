"""The default agent's returns on Gymnasium's tasks, and what a step costs. Needs MuJoCo and Box2D.

Usage: learning.py SEEDS [TASK...]
"""

import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gymnasium
import lapsrl

STEPS = {
    "InvertedDoublePendulum-v5": 8_000,
    "LunarLanderContinuous-v3": 20_000,
    "LunarLander-v3": 30_000,
    "Hopper-v5": 25_000,
    "HalfCheetah-v5": 25_000,
    "Walker2d-v5": 50_000,
    "Ant-v5": 50_000,
    "Taxi-v4": 40_000,
    "FrozenLake8x8-v1": 100_000,
    "Blackjack-v1": 100_000,
}
# As in the published results.
SETTINGS: dict[str, dict[str, Any]] = {"Ant-v5": {"include_cfrc_ext_in_observation": False}}


class Run(NamedTuple):
    late_return: float  # The mean of the episodes that end in the last fifth of the steps.
    milliseconds: float  # For a step, the environment's included.
    megabytes: float


def play(task: str, seed: int) -> Run:
    env = gymnasium.make(task, **SETTINGS.get(task, {}))
    env.reset(seed=seed)
    start, steps, late = time.process_time(), 0, []
    agent = lapsrl.make_agent(env, seed=seed)
    while steps < STEPS[task]:
        (observation, _), total, is_over = env.reset(), 0.0, False
        agent.begin_episode()
        while not is_over:
            action = agent.act(observation)
            following, reward, terminated, truncated, _ = env.step(action)
            agent.observe(observation, action, reward, following, terminated, truncated)
            observation, is_over = following, terminated or truncated
            total, steps = total + reward, steps + 1
        if steps > 0.8 * STEPS[task]:
            late.append(total)
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return Run(
        statistics.mean(late), 1000 * (time.process_time() - start) / steps, kilobytes / 1024
    )


def main() -> None:
    seeds = range(1, int(sys.argv[1]) + 1)
    print("| Task | Steps | Return | Worst and best seed | A step | Memory |")
    print("| --- | --- | --- | --- | --- | --- |")
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        started = {t: [pool.submit(play, t, seed) for seed in seeds] for t in sys.argv[2:] or STEPS}
        for task, runs in started.items():
            returns, times, sizes = zip(*(run.result() for run in runs), strict=True)
            print(
                f"| {task} | {STEPS[task]:,} | {statistics.mean(returns):,.4g} "
                f"| {min(returns):,.4g}, {max(returns):,.4g} "
                f"| {statistics.mean(times):.2g} ms | {max(sizes):.0f} MB |",
                flush=True,
            )


if __name__ == "__main__":
    main()
