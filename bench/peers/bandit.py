"""`thompson`: Thompson sampling as a loop compiled by numba, in double precision.

Ten arms have means evenly spaced from 0 to 1, noise of deviation 1 and a prior N(0, 1). A step
draws from every arm's posterior, pulls the best and updates it. There are 100 runs of 10,000 steps.
"""

import math

import numba
import numpy as np
from stopwatch import rate_of, report

ARMS = 10
PULLS = 10_000
RUNS = 100


def regret_of_run(stream: np.random.Generator) -> float:
    means = np.linspace(0, 1, ARMS)
    counts = np.ones(ARMS)
    sums = np.zeros(ARMS)
    regret = 0.0
    for _ in range(PULLS):
        chosen = 0
        highest = -math.inf
        for arm in range(ARMS):
            value = sums[arm] / counts[arm] + stream.standard_normal() / math.sqrt(counts[arm])
            if value > highest:
                chosen = arm
                highest = value
        counts[chosen] += 1
        sums[chosen] += means[chosen] + stream.standard_normal()
        regret += 1 - means[chosen]
    return regret


def main() -> None:
    play = numba.njit(regret_of_run)
    rate, regret = rate_of(
        RUNS * PULLS, lambda: sum(play(np.random.default_rng(run)) for run in range(RUNS)) / RUNS
    )
    report(rate, {"numba": numba.__version__}, sound=0 < regret < 300)


if __name__ == "__main__":
    main()
