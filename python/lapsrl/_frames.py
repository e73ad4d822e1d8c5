"""The columns of a pandas data frame, as the library takes them."""

import numbers
from collections import Counter
from collections.abc import Collection, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ._values import Array, flat

_LIST_ITEM_MARK = "\0"  # As in core/data/frame.hpp.
_EXACT_INTEGERS = 2**53
_NUMBERS = (numbers.Real, Decimal)
_LISTS = (list, tuple, set, frozenset, np.ndarray)
# From what pandas finds in a column of objects to NumPy's kinds, where it has one.
_KINDS_OF_OBJECTS = {
    "string": "O",
    "floating": "f",
    "integer": "i",
    "decimal": "decimal",
    "mixed-integer-float": "decimal",
}


class FrameColumn(NamedTuple):
    """`values` are floats, or else positions in `texts`. A gap is NaN."""

    name: str
    values: Array
    texts: list[str]
    is_numeric: bool
    is_whole: bool = False


def _text(cell: Any) -> str:
    if isinstance(cell, _LISTS):
        return _LIST_ITEM_MARK.join(["", *map(str, cell)])
    return str(float(cell) if type(cell) is Fraction else cell)


def _object_column(name: str, series: Any) -> FrameColumn:
    present = series.notna().to_numpy()
    cells = series[present].tolist()
    codes: dict[str, int] = {}
    values = np.full(len(series), np.nan)
    values[present] = [codes.setdefault(text, len(codes)) for text in map(_text, cells)]
    kinds = Counter(map(type, cells))
    count = sum(kinds[kind] for kind in kinds if issubclass(kind, _NUMBERS)) - kinds[bool]
    # As in a file, a few words among numbers are faults, and do not make the column text.
    return FrameColumn(name, values, list(codes), 2 * count >= len(cells))


def _column(name: str, series: Any, is_known: bool, is_category: bool) -> FrameColumn:
    from pandas.api.types import infer_dtype

    kind = series.dtype.kind
    if series.dtype.name == "object":
        kind = _KINDS_OF_OBJECTS.get(infer_dtype(series), "mixed")
    if kind == "f" or (kind == "b" and is_known):
        return FrameColumn(name, flat(series.to_numpy(np.float64, na_value=np.nan)), [], True)
    # As a name, a decimal keeps its own spelling.
    if kind in ("i", "u") or (kind == "decimal" and not is_category):
        values = flat(series.to_numpy(np.float64, na_value=np.nan))
        if not (abs(values) >= _EXACT_INTEGERS).any():
            return FrameColumn(name, values, [], True, kind != "decimal")
    if kind in ("decimal", "mixed"):
        return _object_column(name, series)
    codes, distinct = series.factorize()
    texts = distinct.astype(str).tolist()
    return FrameColumn(name, np.where(codes < 0, np.nan, codes), texts, kind in ("i", "u"))


def frame_columns(
    frame: Any, known: Collection[str], options: Mapping[str, Any]
) -> list[FrameColumn]:
    """A bool is a word, as in a file, but for a `known` feature 1 or 0, as in a live context."""
    categories = {str(name).lower() for name in options["categorical"]}
    return [
        FrameColumn(str(name), np.zeros(len(frame)), [], True)
        if name in options.get("ignore", ())
        else _column(str(name), series, str(name) in known, str(name).lower() in categories)
        for name, series in frame.items()
    ]


def categorical_names(frame: Any) -> list[str]:
    return [str(name) for name, dtype in frame.dtypes.items() if dtype.name == "category"]
