"""Values on their way to the library and back."""

import csv
import io
import json
import math
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
AnyPath = str | os.PathLike[str]
Columns = dict[str, list[Any]]


class LapsrlWarning(UserWarning):
    """Something is valid but probably not meant, or a result is in doubt."""


def warn(messages: Iterable[str]) -> None:
    """Each warning points at the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, LapsrlWarning, stacklevel=level)


def flat(values: Any) -> Array:
    """The numbers of anything from NumPy, JAX or PyTorch."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
    return np.ascontiguousarray(values, dtype=np.float64).reshape(-1)


def to_json(config: Any) -> str:
    """JSON is YAML, so the library reads it as it reads any config."""

    def plain(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, range):
            return list(value)
        if hasattr(value, "tolist"):
            return value.tolist()
        raise ValueError(f"a config cannot hold {value!r}")

    return json.dumps(config, default=plain, ensure_ascii=False)


def columns_of(table: str, texts: Iterable[str] = ()) -> Columns:
    """The columns of a CSV text. Those not named in `texts` are numbers if all their cells are."""
    header, *rows = csv.reader(io.StringIO(table, newline=""))

    def typed(cells: list[str]) -> list[Any]:
        kinds: list[Callable[[str], Any]] = [
            int,
            lambda cell: float(cell) if cell else math.nan,
            {"true": True, "false": False}.__getitem__,
        ]
        for kind in kinds:
            try:
                return [kind(cell) for cell in cells]
            except (ValueError, KeyError):
                continue
        return cells

    # A text that a spreadsheet would take for a formula was written behind an apostrophe.
    columns = {name: [row[j].removeprefix("'") for row in rows] for j, name in enumerate(header)}
    return {name: cells if name in texts else typed(cells) for name, cells in columns.items()}


@contextmanager
def scratch_file(content: bytes = b"") -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file"
        path.write_bytes(content)
        yield path


def saved_bytes(save: Callable[[Path], None]) -> bytes:
    with scratch_file() as path:
        save(path)
        return path.read_bytes()
