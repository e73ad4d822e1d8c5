"""The `draws_` rows in BlackJAX: NUTS after 1,000 steps of window adaptation, compiled whole."""

import time
from collections.abc import Callable
from typing import Any

import blackjax
import draws
import jax
import jax.numpy as jnp
import numpy as np


def posterior(data: dict[str, np.ndarray]) -> tuple[Callable[[jax.Array], jax.Array], int]:
    """Its log density and its dimension. The hierarchy's spread is held as a logarithm."""

    def regression(weights: jax.Array) -> jax.Array:
        logits = data["features"] @ weights
        return jnp.sum(data["labels"] * logits - jax.nn.softplus(logits)) - weights @ weights / 2

    def hierarchy(x: jax.Array) -> jax.Array:
        mean, spread, offsets = x[0], jnp.exp(x[1]), x[2:]
        residuals = (data["effects"] - mean - spread * offsets) / data["errors"]
        squares = (mean / 5) ** 2 + offsets @ offsets + residuals @ residuals
        return x[1] - jnp.log1p((spread / 5) ** 2) - squares / 2

    if "labels" in data:
        return regression, data["features"].shape[1]
    return hierarchy, 2 + len(data["effects"])


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    data = draws.data()
    density, dimension = posterior(data)

    @jax.jit  # type: ignore[untyped-decorator]
    def chain(key: jax.Array) -> jax.Array:
        start_key, tuning_key, drawing_key = jax.random.split(key, 3)
        start = jax.random.uniform(start_key, (dimension,), minval=-2, maxval=2)
        (tuned, settings), _ = blackjax.window_adaptation(blackjax.nuts, density).run(
            tuning_key, start
        )

        def advance(state: Any, step_key: jax.Array) -> tuple[Any, jax.Array]:
            state, _ = blackjax.nuts(density, **settings).step(step_key, state)
            return state, state.position

        return jax.lax.scan(advance, tuned, jax.random.split(drawing_key, draws.DRAWS))[1]

    def sample(seed: int) -> tuple[np.ndarray, float]:
        keys = jax.random.split(jax.random.key(seed), draws.CHAINS)
        start = time.process_time()
        values = np.array([chain(key) for key in keys])
        seconds = time.process_time() - start
        if "effects" in data:
            values[:, :, 1] = np.exp(values[:, :, 1])
        return values, seconds

    draws.measure(sample, {"BlackJAX": blackjax.__version__, "JAX": jax.__version__})


if __name__ == "__main__":
    main()
