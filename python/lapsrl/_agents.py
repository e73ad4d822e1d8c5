"""Agents for a loop of one's own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from . import _lapsrl
from ._extras import Extras
from ._rewards import RewardFunction
from ._tasks import AnyEnv, Description, Task
from ._values import AnyPath, Array, checked_seed, flat, saved_bytes, scratch_file, to_json, warn


class Agent:
    """What `make_agent` returns. It pickles, and serves one thread at a time."""

    def __init__(
        self,
        task: Description,
        config: str,
        extras: list[tuple[str, str, object]],
        seed: int,
        saved: Path | None,
    ) -> None:
        self._task = task
        self._extras = extras
        self._own = _lapsrl.Agent(task, config, extras, checked_seed(seed), saved)
        self._has_warned = False
        # The last observation that it was shown, and its numbers then.
        self._shown: tuple[Any, Array] | None = None

    @property
    def config(self) -> str:
        """Its entry of a config as YAML, with every default filled in."""
        return self._own.resolved

    def begin_episode(self) -> None:
        """Call it after each reset. Posterior sampling makes its draw here."""
        self._shown = None
        self._own.begin_episode()

    def _remember(self, observation: Any) -> Array:
        """An environment may hand out its own array, and change it in the next step."""
        point = self._task.observations.encode(observation).copy()
        self._shown = observation, point
        return point

    def _recall(self, observation: Any) -> Array:
        if self._shown is not None and self._shown[0] is observation:
            return self._shown[1]
        return self._task.observations.encode(observation)

    def act(self, observation: Any) -> Any:
        """An element of the environment's action space."""
        return self._task.actions.decode(self._own.act(self._remember(observation)))

    def choose_among(
        self, observation: Any, arms: Sequence[int], arm_features: Any = ()
    ) -> tuple[Any, Any]:
        """Plays a bandit's episode among these arms, in place of `begin_episode` and `act`.

        `arms` are in ascending order, and `arm_features` has a row for each. Returns the action,
        and the observation to give to `observe`.
        """
        actions, observations = self._task.actions, self._task.observations
        numbers = [int(actions.encode(arm)[0]) for arm in arms]
        arm, seen = self._own.choose_among(
            self._remember(observation),
            numbers,
            flat(arm_features),
            len(numbers) == actions.count,
        )
        point: Array = np.array([float(arm)])
        return actions.decode(point), observations.decode(seen) if len(
            arm_features
        ) else observation

    def observe(
        self,
        observation: Any,
        action: Any,
        reward: float,
        next_observation: Any,
        terminated: bool,
        truncated: bool,
    ) -> None:
        """Learns from a step. An observation that `act` was given counts as it was then."""
        task = self._task
        before, taken = self._recall(observation), task.actions.encode(action)
        after = task.observations.encode(next_observation).copy()
        self._own.observe(before, taken, float(reward), after, *task.ends(terminated, truncated))
        self._shown = None if terminated or truncated else (next_observation, after)
        if task.reward is not None:
            task.reward.compare(before, taken, after, float(reward))
        if (terminated or truncated) and not self._has_warned:
            messages = self._own.sampler_warnings()
            self._has_warned = bool(messages)
            if messages:
                warn(messages)

    def reseed(self, seed: int) -> None:
        """Gives a copy, from a file, a pickle or a fork, random choices of its own."""
        self._own.reseed(checked_seed(seed))

    def save(self, path: AnyPath) -> None:
        """Writes the file that `make_agent(..., load=path)` and C++'s `load_agent` read."""
        self._own.save(Path(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._task, self.config, self._extras, saved_bytes(self.save))


def _restore(
    task: Description, config: str, extras: list[tuple[str, str, object]], state: bytes
) -> Agent:
    with scratch_file(state) as path:
        return Agent(task, config, extras, 0, path)


def make_agent(
    env: AnyEnv | Task,
    config: Any = "lapsrl",
    *,
    seed: int = 0,
    horizon: int | None = None,
    reward: RewardFunction | None = None,
    load: AnyPath | None = None,
) -> Agent:
    """An agent for a Gymnasium environment, which it never steps.

    config: An entry of a config's `agents`, such as "psrl" or {"type": "lapsrl", "init": "cold"}.
    horizon, reward: As for `Task`, which may be given in place of `env`.
    load: A saved agent, whose state it takes on.
    """
    task = env if isinstance(env, Task) else Task(env, horizon, reward)
    if task is env and (horizon is not None or reward is not None):
        raise ValueError("give the horizon and the reward to the Task")
    description = Description(task, task.env() if callable(task.env) else task.env)
    extras = Extras()
    entry = to_json(extras.agent(config))
    agent = Agent(description, entry, extras.types, seed, None if load is None else Path(load))
    warn(agent._own.warnings)
    return agent
