"""Gymnasium's spaces as JSON, which a policy's file holds."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ._spaces import AnySpace


def describe(space: AnySpace) -> dict[str, Any]:
    """A space of another kind is described as the box that it is flattened to."""
    if isinstance(space, spaces.Dict):
        return {"kind": "Dict", "parts": [[key, describe(part)] for key, part in space.items()]}
    if isinstance(space, spaces.Tuple):
        return {"kind": "Tuple", "parts": [describe(part) for part in space]}
    if isinstance(space, spaces.Discrete):
        return {"kind": "Discrete", "n": int(space.n), "start": int(space.start)}
    if isinstance(space, spaces.MultiBinary):
        return {"kind": "MultiBinary", "n": np.asarray(space.n).tolist()}
    if isinstance(space, spaces.MultiDiscrete):
        arrays = {
            "kind": "MultiDiscrete",
            "nvec": space.nvec.tolist(),
            "start": space.start.tolist(),
        }
    elif isinstance(space, spaces.Box):
        arrays = {"kind": "Box", "low": space.low.tolist(), "high": space.high.tolist()}
    else:
        return describe(spaces.flatten_space(space))
    return arrays | {"dtype": np.dtype(space.dtype).name}


def rebuild(described: dict[str, Any]) -> AnySpace:
    match described:
        case {"kind": "Dict", "parts": parts}:
            return spaces.Dict([(key, rebuild(part)) for key, part in parts])
        case {"kind": "Tuple", "parts": parts}:
            return spaces.Tuple(map(rebuild, parts))
        case {"kind": "Discrete", "n": n, "start": start}:
            return spaces.Discrete(n, start=start)
        case {"kind": "MultiBinary", "n": n}:
            return spaces.MultiBinary(n)
        case {"kind": "MultiDiscrete", "nvec": counts, "start": start, "dtype": dtype}:
            return spaces.MultiDiscrete(counts, dtype, start=start)
        case {"kind": "Box", "low": low, "high": high, "dtype": dtype}:
            return spaces.Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)
    raise ValueError(f"the policy has a space that this version does not know: {described}")
