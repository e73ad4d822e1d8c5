"""What the peers of the `draws_` rows share: the data of draws.cpp, and the measure.

Each makes four chains of 1,000 draws in double precision, after its own default warm-up. The rate
is the least bulk effective sample size of any parameter, per second of warm-up and sampling.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable

import arviz
import numpy as np
from stopwatch import PROGRAMS, report

CHAINS = 4
DRAWS = 1000


def data() -> dict[str, np.ndarray]:
    """That of the row which the argument names."""
    text = subprocess.check_output([PROGRAMS / "draws", sys.argv[1], "data"])
    return {name: np.array(values) for name, values in json.loads(text).items()}


def measure(sample: Callable[[int], tuple[np.ndarray, float]], versions: dict[str, str]) -> None:
    """`sample(seed)` gives an array of chains by draws by parameters, and the seconds it took.

    The rate is the median of five seeds, after one that compiles.
    """
    sample(0)
    rates = []
    for seed in range(1, 6):
        draws, seconds = sample(seed)
        rates.append(min(arviz.ess(one) for one in np.moveaxis(draws, 2, 0)) / seconds)
    report(
        float(statistics.median(rates)),
        versions,
        sound=draws.shape[:2] == (CHAINS, DRAWS) and draws.dtype == np.float64,
        means=draws.mean(axis=(0, 1)).tolist(),
        deviations=draws.std(axis=(0, 1)).tolist(),
    )
