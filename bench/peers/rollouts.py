"""`cem_rollout`: the cross-entropy method in JAX, compiled whole, in single precision.

A tenth of the network's output is the change of a state of 6 numbers under an action of 2. Each of
50 iterations draws 256 plans of 25 steps, plays them and refits to the 25 cheapest. The unit of
work is one step of one plan.
"""

import jax
import jax.numpy as jnp
import network
import numpy as np
from stopwatch import rate_of, report

PLANS = 256
HORIZON = 25
ELITES = 25
ITERATIONS = 50
ACTIONS = network.INPUTS - network.OUTPUTS

Pair = tuple[jax.Array, jax.Array]


def mean_costs(key: jax.Array, layers: network.Layers, start: jax.Array) -> jax.Array:
    """The mean cost of each iteration's plans."""

    def play(states: jax.Array, actions: jax.Array) -> Pair:
        reached = states + 0.1 * network.predict(layers, jnp.hstack([states, actions]))
        return reached, (reached**2).sum(axis=1) + 0.1 * (actions**2).sum(axis=1)

    def refit(fit: Pair, noise_key: jax.Array) -> tuple[Pair, jax.Array]:
        noise = jax.random.normal(noise_key, (HORIZON, PLANS, ACTIONS))
        plans = jnp.clip(fit[0] + fit[1] * noise, -1, 1)
        _, step_costs = jax.lax.scan(play, jnp.tile(start, (PLANS, 1)), plans)
        costs = step_costs.sum(axis=0)
        _, cheapest = jax.lax.top_k(-costs, ELITES)
        elites = plans[:, cheapest]
        return (elites.mean(axis=1, keepdims=True), elites.std(axis=1, keepdims=True)), costs.mean()

    shape = (HORIZON, 1, ACTIONS)
    keys = jax.random.split(key, ITERATIONS)
    return jax.lax.scan(refit, (jnp.zeros(shape), jnp.ones(shape)), keys)[1]


def main() -> None:
    search = jax.jit(mean_costs)
    layers = network.random_layers(np.random.default_rng(1))
    arguments = (jax.random.key(1), layers, jnp.ones(network.OUTPUTS))
    rate, costs = rate_of(
        ITERATIONS * PLANS * HORIZON, lambda: search(*arguments).block_until_ready()
    )
    report(rate, {"JAX": jax.__version__}, sound=costs[-1] < costs[0])


if __name__ == "__main__":
    main()
