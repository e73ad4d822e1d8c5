"""Gymnasium's spaces as the library's, whose points are flat vectors of doubles.

An element's *entries* are its numbers as they are, part after part. Its *point* has them too, but
a discrete entry among others is one-hot, and one alone counts from 0.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from . import _lapsrl
from ._values import Array, flat

AnySpace = spaces.Space[Any]

# Some environments write the largest float for no bound.
_UNBOUNDED = 1e30
_ARRAY_SPACES = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)


def _children(space: AnySpace) -> Mapping[Any, AnySpace] | None:
    """The parts of a Dict or a Tuple, by what an element is subscripted with."""
    if isinstance(space, spaces.Dict):
        return space.spaces
    return dict(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else None


def leaves(space: AnySpace) -> Iterator[AnySpace]:
    children = _children(space)
    if children is None:
        yield space
        return
    for child in children.values():
        yield from leaves(child)


def _leaf_values(space: AnySpace, element: Any) -> Iterator[Any]:
    children = _children(space)
    if children is None:
        yield element
        return
    for key, child in children.items():
        yield from _leaf_values(child, element[key])


def _is_by_parts(space: AnySpace, batch: Any) -> bool:
    """Whether a batch has the space's own structure, with an array for each leaf."""
    if isinstance(space, spaces.Dict):
        return hasattr(batch, "keys")
    if not isinstance(space, spaces.Tuple):
        return isinstance(batch, np.ndarray) and batch.ndim > len(space.shape or ())
    is_alike = isinstance(batch, tuple) and len(batch) == len(space)
    return is_alike and all(map(_is_by_parts, space, batch))


def _choices(leaf: AnySpace) -> list[range | None]:
    """For each entry: its values if it is one-hot in a point, and else None."""
    if isinstance(leaf, spaces.Discrete):
        return [range(leaf.start, leaf.start + leaf.n)]
    if isinstance(leaf, spaces.MultiDiscrete):
        return [range(a, a + n) for a, n in zip(leaf.start.flat, leaf.nvec.flat, strict=True)]
    return [None] * spaces.flatdim(leaf)


def _finite_parts(leaf: AnySpace) -> list[tuple[int, bool]] | None:
    """How many values each entry has, and whether it is one-hot. None if they are endless."""
    if isinstance(leaf, spaces.MultiBinary):
        return [(2, False)] * spaces.flatdim(leaf)
    if isinstance(leaf, spaces.Box) and not np.issubdtype(leaf.dtype, np.floating):
        widths = np.minimum(flat(leaf.high) - flat(leaf.low), 2**40)
        return [(int(width) + 1, False) for width in widths]
    return [(len(values), True) for values in _choices(leaf) if values] or None


def _assemble(space: AnySpace, entries: Array) -> Any:
    """The element of these entries, or from a row for each a batch as Gymnasium has them."""
    children = _children(space)
    if children is None:
        assert space.shape is not None
        values = entries if np.issubdtype(space.dtype, np.floating) else np.rint(entries)
        shaped = values.reshape(entries.shape[:-1] + space.shape)
        if isinstance(space, spaces.Box):
            shaped = np.minimum(np.maximum(shaped, space.low), space.high)
        element = shaped.astype(space.dtype)
        return element[()] if isinstance(space, spaces.Discrete) else element
    parts, start = {}, 0
    for key, child in children.items():
        size = sum(len(_choices(leaf)) for leaf in leaves(child))
        parts[key] = _assemble(child, entries[..., start : start + size])
        start += size
    return parts if isinstance(space, spaces.Dict) else tuple(parts.values())


