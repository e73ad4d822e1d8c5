"""Logs of decisions, and offline evaluation."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from . import _lapsrl
from ._extras import Extras
from ._options import takes_options
from ._values import Columns, columns_of, scratch_file, to_json, warn


class Log:
    """Past decisions of a bandit."""

    @takes_options("log")
    def __init__(self, path: Any, problem: _lapsrl.Problem | None = None, **options: Any) -> None:
        """Reads a CSV file or a pandas data frame. `items` may be either too.

        problem: That of an agent which is to learn the log. Default: learned from the log.

        Messages number a frame's rows as a file's, so its first is row 2.
        """
        labels: dict[str, str] = {}
        with ExitStack() as files:

            def located(source: Any, own: Mapping[str, Any], label: str) -> Any:
                if isinstance(source, str | os.PathLike):
                    return {**own, "path": source}
                if not hasattr(source, "to_csv"):
                    raise ValueError(f"{label} must be a path or a pandas data frame")
                file = files.enter_context(scratch_file(source.to_csv(index=False).encode()))
                labels[str(file)] = label
                texts = [
                    str(name)
                    for name, dtype in source.dtypes.items()
                    if dtype.kind in "OSUT" and name not in own.get("ignore", ())
                ]
                form = {"delimiter": "comma", "decimal": "point", "header_row": 1}
                listed = [*own.get("categorical", ()), *texts]
                return {"missing_values": [], **own, **form, "categorical": listed, "path": file}

            def relabelled(message: str) -> str:
                for file, label in labels.items():
                    message = message.replace(file, label)
                return message

            items = options.get("items")
            if items is not None:
                own = items if isinstance(items, Mapping) else {"path": items}
                options["items"] = located(own.get("path"), own, "the items")
            try:
                self._own = _lapsrl.Log(to_json(located(path, options, "the log")), problem)
            except ValueError as error:
                raise ValueError(relabelled(str(error))) from None
        warn(map(relabelled, self._own.warnings))

    @property
    def problem(self) -> _lapsrl.Problem:
        """Its arms, features and rewards, for a `LiveAgent`."""
        return self._own.problem

    def __len__(self) -> int:
        return len(self._own)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`summary` has the columns of `lapsrl evaluate`'s summary.csv."""

    summary: Columns
    warnings: list[str]
    text: str

    def __repr__(self) -> str:
        return self.text


@takes_options("offline")
def evaluate(log: Log, agents: Sequence[Any] = (), *, jobs: int = 0, **options: Any) -> Evaluation:
    """Estimates what each of these entries of a config's `agents`, and the log's policies, earn."""
    if isinstance(agents, str | Mapping):
        raise ValueError("agents: must be a list")
    extras = Extras()
    entries = to_json([extras.agent(entry) for entry in agents])
    table, text, doubts = _lapsrl.evaluate(log._own, entries, extras.types, to_json(options), jobs)
    if not log._own.has_propensities:
        doubts.insert(
            0, "the log has no propensities, so its arms are taken to have been equally likely"
        )
    warn(doubts)
    return Evaluation(columns_of(table, ("agent",)), doubts, text)
