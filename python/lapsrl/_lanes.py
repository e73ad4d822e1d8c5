"""Gymnasium's vector environments, as C++'s `VectorEnvironment` calls them."""

from typing import Any

import numpy as np

from ._tasks import AnyVectorEnv, Description
from ._values import Array

# The fields of a C++ `LaneUpdate`.
Update = tuple[tuple[Array, float, bool, bool, bool] | None, Array | None, Any]


def _entry(info: Any, key: str, lane: int) -> Any:
    """One lane's, or None. Under DictInfoToList, each lane has its own dictionary."""
    if isinstance(info, list):
        return info[lane].get(key)
    has_flags = f"_{key}" in info
    return info[key][lane] if key in info and (not has_flags or info[f"_{key}"][lane]) else None


class OpenLanes:
    """It follows each of Gymnasium's three ways of resetting a lane."""

    def __init__(self, task: Description, env: AnyVectorEnv, seed: int | None) -> None:
        self._task = task
        self._env = env
        self._seed = seed
        mode = env.metadata.get("autoreset_mode", "NextStep")
        self._mode = getattr(mode, "value", mode)
        self._points: Array = np.zeros(0)
        self._is_waiting = np.zeros(env.num_envs, dtype=bool)

    def _see(self, observations: Any) -> Array:
        return self._task.observations.encode_rows(observations, "the observations").copy()

    def _mask(self, info: Any, lane: int) -> Any:
        return self._task.usable_mask(_entry(info, "action_mask", lane))

    def start(self) -> list[Update]:
        observations, info = self._env.reset(seed=self._seed)
        self._points = self._see(observations)
        return [(None, point, self._mask(info, lane)) for lane, point in enumerate(self._points)]

    def advance(self, actions: Array) -> list[Update]:
        task = self._task
        observations, rewards, terminated, truncated, info = self._env.step(
            task.actions.decode(actions)
        )
        before, self._points = self._points, self._see(observations)
        ends, has_stepped = self._points.copy(), ~self._is_waiting
        is_over = np.logical_or(terminated, truncated)
        infos = [info] * len(ends)
        if self._mode == "NextStep":
            is_new, self._is_waiting = self._is_waiting, is_over
        else:
            is_new = is_over
            for lane in np.flatnonzero(is_over).tolist() if self._mode == "SameStep" else ():
                ends[lane] = task.observations.encode(_entry(info, "final_obs", lane))
            if self._mode == "Disabled" and is_over.any():
                observations, fresh = self._env.reset(options={"reset_mask": is_over.copy()})
                self._points = self._see(observations)
                infos = [fresh if new else info for new in is_new]

        updates: list[Update] = []
        for lane, reward in enumerate(map(float, rewards)):
            step = None
            if has_stepped[lane]:
                step = ends[lane], reward, *task.ends(terminated[lane], truncated[lane]), False
                if task.reward is not None:
                    task.reward.compare(before[lane], actions[lane], ends[lane], reward)
            mask = None if self._is_waiting[lane] else self._mask(infos[lane], lane)
            updates.append((step, self._points[lane] if is_new[lane] else None, mask))
        return updates
