"""The tanh network of 8, 64, 64 and 6 units in `sgld_mlp` and `cem_rollout`, in single precision."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np

INPUTS = 8
OUTPUTS = 6

Layers = list[tuple[jax.Array, jax.Array]]


def random_layers(stream: np.random.Generator) -> Layers:
    """Each layer's weights, of variance 1 / fan-in, and its biases, which are 0."""
    return [
        (
            jnp.float32(stream.normal(scale=fan_in**-0.5, size=(fan_in, units))),
            jnp.zeros(units, jnp.float32),
        )
        for fan_in, units in itertools.pairwise((INPUTS, 64, 64, OUTPUTS))
    ]


def predict(layers: Layers, values: jax.Array) -> jax.Array:
    for depth, (weights, biases) in enumerate(layers):
        values = (jnp.tanh(values) if depth > 0 else values) @ weights + biases
    return values
