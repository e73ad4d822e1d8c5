"""Draws from a posterior."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _lapsrl
from ._likelihood import Likelihood
from ._options import takes_options
from ._values import Array, Columns, columns_of, flat, to_json, warn


@dataclass(frozen=True)
class Fit:
    """`draws` is chains by draws by parameters, and `summary` has a row for each parameter."""

    draws: Array = field(repr=False)
    names: list[str]
    summary: Columns = field(repr=False)
    warnings: list[str]

    @property
    def posterior(self) -> dict[str, Array]:
        """Each parameter's chains by draws, as ArviZ takes a group."""
        return {name: self.draws[:, :, j] for j, name in enumerate(self.names)}


def _on_rows(model: Likelihood, data: Any) -> tuple[Likelihood, int]:
    """The model as a function of the numbers of rows, and how many there are."""
    parts = [np.asarray(part) for part in (data if isinstance(data, tuple) else (data,))]
    if any(part.ndim == 0 for part in parts) or len({len(part) for part in parts}) != 1:
        raise ValueError(
            "data must be an array, or a tuple of arrays, with the same number of rows"
        )

    def at_rows(parameters: Array, rows: Array | None) -> Any:
        if rows is None:
            return model.log_likelihood(parameters, *[part.copy() for part in parts])
        chosen = rows.astype(np.intp)
        return model.log_likelihood(parameters, *[part[chosen] for part in parts])

    return Likelihood(at_rows, model.priors, log_concave=model.log_concave), len(parts[0])


def _ranges(bounds: Sequence[Any]) -> list[tuple[float, float]]:
    """The pairs, with infinities for what they leave open."""
    if any(np.ndim(pair) != 1 or len(pair) != 2 for pair in bounds):
        raise ValueError("bounds: needs a pair (low, high) for each parameter")
    return [
        (-math.inf if low is None else float(low), math.inf if high is None else float(high))
        for low, high in bounds
    ]


@takes_options("sampling")
def sample(
    model: Callable[[Array], Any] | Likelihood,
    start: Any = None,
    *,
    data: Any = None,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
    names: Sequence[str] | None = None,
    sampler: Any = "auto",
    jobs: int = 1,
    **options: Any,
) -> Fit:
    """Runs chains on a model.

    model: A function of a vector that returns the log density and its gradient, with a `start` at
        which both are finite. Or a `Likelihood`, with `data`: an array or a tuple of them. With
        no rows, the draws are from the priors.
    bounds: For a log density, `(low, high)` of each parameter, with `None` for no bound. The
        function is called only strictly between them.
    sampler: As in a config.
    jobs: Threads. More than one pays only if the model lets go of the GIL.
    """
    if isinstance(sampler, Mapping):
        sampler = {"type": "auto", **sampler}
    rest = to_json(options), to_json(sampler), jobs
    has_data = isinstance(model, Likelihood)
    if (data is not None, start is None) != (has_data, has_data):
        raise ValueError("a log density takes a `start`, and a Likelihood takes `data`")
    if has_data and bounds is not None:
        raise ValueError("bounds: a Likelihood's parameters have the ranges of their priors")
    size = len(model.priors if isinstance(model, Likelihood) else flat(start))
    if names is not None and not len(names) == len(set(names)) == size:
        raise ValueError(f"names: needs {size} distinct ones")
    if isinstance(model, Likelihood):
        names = model.names if names is None else names
        on_rows, rows = _on_rows(model, data)
        draws, table, messages = _lapsrl.sample_likelihood(on_rows, rows, *rest)
    else:
        draws, table, messages = _lapsrl.sample_density(
            model,
            flat(start),
            _ranges(() if bounds is None else bounds),
            *rest,
        )
    summary = columns_of(table, ("parameter",))
    if names is not None:
        summary["parameter"] = list(names)
    warn(messages)
    return Fit(np.stack(draws).transpose(2, 1, 0).copy(), summary["parameter"], summary, messages)
