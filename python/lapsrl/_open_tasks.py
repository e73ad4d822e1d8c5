"""Gymnasium environments that the library plays."""

import copy
import functools
import pkgutil
import weakref
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import VectorEnv

from . import _arguments
from ._envs import Environment
from ._fingerprints import fingerprint
from ._tasks import AnyEnv, Description, Task, layers
from ._values import Array, flat


def _copy_of(env: AnyEnv) -> AnyEnv:
    """With all that was changed since it was made, which the copy of an EzPickle would lose."""
    rebuilt = [layer for layer in layers(env) if isinstance(layer, EzPickle)]
    copies: dict[int, Any] = {id(layer): object.__new__(type(layer)) for layer in rebuilt}
    try:
        for layer in rebuilt:
            vars(copies[id(layer)]).update(copy.deepcopy(vars(layer), copies))
        return copy.deepcopy(env, copies)
    except (TypeError, copy.Error) as error:
        raise ValueError(
            f"env: each run needs its own copy of {env}, which cannot be copied ({error}). "
            "Give a function that makes it"
        ) from error


def _own_env(task: Task) -> AnyEnv:
    if isinstance(task.env, VectorEnv):
        raise ValueError("env: an experiment takes one environment, and its runs go side by side")
    env = task.env() if callable(task.env) else _copy_of(task.env)
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"{env!r} is not a Gymnasium environment")
    return env


def fingerprint_of(task: Task) -> str:
    """Of the task as it is given, and of the environment that a run finds after its first reset."""
    if not callable(task.env):
        with _own_env(task) as env:
            env.reset(seed=0)
            return fingerprint(replace(task, env=env))
    given = fingerprint(task)  # Before a call can change the function's closure.
    states = []
    for _ in range(2):
        with _own_env(task) as env:
            env.reset(seed=0)
            states.append(fingerprint(env))
            kinds = fingerprint([type(layer) for layer in layers(env)])
    # If what the function makes differs every time, only its classes tell anything more.
    return f"{given} {states[0] if states[0] == states[1] else kinds}"


class _PlayedTask:
    """An environment, as C++'s `PythonEnvironment` calls it."""

    def __init__(self, description: Description, env: AnyEnv) -> None:
        self._description = description
        self._env = env
        self._is_built_in = isinstance(env.unwrapped, Environment)
        self._observation = flat(())
        has_method = env.has_wrapper_attr("action_masks")
        self._ask_mask = env.get_wrapper_attr("action_masks") if has_method else None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._description, name)

    def _mask(self, info: dict[str, Any]) -> Any:
        if self._ask_mask:  # As Stable-Baselines3 has it.
            return self._description.usable_mask(self._ask_mask(), by_parts=True)
        return self._description.usable_mask(info.get("action_mask"))

    def start(self, seed: int | None) -> tuple[Array, list[int] | None, Array, Any]:
        """The observation, the arms on offer, their features, and the mask."""
        task = self._description
        observation, info = self._env.reset(seed=seed)
        self._observation = task.observations.encode(observation).copy()
        arms = info["arms"].tolist() if task.has_offers and "arms" in info else None
        features = flat(info["arm_features"] if task.arm_features else ())
        return self._observation, arms, features, self._mask(info)

    def advance(self, action: Array) -> tuple[tuple[Array, float, bool, bool, bool], Any]:
        """The fields of a C++ `Step`, and the next mask."""
        task = self._description
        seen, reward, terminated, truncated, info = self._env.step(task.actions.decode(action))
        before, self._observation = self._observation, task.observations.encode(seen).copy()
        if task.reward is not None:
            task.reward.compare(before, action, self._observation, float(reward))
        diverged = self._is_built_in and info.get("diverged", False)
        if task.is_continuing and (terminated or truncated) and not diverged:
            self._env.reset()  # The library goes on without one.
        step = self._observation, float(reward), *task.ends(terminated, truncated), diverged
        return step, None if terminated or truncated else self._mask(info)


class LentTask(_PlayedTask):
    """With the user's own environment, whose first reset has this seed or none."""

    def __init__(self, description: Description, env: AnyEnv, seed: int | None) -> None:
        super().__init__(description, env)
        self._seed = seed

    def start(self, seed: int | None) -> tuple[Array, list[int] | None, Array, Any]:
        seed, self._seed = self._seed, None
        return super().start(seed)


class OpenTask(_PlayedTask):
    """With an environment that nothing else uses."""

    def __init__(self, task: Task) -> None:
        self._task = task
        env = _own_env(task)
        weakref.finalize(self, env.close)
        super().__init__(Description(task, env), env)

    def fingerprint(self) -> str:
        return fingerprint_of(self._task)

    def start(self, seed: int | None) -> tuple[Array, list[int] | None, Array, Any]:
        if seed is not None and not self._is_built_in:
            seed >>= 32  # Many generators take no more.
        return super().start(seed)

    def reseed_streams(self, seed: int) -> None:
        core = self._env.unwrapped
        if isinstance(core, Environment):
            core.reseed_streams()
        else:
            core.np_random = np.random.default_rng(seed)


def _make_by_id(name: str, kwargs: dict[str, Any]) -> AnyEnv:
    try:
        return gymnasium.make(name, **copy.deepcopy(kwargs))
    except gymnasium.error.Error as error:
        raise ValueError(f"env.id: {error}") from error


class Opener:
    """Opens the environment `gymnasium` of a config, whose `kwargs` may name these `objects`."""

    def __init__(self, objects: Mapping[str, Any]) -> None:
        self._objects = objects

    def __call__(self, name: str, kwargs: Any, horizon: int | None, reward: str | None) -> OpenTask:
        kwargs = _arguments.decode(kwargs, self._objects)
        if not name or not isinstance(kwargs, dict):
            raise ValueError("env: the type gymnasium needs an `id`, and any `kwargs` as a map")
        if horizon is not None:
            kwargs["max_episode_steps"] = horizon
        make = functools.partial(_make_by_id, name, kwargs)
        return OpenTask(Task(make, reward=None if reward is None else pkgutil.resolve_name(reward)))
