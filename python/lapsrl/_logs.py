"""Logs of decisions."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from . import _lapsrl
from ._frames import FrameColumn, categorical_names, frame_columns
from ._options import takes_options
from ._values import listed, to_json, warn


def _table(
    source: Any, options: Mapping[str, Any], label: str, known: Collection[str] = ()
) -> tuple[dict[str, Any], list[FrameColumn] | None]:
    """The options for reading a file or a data frame, and the columns if it is a frame."""
    own = listed({key: value for key, value in options.items() if key != "path"})
    if isinstance(source, str | os.PathLike):
        return {**own, "path": source}, None
    if not hasattr(source, "iloc") or source.ndim != 2:
        raise ValueError(f"{label} must be a path or a pandas data frame")
    own["categorical"] = [*own.get("categorical", ()), *categorical_names(source)]
    # A frame marks its own gaps, so a text such as "NA" is a category.
    return {"missing_values": [], **own}, frame_columns(source, known, own)


class Log:
    """Past decisions of a bandit. It pickles."""

    @takes_options("log")
    def __init__(self, path: Any, problem: _lapsrl.Problem | None = None, **options: Any) -> None:
        """Reads a CSV file, a pandas data frame or a live agent's store.

        items: A CSV file or a frame too.
        problem: That of an agent which is to learn the log. Default: learned from the log.

        A frame's types decide what is a number, and its `eligible` column may hold lists. Messages
        number its rows as a file's, so its first is row 2.
        """
        known = set() if problem is None else {feature.name for feature in problem.context}
        options, columns = _table(path, options, "the log", known)
        item_columns = None
        if (items := options.get("items")) is not None:
            own = items if isinstance(items, Mapping) else {"path": items}
            options["items"], item_columns = _table(own.get("path"), own, "the items")
        self._own = _lapsrl.Log(to_json(options), columns, item_columns, problem)
        warn(self._own.warnings)

    @property
    def problem(self) -> _lapsrl.Problem:
        """Its arms, features and rewards, for a `LiveAgent`."""
        return self._own.problem

    def __len__(self) -> int:
        return len(self._own)
