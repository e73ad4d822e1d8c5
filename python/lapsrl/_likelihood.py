"""Models that are written in Python."""

from collections.abc import Callable, Sequence
from typing import Any

from ._values import Array, flat, to_json


def value_and_gradient(given: Any, size: int) -> tuple[float, Array]:
    """Checks what a user's function has returned."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ValueError("the function must return a pair: a value and its gradient")
    value, gradient = flat(given[0]), flat(given[1])
    if len(value) != 1 or len(gradient) != size:
        raise ValueError(
            f"the function must return one value and a gradient of length {size}, "
            f"but gave {len(value)} and {len(gradient)}"
        )
    return float(value[0]), gradient


def torch_gradient(function: Callable[..., Any]) -> Callable[..., tuple[Any, Any]]:
    """Makes a function of PyTorch tensors give its value and its gradient by the first."""
    import torch

    def both(x: Array, *data: Any) -> tuple[Any, Any]:
        point = torch.tensor(x, requires_grad=True)
        value = function(point, *map(torch.as_tensor, data))
        return value, torch.autograd.grad(value, point)[0]

    return both


class Likelihood:
    """A model for `sample`, or as an agent's `model` that of each arm of a bandit.

    log_likelihood: Returns the sum over a batch, and its gradient by the parameters. For an arm it
        is called with `(parameters, contexts, rewards)`, and by `sample` with `(parameters, *data)`.
    priors: One for each parameter, as in a config. Parameters come in their priors' ranges.
    value: For an arm, `value(parameters, context)` is its mean reward, or anything that rises with
        that. A single parameter is its own value by default.
    log_concave: A promise that the posterior has one mode, which saves the search for others.
    shared: Where arms have features, it must be False, to say that each arm is to have its own
        parameters all the same.
    """

    shared: bool | None = False  # As in a stored pickle that does not say.

    def __init__(
        self,
        log_likelihood: Callable[..., Any],
        priors: Sequence[Any],
        value: Callable[[Array, Array], Any] | None = None,
        *,
        log_concave: bool = False,
        shared: bool | None = None,
    ) -> None:
        self.log_likelihood = log_likelihood
        self.priors = list(priors)
        self.value = value
        self.log_concave = bool(log_concave)
        self.shared = shared

    @property
    def priors_json(self) -> str:
        return to_json(self.priors)

    def check_sharing(self, arm_features: int) -> None:
        if self.shared or (arm_features > 0 and self.shared is None):
            raise ValueError(
                "a Likelihood cannot share its parameters between arms, so no arm would learn from "
                "the features of another. Use the model shared_arms, or pass shared=False to give "
                "each arm its own"
            )

    def at(self, parameters: Array, *data: Any) -> tuple[float, Array]:
        return value_and_gradient(self.log_likelihood(parameters, *data), len(parameters))

    def value_at(self, parameters: Array, context: Array) -> float:
        if self.value is None and len(parameters) > 1:
            raise ValueError("a model of several parameters needs a `value` to compare arms by")
        return float(parameters[0] if self.value is None else self.value(parameters, context))
