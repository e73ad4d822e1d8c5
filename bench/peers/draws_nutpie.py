"""The `draws_` rows in nutpie, on a PyMC model that numba compiles.

The second argument is its adaptation: the default `diag`, or `low_rank`, which its guide advises
for correlated parameters.
"""

import sys
import time

import draws
import numpy as np
import nutpie
import pymc


def declare(data: dict[str, np.ndarray]) -> None:
    if "labels" in data:
        weights = pymc.Normal("weights", shape=data["features"].shape[1])
        pymc.Bernoulli("labels", logit_p=data["features"] @ weights, observed=data["labels"])
        return
    mean = pymc.Normal("center", 0, 5)
    spread = pymc.HalfCauchy("spread", 5)
    offsets = pymc.Normal("offsets", shape=len(data["effects"]))
    pymc.Normal("effects", mean + spread * offsets, data["errors"], observed=data["effects"])


def main() -> None:
    with pymc.Model() as model:
        declare(draws.data())
    compiled = nutpie.compile_pymc_model(model)
    adaptation = sys.argv[2]

    def sample(seed: int) -> tuple[np.ndarray, float]:
        start = time.process_time()
        fit = nutpie.sample(
            compiled,
            chains=draws.CHAINS,
            cores=1,
            seed=seed,
            adaptation=adaptation,
            save_warmup=False,
            progress_bar=False,
        )
        seconds = time.process_time() - start
        return np.dstack([fit.posterior[one.name].to_numpy() for one in model.free_RVs]), seconds

    draws.measure(sample, {"nutpie": f"{nutpie.__version__} ({adaptation})"})


if __name__ == "__main__":
    main()