class Codec:
    """Translates the elements of `space`. An `empty` one has a single element, and no entries."""

    def __init__(self, space: AnySpace, *, empty: bool = False) -> None:
        self.space = space
        self.empty = empty
        self.count = 0
        self.is_whole = False
        self.low: Array = np.zeros(0)
        self.high: Array = np.zeros(0)
        if empty:
            return
        if isinstance(space, spaces.Discrete):
            self.count = int(space.n)
            return
        box = spaces.flatten_space(space)
        if not isinstance(box, spaces.Box):
            raise ValueError(f"the space {space} cannot be flattened to a vector")
        self.low = np.where(flat(box.low) < -_UNBOUNDED, -np.inf, flat(box.low))
        self.high = np.where(flat(box.high) > _UNBOUNDED, np.inf, flat(box.high))
        self.is_whole = isinstance(space, spaces.Box) and not np.issubdtype(box.dtype, np.floating)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """All else follows from the space, whichever version made the pickle."""
        vars(self).update(vars(Codec(state["space"], empty=state["empty"])))

    @classmethod
    def of_own(cls, space: _lapsrl.Space) -> "Codec":
        if space.count > 0:
            return cls(spaces.Discrete(space.count))
        if space.low.size == 0:
            return cls(spaces.Discrete(1), empty=True)
        if space.is_whole:  # The largest int64 has no double.
            low, high = np.clip([space.low, space.high], -(2**62), 2**62).astype(np.int64)
            return cls(spaces.Box(low, high, dtype=np.int64))
        return cls(spaces.Box(space.low, space.high, dtype=np.float64))

    @property
    def parts(self) -> list[tuple[int, bool]]:
        """Those of a finite space whose box does not show that it is one."""
        each = [_finite_parts(leaf) for leaf in leaves(self.space)]
        if self.empty or self.count or self.is_whole or None in each:
            return []
        return [part for parts in each for part in parts or ()]

    @cached_property
    def choices(self) -> list[range | None]:
        return [values for leaf in leaves(self.space) for values in _choices(leaf)]

    def encode(self, element: Any) -> Array:
        if self.empty:
            return np.zeros(0)
        if isinstance(self.space, spaces.Discrete):
            return flat(element) - int(self.space.start)
        if isinstance(self.space, spaces.Box):
            return flat(element)
        entries = self.entries_of(element)
        if not any(self.choices):
            return entries
        point: list[float] = []
        for value, values in zip(entries.tolist(), self.choices, strict=True):
            if values and not (value.is_integer() and int(value) in values):
                raise ValueError(f"the observation {element!r} is not in {self.space}")
            point += [value == one for one in values] if values else [value]
        return np.array(point, dtype=np.float64)

    def entries_of(self, element: Any) -> Array:
        try:
            values = zip(leaves(self.space), _leaf_values(self.space, element), strict=True)
            entries = np.concatenate(
                [
                    flat(value if isinstance(leaf, _ARRAY_SPACES) else spaces.flatten(leaf, value))
                    for leaf, value in values
                ]
            )
        except (LookupError, TypeError):
            entries = np.zeros(0)
        if len(entries) != len(self.choices):
            raise ValueError(f"{element!r} is not in {self.space}")
        return entries

    def _has_entries(self, given: Any) -> bool:
        try:
            self.entries_of(given)
        except ValueError:
            return False
        return True

    def is_batch(self, given: Any) -> bool:
        space = self.space
        if isinstance(given, np.ndarray) and space.shape is not None:
            return given.ndim > len(space.shape)
        is_sequence = isinstance(given, (list, np.ndarray))
        if is_sequence and _children(space) and not self._has_entries(given):
            return True
        while children := _children(space):
            if isinstance(space, spaces.Dict) and not isinstance(given, Mapping):
                return True
            key, space = next(iter(children.items()))
            try:
                given = given[key]
            except (LookupError, TypeError):
                return False  # encode() says what is wrong.
        return space.shape is not None and np.asarray(given, object).ndim > len(space.shape)

    def entry_rows(self, batch: Any, what: str) -> Array:
        """`batch` has elements, or rows of entries, or is a batch as Gymnasium has them."""
        is_composite = not isinstance(self.space, _ARRAY_SPACES)
        if _children(self.space) and _is_by_parts(self.space, batch):
            columns = [np.asarray(part, np.float64) for part in _leaf_values(self.space, batch)]
            batch = np.hstack([part.reshape(len(part), -1) for part in columns])
        elif is_composite and getattr(batch, "dtype", object) == object:
            batch = [self.entries_of(element) for element in batch]
        shape, width = np.shape(batch), len(self.choices)
        if not shape or (shape[0] > 0 and math.prod(shape[1:]) != width):
            raise ValueError(
                f"{what} have the shape {shape}, but need a row of {width} for each of {self.space}"
            )
        return flat(batch).reshape(shape[0], width)

    def encode_rows(self, batch: Any, what: str) -> Array:
        entries = self.entry_rows(batch, what)
        if self.empty or not any(self.choices):
            return entries[:, :0] if self.empty else entries
        for column, values in zip(entries.T, self.choices, strict=True):
            for row in np.flatnonzero(~np.isin(column, values))[:1] if values else ():
                raise ValueError(f"row {row} of {what} is not in {self.space}: {entries[row]}")
        if isinstance(self.space, spaces.Discrete):
            return entries - int(self.space.start)
        columns = zip(entries.T[:, :, None], self.choices, strict=True)
        points = [column == values if values else column for column, values in columns]
        return np.ascontiguousarray(np.hstack(points), dtype=np.float64)

    def decode(self, points: Array) -> Any:
        """One point, or a row for each. Requires that none is one-hot. A box clips them."""
        if not isinstance(self.space, spaces.Discrete):
            return _assemble(self.space, points)
        if points.ndim == 1:
            return self.space.start + (0 if self.empty else int(points[0]))
        numbers = np.zeros(len(points)) if self.empty else points[:, 0]
        return numbers.astype(np.int64) + self.space.start

    def for_functions(self, points: Array) -> Any:
        """Rows as a reward function takes them: as an array's, or else flat."""
        if isinstance(self.space, spaces.Box):
            values = np.rint(points) if self.is_whole else points
            return values.reshape(len(points), *self.space.shape)
        return self.decode(points) if isinstance(self.space, spaces.Discrete) else points

    @property
    def is_flat(self) -> bool:
        """Whether `for_functions` changes nothing."""
        if isinstance(self.space, spaces.Box):
            return len(self.space.shape) == 1 and not self.is_whole
        return not self.count and not self.empty

    def encode_mask(self, mask: Any, by_parts: bool = False) -> Any:
        return mask


