"""Likelihoods that are written in Python."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._values import Array, to_json


def torch_gradient(function: Callable[..., Any]) -> Callable[..., tuple[Any, Any]]:
    """Makes a function of PyTorch tensors give its value and its gradient by the first."""
    import torch

    def both(x: Array, *data: Any) -> tuple[Any, Any]:
        point = torch.tensor(x, requires_grad=True)
        value = function(point, *map(torch.as_tensor, data))
        return value, torch.autograd.grad(value, point)[0]

    return both


class Likelihood:
    """A model for `sample`, or as an agent's `model` that of a bandit's rewards.

    log_likelihood: Returns the sum over a batch, and its gradient by the parameters. For an arm it
        is called with `(parameters, contexts, rewards)`, and by `sample` with `(parameters, *data)`.
    priors: One for each parameter, as in a config, in a list or by the parameters' names.
        Parameters come as a vector, in their priors' ranges.
    value: For an arm, `value(parameters, context)` is its mean reward, or anything that rises with
        that. A single parameter is its own value by default.
    log_concave: A promise that the posterior has one mode, which saves the search for others.
    shared: Whether all arms have one set of parameters. A context is then a row: the encoded
        context, the arm's features and the pair's, or where arms have none the arm's number. It
        must be given where arms have features.
    """

    # As in a stored pickle that does not say.
    shared: bool | None = False
    names: list[str] | None = None

    def __init__(
        self,
        log_likelihood: Callable[..., Any],
        priors: Sequence[Any] | Mapping[str, Any],
        value: Callable[[Array, Array], Any] | None = None,
        *,
        log_concave: bool = False,
        shared: bool | None = None,
    ) -> None:
        self.log_likelihood = log_likelihood
        self.names = list(map(str, priors)) if isinstance(priors, Mapping) else None
        self.priors = list(priors.values() if isinstance(priors, Mapping) else priors)
        self.value = value
        self.log_concave = bool(log_concave)
        self.shared = None if shared is None else bool(shared)

    @property
    def priors_json(self) -> str:
        return to_json(self.priors)
