"""Installs the newest peers from conda-forge and PyPI, once, and says how to run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# What each environment takes from conda-forge, and then from PyPI. MBRL-Lib pins an old Gymnasium.
ENVIRONMENTS = {
    "peers": (
        "python=3.12 pip cmdstan pytorch-cpu",
        (
            "arviz blackjax cmdstanpy gymnasium[mujoco] jax numba nutpie[pymc] stable-baselines3 "
            "vowpalwabbit"
        ),
    ),
    "pets": ("python=3.10 pip=24.0 numpy<2 pytorch-cpu", "mbrl numpy<2"),
}

Command = list[str | Path]


class Failure(Exception):
    """A program did not run, or its result is wrong."""


def output_of(command: Command) -> str:
    settings = {**os.environ, "JAX_PLATFORMS": "cpu", "PYTHONNOUSERSITE": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=settings, check=False)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{done.stderr.strip()}")
    return done.stdout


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
