"""`critic_update` in the library that the argument names: jax, torch or rltools.

Two networks of 14, 256, 256 and 1 units with ReLU, as SAC has for Hopper, each take a step of Adam
down the mean squared error of 256 rows, in single precision. The rows and their targets are fixed.
"""

import importlib.metadata
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from stopwatch import rate_of, report

SIZES = (14, 256, 256, 1)
ROWS = 256
UPDATES = 100
LEARNING_RATE = 3e-4

Timing = tuple[float, float]  # The rate, and the last mean squared error, which starts near 1.


def batch() -> tuple[np.ndarray, np.ndarray]:
    stream = np.random.default_rng(1)
    inputs = stream.standard_normal((ROWS, SIZES[0]), np.float32)
    return inputs, stream.standard_normal((ROWS, 1), np.float32)


def in_jax() -> Timing:
    """All updates are compiled as one loop."""
    import jax
    import optax

    inputs, targets = batch()
    optimizer = optax.adam(LEARNING_RATE)

    def draw(key: jax.Array) -> Any:
        keys = jax.random.split(key, len(SIZES) - 1)
        return [
            (jax.nn.initializers.lecun_normal()(own, shape), np.zeros(shape[1], np.float32))
            for own, shape in zip(keys, itertools.pairwise(SIZES), strict=True)
        ]

    def error(layers: Any) -> jax.Array:
        values = inputs
        for depth, (weights, biases) in enumerate(layers):
            values = (jax.nn.relu(values) if depth > 0 else values) @ weights + biases
        return ((values - targets) ** 2).mean()

    def update(carried: Any, _: None) -> tuple[Any, jax.Array]:
        critics, state = carried
        loss, gradient = jax.value_and_grad(lambda both: sum(map(error, both)))(critics)
        changes, state = optimizer.update(gradient, state)
        return (optax.apply_updates(critics, changes), state), loss / 2

    train = jax.jit(lambda start: jax.lax.scan(update, start, length=UPDATES)[1][-1])
    critics = [draw(key) for key in jax.random.split(jax.random.key(1))]
    return rate_of(UPDATES, lambda: float(train((critics, optimizer.init(critics)))))


def in_torch() -> Timing:
    """With the fused optimiser."""
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(1)
    inputs, targets = map(torch.from_numpy, batch())
    first, second, third = itertools.pairwise(SIZES)
    critics = nn.ModuleList(
        nn.Sequential(
            nn.Linear(*first), nn.ReLU(), nn.Linear(*second), nn.ReLU(), nn.Linear(*third)
        )
        for _ in range(2)
    )
    optimizer = torch.optim.Adam(critics.parameters(), LEARNING_RATE, fused=True)

    def train() -> float:
        for _ in range(UPDATES):
            optimizer.zero_grad()
            loss = sum(nn.functional.mse_loss(critic(inputs), targets) for critic in critics)
            loss.backward()
            optimizer.step()
        return float(loss.detach() / 2)

    return rate_of(UPDATES, train)


def in_rltools() -> Timing:
    """Compiles critics_rltools.cpp for this processor, on OpenBLAS."""
    here, prefix = Path(__file__).parent, Path(sys.prefix)
    package = importlib.metadata.distribution("rltools").locate_file("rltools")
    includes = here.parents[1], f"{package}/external/rl_tools/include", prefix / "include"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "critics"
        command = [
            *("c++", "-std=c++20", "-Ofast", "-march=native", here / "critics_rltools.cpp"),
            *("-DRL_TOOLS_BACKEND_ENABLE_OPENBLAS", *(f"-I{path}" for path in includes)),
            *(prefix / "lib" / "libopenblas.so", f"-Wl,-rpath,{prefix / 'lib'}", "-o", program),
        ]
        subprocess.run(list(map(str, command)), check=True)
        line = subprocess.check_output([program], env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
    rate, error = map(float, line.split())
    return rate, error


def main() -> None:
    name = sys.argv[1]
    shown, run = {
        "jax": ("JAX", in_jax),
        "torch": ("PyTorch", in_torch),
        "rltools": ("RLtools", in_rltools),
    }[name]
    rate, error = run()
    report(rate, {shown: importlib.metadata.version(name)}, sound=error < 0.7)


if __name__ == "__main__":
    main()
