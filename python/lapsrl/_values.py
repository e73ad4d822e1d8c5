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
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
AnyPath = str | os.PathLike[str]
Columns = dict[str, list[Any]]

_LIST_OPTIONS = {"categorical", "ignore", "missing_values", "sparse", "pairs", "policies"}


class LapsrlWarning(UserWarning):
    """Something is valid but probably not meant, or a result may be wrong."""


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
    """JSON, but with YAML's infinities and keys that keep their types. The library reads YAML."""
    if isinstance(config, float) and not math.isfinite(config):
        return ".nan" if math.isnan(config) else ".inf" if config > 0 else "-.inf"
    if config is None or isinstance(config, str | int | float):
        return json.dumps(config, ensure_ascii=False)
    if isinstance(config, Mapping):
        return f"{{{', '.join(f'{to_json(k)}: {to_json(v)}' for k, v in config.items())}}}"
    if isinstance(config, list | tuple | range):
        return f"[{', '.join(map(to_json, config))}]"
    if isinstance(config, os.PathLike):
        return to_json(os.fspath(config))
    if isinstance(config, Decimal | Fraction):
        return to_json(float(config))
    if hasattr(config, "tolist"):
        return to_json(config.tolist())
    raise ValueError(f"a config cannot hold {config!r}")


def listed(options: Mapping[str, Any], *further: str) -> dict[str, Any]:
    """The options of a table, with one name standing for a list of it. So too for `further` keys."""
    return {
        key: [value] if key in (*_LIST_OPTIONS, *further) and isinstance(value, str) else value
        for key, value in options.items()
    }


def checked_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise ValueError("seed: must be from 0 to 2^64 - 1")
    return seed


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
