"""Reward functions that are written in Python."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from . import _lapsrl
from ._spaces import Codec
from ._values import Array, warn

RewardFunction = Callable[[Any, Any, Any], Any]

# Errors this many standard errors from 0 are not chance. It takes 26 steps to get there.
_SIGNIFICANT = 5
# Steps between comparisons. The number doubles from the first to the second.
_FIRST_BATCH, _LARGEST_BATCH = 32, 4096
# Errors under this share of the rewards' size may be those of single precision.
_ROUNDING = 1e-3


def _disagree(given: Array, seen: Array) -> bool:
    """Whether the errors have a mean, or follow the function. Noise about it does neither."""
    errors = seen - given
    if np.linalg.norm(errors) <= _ROUNDING * np.linalg.norm(seen):
        return False
    # Rewards of 0 or 1 vary by their chance, even while the rarer one has not been seen.
    is_binary = np.isin(seen, (0, 1)).all()
    variances = np.maximum(errors**2, given * (1 - given) if is_binary else 0)
    return any(
        abs(weights @ errors) > _SIGNIFICANT * math.sqrt(weights**2 @ variances)
        for weights in (np.ones_like(given), given - given.mean())
    )


class KnownReward:
    """A user's function, on rows of flat points."""

    def __init__(self, function: RewardFunction, observations: Codec, actions: Codec) -> None:
        self._function = function
        self._observations = observations
        self._actions = actions
        self._steps: list[tuple[Array, Array, Array, float]] = []
        self._batch = _FIRST_BATCH
        self._has_warned = False

    @cached_property
    def parts(self) -> tuple[Any, Any, Any]:
        """The function, and what makes its observations and its actions of rows, or None."""
        codecs = self._observations, self._actions
        seen, taken = (None if codec.is_flat else codec.for_functions for codec in codecs)
        return self._function, seen, taken

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "parts"}

    def compare(self, state: Array, action: Array, following: Array, reward: float) -> None:
        """Is told of each real step, and warns once if the function disagrees with them."""
        if self._has_warned:
            return
        self._steps.append((state.copy(), action.copy(), following.copy(), reward))
        if len(self._steps) < self._batch:
            return
        states, actions, next_states, seen = map(np.array, zip(*self._steps, strict=True))
        self._steps, self._batch = [], min(2 * self._batch, _LARGEST_BATCH)
        self.compare_rows(states, actions, next_states, seen)

    def compare_rows(self, states: Array, actions: Array, following: Array, seen: Array) -> None:
        given = _lapsrl.rewards_of(self, states, actions, following)
        if not self._has_warned and _disagree(given, seen):
            self._has_warned = True
            row = np.argmax(abs(seen - given))
            message = (
                f"the reward function disagrees with the rewards seen, and agents plan by it. In "
                f"{len(seen)} steps it averages {given.mean():.4g}, and they {seen.mean():.4g}. "
                f"At worst it gives {given[row]:.4g} for {seen[row]:.4g}"
            )
            warn([message])
