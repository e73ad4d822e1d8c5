"""BlackJAX's samplers, each chain compiled whole. The argument names the workload.

Features are standard normal, and so is the prior of every parameter. Batches are drawn inside the
timed loop.
"""

import sys
from collections.abc import Callable
from typing import Any

import blackjax
import jax
import jax.numpy as jnp
import network
import numpy as np
from blackjax.sgmcmc.gradients import grad_estimator
from stopwatch import rate_of, report

Tree = Any  # Arrays, nested in any way.


def log_prior(parameters: Tree) -> jax.Array:
    return -sum(jnp.sum(leaf * leaf) for leaf in jax.tree_util.tree_leaves(parameters)) / 2


def time_chain(steps: int, chain: Callable[..., Tree], *arguments: Tree) -> tuple[float, Tree]:
    compiled = jax.jit(chain)
    key = jax.random.key(1)
    return rate_of(steps, lambda: jax.block_until_ready(compiled(key, *arguments)))


def time_sgld(
    log_likelihood: Callable[[Tree, Tree], jax.Array],
    data: tuple[jax.Array, jax.Array],
    start: Tree,
    *,
    batch: int,
    steps: int,
    step_size: float,
) -> tuple[float, Tree]:
    size = len(data[0])
    sampler = blackjax.sgld(grad_estimator(log_prior, log_likelihood, size))

    def chain(key: jax.Array, position: Tree, inputs: jax.Array, targets: jax.Array) -> Tree:
        def advance(state: Tree, keys: jax.Array) -> tuple[Tree, None]:
            rows = jax.random.randint(keys[0], (batch,), 0, size, dtype=jnp.int32)
            return sampler.step(keys[1], state, (inputs[rows], targets[rows]), step_size), None

        return jax.lax.scan(advance, position, jax.random.split(key, (steps, 2)))[0]

    return time_chain(steps, chain, start, *data)


def sgld_linear(stream: np.random.Generator) -> tuple[float, bool]:
    """Linear regression with unit noise: 32 weights, 10,000 rows, batches of 100, float64."""
    jax.config.update("jax_enable_x64", True)
    features = stream.normal(size=(10_000, 32))
    truth = stream.normal(size=32)
    targets = features @ truth + stream.normal(size=len(features))
    rate, weights = time_sgld(
        lambda weights, row: -((row[0] @ weights - row[1]) ** 2) / 2,
        (jnp.asarray(features), jnp.asarray(targets)),
        jnp.zeros(len(truth)),
        batch=100,
        steps=20_000,
        step_size=1e-6,
    )
    return rate, weights.dtype == np.float64 and np.abs(weights - truth).max() < 0.1


def mala_logistic(stream: np.random.Generator) -> tuple[float, bool]:
    """Logistic regression: 16 weights, all of 1,000 rows in every step, float64."""
    jax.config.update("jax_enable_x64", True)
    steps = 5000
    features = jnp.asarray(stream.normal(size=(1000, 16)))
    truth = stream.normal(scale=0.25, size=16)
    labels = jnp.float64(stream.random(len(features)) < jax.nn.sigmoid(features @ truth))

    def log_posterior(weights: jax.Array) -> jax.Array:
        logits = features @ weights
        return log_prior(weights) + jnp.sum(labels * logits - jax.nn.softplus(logits))

    sampler = blackjax.mala(log_posterior, 2.5e-3)

    def chain(key: jax.Array) -> Tree:
        last, _ = jax.lax.scan(
            lambda state, step_key: (sampler.step(step_key, state)[0], None),
            sampler.init(jnp.zeros(len(truth))),
            jax.random.split(key, steps),
        )
        return last.position

    rate, weights = time_chain(steps, chain)
    closer = np.linalg.norm(weights - truth) < 0.7 * np.linalg.norm(truth)
    return rate, weights.dtype == np.float64 and closer


def sgld_mlp(stream: np.random.Generator) -> tuple[float, bool]:
    """Regression on another such network with noise 0.1: 5,000 rows, batches of 64, float32."""
    noise = 0.1
    inputs = jnp.float32(stream.normal(size=(5000, network.INPUTS)))
    targets = network.predict(network.random_layers(stream), inputs)
    targets += jnp.float32(stream.normal(scale=noise, size=targets.shape))
    rate, layers = time_sgld(
        lambda layers, row: (
            -jnp.sum((network.predict(layers, row[0]) - row[1]) ** 2) / (2 * noise**2)
        ),
        (inputs, targets),
        network.random_layers(stream),
        batch=64,
        steps=2000,
        step_size=1e-7,
    )
    return rate, jnp.std(network.predict(layers, inputs) - targets) < 1.5 * noise


def main() -> None:
    workloads = {work.__name__: work for work in (sgld_linear, mala_logistic, sgld_mlp)}
    rate, sound = workloads[sys.argv[1]](np.random.default_rng(1))
    report(rate, {"BlackJAX": blackjax.__version__, "JAX": jax.__version__}, sound)


if __name__ == "__main__":
    main()
