"""Installs the newest peers from conda-forge and PyPI, once, and says how to run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

# What each environment takes from conda-forge, and then from PyPI. SBX pins an older JAX.
ENVIRONMENTS = {
    "peers": (
        "python=3.12 pip cmdstan pytorch-cpu",
        (
            "arviz blackjax bsuite cmdstanpy dm-haiku gymnasium[box2d,mujoco] jax numba "
            "nutpie[pymc] optax rlax stable-baselines3 vowpalwabbit"
        ),
    ),
    "sbx": ("python=3.12 pip pytorch-cpu", "gymnasium[box2d,mujoco] sbx-rl"),
    "rltools": ("python=3.12 pip numpy openblas", "rltools"),
}

Command = list[str | Path]
Timing = dict[str, Any]  # The line that a program prints.


class Failure(Exception):
    """A program did not run, or its result is wrong."""


def output_of(command: Command) -> str:
    settings = {**os.environ, "JAX_PLATFORMS": "cpu", "PYTHONNOUSERSITE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=settings, check=False)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


def timing_of(command: Command) -> Timing:
    timing: Timing = json.loads(output_of(command).splitlines()[-1])
    return timing


def can_install() -> bool:
    return shutil.which("micromamba") is not None


def python_of(environment: str) -> Command:
    """It runs in the activated environment, where Stan finds its compiler."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("LAPSRL_PEERS") or cache / "lapsrl" / "peers")
    prefix = (folder / environment).resolve()
    python: Command = ["micromamba", "run", "--prefix", prefix, "python"]
    conda, pypi = ENVIRONMENTS[environment]
    receipt = prefix / "lapsrl-packages.txt"  # Written last, so that half an install is redone.
    if not receipt.exists() or receipt.read_text() != f"{conda}\n{pypi}":
        print(f"Installing the peers in {prefix}", file=sys.stderr, flush=True)
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        output_of(["micromamba", "create", *options, "--prefix", prefix, *conda.split()])
        output_of([*python, "-m", "pip", "install", *pypi.split()])
        receipt.write_text(f"{conda}\n{pypi}")
    return python
