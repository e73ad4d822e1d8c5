"""The episodes that the default agent needs for bsuite's deep sea, and its score by bsuite's rule."""

import argparse
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import lapsrl
import suites
from runs import play

MOST_EPISODES = 10_000


def episodes_to_solve(size: int, *, stochastic: bool) -> int | None:
    """The first after which few enough of all episodes have strayed from the way to the treasure."""
    most_share, least_episodes = (0.8, 100) if stochastic else (0.9, 1)
    env = suites.deep_sea(size, 42, stochastic=stochastic)
    agent = lapsrl.make_agent(env, {"type": "lapsrl"}, seed=42)
    for episode in range(1, MOST_EPISODES + 1):
        play(env, agent, size)
        strayed = env.unwrapped.task.bsuite_info()["total_bad_episodes"]
        if episode >= least_episodes and strayed < most_share * episode:
            return episode
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=range(10, 51, 2))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    print("| Size |", *(f"{size} |" for size in options.sizes), "Score |")
    print("| --- " * (len(options.sizes) + 2) + "|")
    with ProcessPoolExecutor(options.jobs) as pool:
        for form, stochastic in (("Deterministic", False), ("Stochastic", True)):
            needed = list(
                pool.map(partial(episodes_to_solve, stochastic=stochastic), options.sizes)
            )
            score = statistics.mean(
                episodes is not None and episodes < 2**size + 100
                for size, episodes in zip(options.sizes, needed, strict=True)
            )
            cells = (f"{episodes:,} |" if episodes else "Not solved |" for episodes in needed)
            print(f"| {form} |", *cells, f"{score:.2f} |", flush=True)


if __name__ == "__main__":
    main()
