"""Draws from a posterior."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _lapsrl
from ._likelihood import Likelihood, value_and_gradient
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
        """Each parameter's chains by draws, as ArviZ's `from_dict` takes them."""
        return {name: self.draws[:, :, j] for j, name in enumerate(self.names)}


def _on_rows(model: Likelihood, data: Any) -> tuple[Likelihood, int]:
    """The model as a function of the numbers of rows, and how many there are."""
    parts = [np.asarray(part) for part in (data if isinstance(data, tuple) else (data,))]
    lengths = {len(part) if part.ndim > 0 else 0 for part in parts}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(
            "data must be an array, or a tuple of arrays, with the same number of rows"
        )

    def at_rows(parameters: Array, _: Array, rows: Array) -> Any:
        chosen = rows.astype(np.intp)
        return model.log_likelihood(parameters, *(part[chosen] for part in parts))

    return Likelihood(at_rows, model.priors, log_concave=model.log_concave), lengths.pop()


@takes_options("sampling")
def sample(
    model: Callable[[Array], Any] | Likelihood,
    start: Any = None,
    *,
    data: Any = None,
    names: Sequence[str] | None = None,
    sampler: Any = "auto",
    jobs: int = 1,
    **options: Any,
) -> Fit:
    """Runs chains on a model.

    model: A function of a vector that returns the log density and its gradient, with a `start` at
        which both are finite. Or a `Likelihood`, with `data`: an array or a tuple of them.
    sampler: As in a config.
    jobs: Threads. More than one pays only if the model lets go of the GIL.
    """
    if isinstance(sampler, Mapping):
        sampler = {"type": "auto", **sampler}
    rest = to_json(options), to_json(sampler), jobs
    has_data = isinstance(model, Likelihood)
    if (data is not None, start is None) != (has_data, has_data):
        raise ValueError("a log density takes a `start`, and a Likelihood takes `data`")
    size = len(model.priors if isinstance(model, Likelihood) else flat(start))
    if names is not None and not len(names) == len(set(names)) == size:
        raise ValueError(f"names: needs {size} distinct ones")
    if isinstance(model, Likelihood):
        on_rows, rows = _on_rows(model, data)
        draws, table, doubts = _lapsrl.sample_likelihood(on_rows, rows, *rest)
    else:
        density = model
        draws, table, doubts = _lapsrl.sample_density(
            lambda x: value_and_gradient(density(x), size), flat(start), *rest
        )
    summary = columns_of(table, ("parameter",))
    if names is not None:
        summary["parameter"] = list(names)
    warn(doubts)
    return Fit(np.stack(draws).transpose(2, 1, 0).copy(), summary["parameter"], summary, doubts)