class PartsCodec(Codec):
    """Actions of several discrete parts."""

    def __init__(self, space: AnySpace, observations: Codec) -> None:
        super().__init__(space)
        self._observations = observations
        self.values = [values or range(2) for values in self.choices]
        self._starts = np.array([values.start for values in self.values], dtype=np.float64)
        self._own = _lapsrl.MultiDiscrete([len(values) for values in self.values], observations)
        own = self._own.space
        self.count, self.low, self.high, self.is_whole = own.count, own.low, own.high, True

    def __reduce__(self) -> tuple[Any, ...]:
        return PartsCodec, (self.space, self._observations)

    def encode(self, element: Any) -> Array:
        return flat(self._own.join((self.entries_of(element) - self._starts)[None]))

    def encode_rows(self, batch: Any, what: str) -> Array:
        return self._own.join(self.entry_rows(batch, what) - self._starts)

    def _entries(self, points: Array) -> Array:
        parts = self._own.split(np.atleast_2d(points)).reshape(*points.shape[:-1], len(self.values))
        return parts + self._starts

    def decode(self, points: Array) -> Any:
        return _assemble(self.space, self._entries(points))

    def for_functions(self, points: Array) -> Any:
        return self._entries(points) if _children(self.space) else self.decode(points)

    @property
    def is_flat(self) -> bool:
        return False

    def encode_mask(self, mask: Any, by_parts: bool = False) -> Any:
        """An entry for each combination, from that or from a mask for each part.

        Those may be joined end to end. Where that is as long, `by_parts` says which it is.
        """
        if not self.count:
            raise ValueError(f"{self.space} has too many combinations for a mask")
        sizes = [len(values) for values in self.values]
        if not (isinstance(mask, tuple | list) and any(map(np.ndim, mask))):
            if np.size(mask) != sum(sizes) or (sum(sizes) == self.count and not by_parts):
                return mask
            mask = np.split(flat(mask), np.cumsum(sizes[:-1], dtype=int))
        if [np.size(part) for part in mask] != sizes:
            raise ValueError(f"the mask {mask} does not fit {self.space}")
        return math.prod(np.ix_(*map(flat, mask)))


def action_codec(space: AnySpace, observations: Codec) -> Codec:
    kinds = list(leaves(space))
    if isinstance(space, spaces.Discrete) or all(isinstance(leaf, spaces.Box) for leaf in kinds):
        return Codec(space)
    if all(isinstance(leaf, _ARRAY_SPACES[1:]) for leaf in kinds):
        return PartsCodec(space, observations)
    raise ValueError(f"actions must be all boxes or all discrete, but are {space}")
