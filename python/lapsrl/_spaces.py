"""Gymnasium's spaces as the library's, whose points are flat vectors of doubles."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from . import _lapsrl
from ._values import Array, flat

# Some environments write the largest float for no bound.
_UNBOUNDED = 1e30


def _finite_parts(space: spaces.Space[Any]) -> list[tuple[int, bool]] | None:
    """How many values each part of its flat form has, and whether it is one-hot. None if endless."""
    if isinstance(space, spaces.Discrete):
        return [(int(space.n), True)]
    if isinstance(space, spaces.MultiDiscrete):
        return [(int(count), True) for count in space.nvec.flat]
    if isinstance(space, spaces.MultiBinary):
        return [(2, False)] * spaces.flatdim(space)
    if isinstance(space, spaces.Box) and not np.issubdtype(space.dtype, np.floating):
        widths = np.minimum(flat(space.high) - flat(space.low), 2**40)
        return [(int(width) + 1, False) for width in widths]
    if not isinstance(space, spaces.Tuple | spaces.Dict):
        return None
    found: list[tuple[int, bool]] = []
    for inner in space.values() if isinstance(space, spaces.Dict) else space:
        if (parts := _finite_parts(inner)) is None:
            return None
        found += parts
    return found


class Codec:
    """Translates the elements of `space`. An `empty` one has a single element, and no entries."""

    def __init__(self, space: spaces.Space[Any], *, empty: bool = False) -> None:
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

    @property
    def parts(self) -> list[tuple[int, bool]]:
        """Those of a finite space whose box does not show that it is one."""
        return [] if self.empty or self.count or self.is_whole else _finite_parts(self.space) or []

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

    def encode(self, element: Any) -> Array:
        if self.empty:
            return np.zeros(0)
        if isinstance(self.space, spaces.Discrete):
            return flat(element) - int(self.space.start)
        if isinstance(self.space, spaces.Box):
            return flat(element)
        if self._choices:
            return self._one_hot(element)
        return flat(spaces.flatten(self.space, element))

    @cached_property
    def _choices(self) -> list[range]:
        """The values of each entry, if an element is a row of discrete ones."""
        space = self.space
        if isinstance(space, spaces.MultiDiscrete):
            return [range(a, a + n) for a, n in zip(space.start.flat, space.nvec.flat, strict=True)]
        inner = list(space) if isinstance(space, spaces.Tuple) else []
        ranges = [range(s.start, s.start + s.n) for s in inner if isinstance(s, spaces.Discrete)]
        return ranges if len(ranges) == len(inner) else []

    def _one_hot(self, element: Any) -> Array:
        """As `spaces.flatten`, which would put a value that is out of range in another's place."""
        point, offset = np.zeros(len(self.low)), 0
        try:
            for value, choices in zip(flat(element).tolist(), self._choices, strict=True):
                point[offset + choices.index(int(value) if value.is_integer() else value)] = 1
                offset += len(choices)
        except ValueError:
            raise ValueError(f"the observation {element!r} is not in {self.space}") from None
        return point

    def decode(self, point: Array) -> Any:
        """Requires a Box or a Discrete space. A point outside a box is clipped."""
        space = self.space
        if isinstance(space, spaces.Discrete):
            return space.start + (0 if self.empty else int(point[0]))
        assert isinstance(space, spaces.Box)
        if self.is_whole:
            point = np.rint(point)
        return np.clip(point.reshape(space.shape), space.low, space.high).astype(space.dtype)

    def decode_rows(self, points: Array) -> Any:
        """A batch as a reward function takes it. Any other space than those two stays flat."""
        if isinstance(self.space, spaces.Discrete):
            numbers = np.zeros(len(points)) if self.empty else points[:, 0]
            return numbers.astype(np.int64) + self.space.start
        if isinstance(self.space, spaces.Box):
            return points.reshape(len(points), *self.space.shape)
        return points
