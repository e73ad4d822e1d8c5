"""The columns of a pandas data frame, as the library takes them."""

import numbers
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ._values import Array, flat

_LIST_ITEM_MARK = "\0"  # As in core/data/frame.hpp.
_EXACT_INTEGERS = 2**53


class FrameColumn(NamedTuple):
    """`values` are floats, or else positions in `texts`. A gap is NaN."""

    name: str
    values: Array
    texts: list[str]
    is_numeric: bool
    is_whole: bool = False


def _is_number(cell: Any) -> bool:
    return isinstance(cell, numbers.Real | Decimal) and not isinstance(cell, bool)


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        return "".join(f"{_LIST_ITEM_MARK}{item}" for item in cell)
    return str(float(cell) if isinstance(cell, Fraction) else cell)


def _object_column(name: str, series: Any) -> FrameColumn:
    present = series.notna().to_numpy()
    cells = series[present].tolist()
    codes: dict[str, int] = {}
    values = np.full(len(series), np.nan)
    values[present] = [codes.setdefault(_text(cell), len(codes)) for cell in cells]
    # As in a file, a few words among numbers are faults, and do not make the column text.
    return FrameColumn(name, values, list(codes), 2 * sum(map(_is_number, cells)) >= len(cells))


def _column(name: str, series: Any, is_known: bool) -> FrameColumn:
    from pandas.api.types import infer_dtype

    kind = series.dtype.kind
    if kind == "f" or (kind == "b" and is_known):
        return FrameColumn(name, flat(series.to_numpy(np.float64, na_value=np.nan)), [], True)
    if kind in "iu":
        values = flat(series.to_numpy(np.float64, na_value=np.nan))
        if not (abs(values) >= _EXACT_INTEGERS).any():
            return FrameColumn(name, values, [], True, True)
    if series.dtype.name == "object" and infer_dtype(series) != "string":
        return _object_column(name, series)
    codes, distinct = series.factorize()
    texts = distinct.astype(str).tolist()
    return FrameColumn(name, np.where(codes < 0, np.nan, codes), texts, kind in "iu")


def frame_columns(frame: Any, known: Collection[str]) -> list[FrameColumn]:
    """A bool is a word, as in a file, but for a `known` feature 1 or 0, as in a live context."""
    return [_column(str(name), series, str(name) in known) for name, series in frame.items()]


def categorical_names(frame: Any) -> list[str]:
    return [str(name) for name, dtype in frame.dtypes.items() if dtype.name == "category"]
