"""What agents are told of a Gymnasium environment."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium import spaces, wrappers
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv

from . import _lapsrl
from ._envs import INERT_WRAPPERS, Environment
from ._rewards import KnownReward, RewardFunction
from ._spaces import Codec, action_codec

AnyEnv = gymnasium.Env[Any, Any]
AnyVectorEnv = VectorEnv[Any, Any, Any]

# With no time limit, plans look no more steps ahead than this.
_MOST_FORESIGHT = 1000


@dataclass(frozen=True)
class Task:
    """An environment, with what agents may know of it beyond its spaces.

    env: A Gymnasium environment, or a function that makes one.
    horizon: The most steps in an episode. Default: its time limit, if it has one.
    reward: `reward(observations, actions, next_observations)` for a batch along the first axis. It
        returns the rewards, or `(rewards, terminated)`. Agents learn the ends that it does not
        mark. Default: they learn the rewards too.
    binary_rewards: Whether every reward is 0 or 1, which a bandit's models make use of.
    """

    env: AnyEnv | AnyVectorEnv | Callable[[], AnyEnv]
    horizon: int | None = None
    reward: RewardFunction | None = None
    binary_rewards: bool = False


def layers(env: AnyEnv) -> Iterator[AnyEnv]:
    """Its wrappers from the outside in, and then what they wrap."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
    yield env


def ask_lanes(env: AnyVectorEnv, name: str) -> Any:
    """An attribute of its first lane or, where lanes are not environments, its own. Or None."""
    core = env.unwrapped
    if not isinstance(core, SyncVectorEnv | AsyncVectorEnv):
        return getattr(core, name, None)
    return core.get_attr(name)[0] if core.call("has_wrapper_attr", name)[0] else None


def spaces_of(env: AnyEnv | AnyVectorEnv) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """Those of its observations and its actions, in one lane."""
    if isinstance(env, VectorEnv):
        return env.single_observation_space, env.single_action_space
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"{env!r} is not a Gymnasium environment")
    return env.observation_space, env.action_space


def require_spaces(env: AnyEnv | AnyVectorEnv, observations: Codec, actions: Codec) -> None:
    if (given := spaces_of(env)) != (known := (observations.space, actions.space)):
        raise ValueError(
            f"the environment has the spaces {given}, but the agent was made for {known}"
        )


def _time_limits(env: AnyEnv | AnyVectorEnv) -> list[int]:
    if isinstance(env, VectorEnv):
        names = "_max_episode_steps", "max_episode_steps"
        return [limit for name in names if (limit := ask_lanes(env, name))]
    limits = [w._max_episode_steps for w in layers(env) if isinstance(w, wrappers.TimeLimit)]
    if isinstance(env.unwrapped, Environment):
        limits.append(env.unwrapped._own.spec().horizon)
    return limits


class Description:
    """A task's spaces and public facts, as the bindings read them. It pickles."""

    def __init__(self, task: Task, env: AnyEnv | AnyVectorEnv) -> None:
        observation_space, action_space = spaces_of(env)
        is_single = isinstance(observation_space, spaces.Discrete) and observation_space.n == 1
        self.observations = Codec(observation_space, empty=bool(is_single))
        self.actions = action_codec(action_space, self.observations)
        self.binary_rewards = task.binary_rewards
        self._own_config: str | None = None
        self.has_offers = self.is_continuing = False
        self.arm_features = 0
        limits = _time_limits(env)
        horizon = task.horizon if task.horizon is not None else min(limits, default=None)
        self.has_time_limit = horizon is not None
        self.horizon = _MOST_FORESIGHT if horizon is None else int(horizon)
        if isinstance(env, gymnasium.Env) and isinstance(env.unwrapped, Environment):
            self._describe_built_in(task, env, env.unwrapped, min(limits))
        self.reward: KnownReward | None = None
        if task.reward is not None:
            self.reward = KnownReward(task.reward, self.observations, self.actions)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A stored pickle may lack these, and hold its reward function bare."""
        vars(self).update({"has_time_limit": True, "arm_features": 0} | state)
        if self.reward is not None and not isinstance(state["reward"], KnownReward):
            self.reward = KnownReward(state["reward"], self.observations, self.actions)

    def _describe_built_in(self, task: Task, env: AnyEnv, core: Environment, limit: int) -> None:
        """As long as it is itself, it tells agents all that it does in C++."""
        own = core._own.spec()
        self.has_offers = env.action_space == core.action_space
        if self.has_offers and env.observation_space == core.observation_space:
            self.arm_features = own.arm_features
        harmless = (*INERT_WRAPPERS, wrappers.TimeLimit, Environment)
        is_itself = all(type(layer) in harmless for layer in layers(env))
        is_told_more = task.reward is not None or task.binary_rewards
        if is_itself and not is_told_more and self.horizon == limit == own.horizon:
            self._own_config = core.config
            self.observations = Codec.of_own(own.observation_space)
            self.is_continuing = own.continuing

    @property
    def own_spec(self) -> _lapsrl.Spec | None:
        return None if self._own_config is None else _lapsrl.Environment(self._own_config).spec()

    @property
    def is_one_step(self) -> bool:
        return self._own_config is not None and self.horizon == 1

    def usable_mask(self, mask: Any, by_parts: bool = False) -> Any:
        """An environment's own mask, encoded. None where actions can have none."""
        if mask is None or not self.actions.count:
            return None
        return self.actions.encode_mask(mask, by_parts)

    def ends(self, terminated: Any, truncated: Any) -> tuple[bool, bool]:
        """Undoes what `Environment` makes of an episode of one step."""
        return (False, True) if self.is_one_step else (bool(terminated), bool(truncated))
