"""What agents are told of a Gymnasium environment."""

import copy
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from . import _lapsrl
from ._envs import Environment
from ._spaces import Codec
from ._values import Array, flat

AnyEnv = gymnasium.Env[Any, Any]
RewardFunction = Callable[[Any, Any, Any], Any]

# These change nothing that an agent sees.
_INERT = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.RecordEpisodeStatistics)


@dataclass(frozen=True)
class Task:
    """An environment, with what agents may know of it beyond its spaces.

    env: A Gymnasium environment, or a function that makes one.
    horizon: The most steps in an episode. Default: its time limit.
    reward: `reward(observations, actions, next_observations)` for a batch along the first axis. It
        returns the rewards, or for a task that can end `(rewards, terminated)`. Default: agents
        learn both.
    binary_rewards: Whether every reward is 0 or 1, which a bandit's models make use of.
    """

    env: AnyEnv | Callable[[], AnyEnv]
    horizon: int | None = None
    reward: RewardFunction | None = None
    binary_rewards: bool = False

    def with_own_env(self) -> "Task":
        """The same with an environment that nothing else uses."""
        return replace(self, env=self.env() if callable(self.env) else copy.deepcopy(self.env))


def _layers(env: AnyEnv) -> Iterator[AnyEnv]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


class Description:
    """A task's spaces and public facts, as the bindings read them. It pickles."""

    def __init__(self, task: Task, env: AnyEnv) -> None:
        if not isinstance(env, gymnasium.Env):
            raise ValueError(f"{env!r} is not a Gymnasium environment")
        if not isinstance(env.action_space, spaces.Box | spaces.Discrete):
            raise ValueError(f"actions must be a Box or Discrete, but are {env.action_space}")
        self.reward = task.reward
        self.binary_rewards = task.binary_rewards
        self.actions = Codec(env.action_space)
        is_single = (
            isinstance(env.observation_space, spaces.Discrete) and env.observation_space.n == 1
        )
        self.observations = Codec(env.observation_space, empty=bool(is_single))

        # A built-in environment, as long as it is itself, tells agents all that it does in C++.
        is_plain = task == Task(task.env) and all(isinstance(w, _INERT) for w in _layers(env))
        config = env.unwrapped.config if type(env.unwrapped) is Environment else None
        self._own_config: str | None = config if is_plain else None
        limits = [w._max_episode_steps for w in _layers(env) if isinstance(w, wrappers.TimeLimit)]
        if config is not None:
            own = _lapsrl.Environment(config).spec()
            limits.append(own.horizon)
            if is_plain:
                self.observations = Codec.of_own(own.observation_space)
        horizon = task.horizon if task.horizon is not None else min(limits, default=None)
        if horizon is None:
            raise ValueError("the environment has no time limit, so give it a `horizon`")
        self.horizon = int(horizon)

    @property
    def own_spec(self) -> _lapsrl.Spec | None:
        return None if self._own_config is None else _lapsrl.Environment(self._own_config).spec()

    def ends(self, terminated: Any, truncated: Any) -> tuple[bool, bool]:
        """Undoes what `Environment` makes of an episode of one step."""
        if self._own_config is not None and self.horizon == 1:
            return False, True
        return bool(terminated), bool(truncated)

    def rewards(self, states: Array, actions: Array, following: Array) -> tuple[Array, Array]:
        assert self.reward is not None
        seen = self.observations.decode_rows
        given = self.reward(seen(states), self.actions.decode_rows(actions), seen(following))
        rewards, ends = given if isinstance(given, tuple) else (given, np.zeros(len(states)))
        both = flat(rewards), flat(ends)
        if any(len(part) != len(states) for part in both):
            raise ValueError(
                f"the reward function must give a value for each of {len(states)} rows"
            )
        return both


class OpenTask(Description):
    """A task whose environment the library plays."""

    def __init__(self, task: Task) -> None:
        assert not callable(task.env)
        self._env = task.env
        super().__init__(task, self._env)

    def start(self, seed: int) -> Array:
        return self.observations.encode(self._env.reset(seed=seed)[0])

    def advance(self, action: Array) -> tuple[Array, float, bool, bool]:
        following, reward, terminated, truncated, _ = self._env.step(self.actions.decode(action))
        return (
            self.observations.encode(following),
            float(reward),
            *self.ends(terminated, truncated),
        )

    def __del__(self) -> None:
        if isinstance(self._env, gymnasium.Env):
            self._env.close()


def open_id(name: str, kwargs: Any, horizon: int | None, reward: str | None) -> OpenTask:
    """The environment `gymnasium` of a config."""
    if not name or not isinstance(kwargs, dict):
        raise ValueError("env: the type gymnasium needs an `id`, and any `kwargs` as a map")
    if horizon is not None:
        kwargs = {**kwargs, "max_episode_steps": horizon}
    try:
        env = gymnasium.make(name, **kwargs)
    except gymnasium.error.Error as error:
        raise ValueError(f"env.id: {error}") from error
    return OpenTask(Task(env, reward=None if reward is None else pkgutil.resolve_name(reward)))
