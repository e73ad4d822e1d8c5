"""The `draws_` rows in Stan, with the fused likelihood and the optimisations that its guide advises.

The time is that which each chain reports, so it leaves out starting the program and reading files.
"""

import re
import shutil
import sys
from pathlib import Path

import cmdstanpy
import draws
import numpy as np
from stopwatch import PROGRAMS


def main() -> None:
    source = shutil.copy2(Path(__file__).with_name(f"{sys.argv[1]}.stan"), PROGRAMS)
    model = cmdstanpy.CmdStanModel(
        stan_file=source,
        stanc_options={"O1": True},
        cpp_options={"STAN_CPP_OPTIMS": True, "STAN_NO_RANGE_CHECKS": True},
    )
    data = draws.data()
    if "labels" in data:
        data["labels"] = data["labels"].astype(int)

    def sample(seed: int) -> tuple[np.ndarray, float]:
        fit = model.sample(data, chains=draws.CHAINS, seed=seed, show_progress=False)
        texts = "".join(Path(file).read_text() for file in fit.csv_files)
        seconds = sum(map(float, re.findall(r"([\d.]+) seconds \(Total\)", texts)))
        is_parameter = [not name.endswith("__") for name in fit.column_names]
        return fit.draws().swapaxes(0, 1)[:, :, is_parameter], seconds

    built = model.exe_info()
    version = ".".join(built[f"stan_version_{part}"] for part in ("major", "minor", "patch"))
    draws.measure(sample, {"Stan": version})


if __name__ == "__main__":
    main()
