"""Dynamics that are written in Python, and known but for some parameters."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np

from ._likelihood import torch_gradient
from ._values import Array, to_json

Function = Callable[..., Any]


class Simulator:
    """An agent's `model`, from the equations of a step. It learns their parameters and the noise.

    step: `step(parameters, observations, actions)` gives the next observations, without noise. All
        have a row for each transition. Observations and continuous actions are flat, and a discrete
        action is a number from 0. Unless the task has a reward function, it returns
        `(next observations, rewards)`, or those and `terminated`.
    priors: The name and the prior of each parameter. `step` gets them in this order, as a vector.
    backend: The arrays that `step` computes with. JAX and PyTorch give its gradient. With NumPy,
        that takes two more calls for each parameter.
    """

    def __init__(
        self,
        step: Function,
        priors: Mapping[str, Any],
        *,
        backend: Literal["numpy", "jax", "torch"] = "numpy",
    ) -> None:
        if backend not in _BACKENDS:
            raise ValueError(f"backend: must be one of {', '.join(_BACKENDS)}, but is {backend!r}")
        if not isinstance(priors, Mapping):
            raise ValueError("priors: must be a dictionary, with a prior for each parameter's name")
        self.step = step
        self.names = list(map(str, priors))
        self.priors = list(priors.values())
        self.backend = backend

    @property
    def priors_json(self) -> str:
        return to_json(self.priors)

    def calls(self, is_discrete: bool) -> tuple[Function, Function | None]:
        """The step and the gradient of C++'s `Equations`, on NumPy's rows."""
        return _BACKENDS[self.backend](self.step, is_discrete)


def _with_numpy(step: Function, is_discrete: bool) -> tuple[Function, None]:
    def on_numbers(parameters: Array, observations: Array, actions: Array) -> Any:
        return step(parameters, observations, actions[:, 0].astype(np.int64))

    return on_numbers if is_discrete else step, None


def _weighted_sum(outcomes: Any, weights: Any) -> Any:
    if not isinstance(outcomes, tuple):
        return (outcomes.reshape(weights.shape) * weights).sum()
    return _weighted_sum(outcomes[0], weights[:, :-1]) + _weighted_sum(outcomes[1], weights[:, -1])


def _with_torch(step: Function, is_discrete: bool) -> tuple[Function, Function]:
    import torch

    def on_tensors(parameters: Any, observations: Any, actions: Any) -> Any:
        return step(parameters, observations, actions[:, 0].long() if is_discrete else actions)

    def forward(*arrays: Array) -> Any:
        with torch.no_grad():
            return on_tensors(*map(torch.as_tensor, arrays))

    both = torch_gradient(lambda *given: _weighted_sum(on_tensors(*given[:3]), given[3]))
    return forward, lambda *arrays: both(*arrays)[1]


def _padded(rows: Array, filling: Any) -> Array:
    """JAX compiles anew for each number of rows, so that is always a power of two."""
    padded = np.empty((1 << (len(rows) - 1).bit_length(), rows.shape[1]))
    padded[: len(rows)], padded[len(rows) :] = rows, filling
    return padded


def _with_jax(step: Function, is_discrete: bool) -> tuple[Function, Function]:
    import jax

    @jax.jit
    def compiled(parameters: Any, observations: Any, actions: Any) -> Any:
        return step(parameters, observations, actions[:, 0].astype(int) if is_discrete else actions)

    slopes = jax.jit(jax.grad(lambda *given: _weighted_sum(compiled(*given[:3]), given[3])))

    def forward(parameters: Array, *rows: Array) -> Any:
        outcomes = compiled(parameters, *(_padded(part, part[0]) for part in rows))
        return jax.tree.map(lambda part: np.asarray(part)[: len(rows[0])], outcomes)

    def pull_back(parameters: Array, observations: Array, actions: Array, weights: Array) -> Any:
        rows = _padded(observations, observations[0]), _padded(actions, actions[0])
        return slopes(parameters, *rows, _padded(weights, 0))

    return forward, pull_back


_BACKENDS: dict[str, Callable[[Function, bool], tuple[Function, Function | None]]] = {
    "numpy": _with_numpy,
    "jax": _with_jax,
    "torch": _with_torch,
}
