"""Agents for a loop of one's own."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from . import _lapsrl
from ._extras import Extras
from ._lanes import OpenLanes
from ._open_tasks import LentTask
from ._options import takes_options
from ._policies import Policy
from ._rewards import RewardFunction
from ._spaces import Codec
from ._tasks import AnyEnv, AnyVectorEnv, Description, Task, ask_lanes, require_spaces
from ._values import (
    AnyPath,
    Array,
    checked_seed,
    flat,
    listed,
    saved_bytes,
    scratch_file,
    to_json,
    warn,
)


@dataclass(frozen=True)
class Report:
    """Where a call of `learn` is, at the end of an episode.

    metrics: The episode's return and steps, the sampler's counts so far, and how well the model
        foretold the episode, under names such as "model/prediction_error".
    """

    episodes: int
    steps: int
    seconds: float
    episode_return: float
    metrics: dict[str, float]


def _is_seeded(env: AnyEnv | AnyVectorEnv) -> bool:
    """Whether it has a random stream yet. Asking in public would give it one."""
    if isinstance(env, VectorEnv):
        return ask_lanes(env, "_np_random") is not None
    return env.unwrapped._np_random is not None


def _warn_of_clipping(actions: Array, codec: Codec) -> None:
    margin = 1e-6 * np.abs(actions)
    share = ((actions + margin < codec.low) | (actions - margin > codec.high)).any(axis=1).mean()
    if share > 0.5:
        warn([f"{share:.0%} of the log's actions are outside {codec.space}, and count as clipped"])


def _event_writer(folder: AnyPath) -> Any:
    from tensorboardX import SummaryWriter

    # It names its file by the second, and would replace that of a call just before.
    return SummaryWriter(os.fspath(folder), filename_suffix=f".{time.time_ns()}")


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
        # A loaded agent should not meet its first episodes again.
        self._env_seed: int | None = (seed + self._own.transitions()) % 2**32
        self._learned_steps = 0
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

    def act(self, observation: Any, mask: Any = None) -> Any:
        """An element of the environment's action space.

        mask: A 0 or a 1 for each discrete action. Those with a 0 are not taken, and plans learn to
            do without them. For a MultiDiscrete, it may be a tuple with a mask for each part.
        """
        actions = self._task.actions
        flags = None if mask is None else actions.encode_mask(mask)
        return actions.decode(self._own.act(self._remember(observation), flags))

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
            self._warn_once(self._own.sampler_warnings())

    def _warn_once(self, messages: list[str]) -> None:
        if messages and not self._has_warned:
            self._has_warned = True
            warn(messages)

    @takes_options("transitions")
    def observe_all(self, *log: Any, **options: Any) -> None:
        """Learns from logged steps, which then take the place of a random warm-up.

        log: The six arguments of `observe`, each with a row for each step. Or the path of a CSV
            file, whose columns the options name. If a row is refused, none is learned.
        """
        if len(log) == 1 and isinstance(log[0], str | os.PathLike):
            named = listed(options, "observation", "action", "next_observation")
            log = _lapsrl.read_transitions(Path(log[0]), to_json(named))
        elif len(log) != 6 or options:
            raise ValueError(
                "observe_all takes a CSV file and its options, or else six arrays: the observations, "
                "actions, rewards, next observations, terminated and truncated"
            )
        task = self._task
        before = task.observations.encode_rows(log[0], "the observations")
        taken = task.actions.encode_rows(log[1], "the actions")
        after = task.observations.encode_rows(log[3], "the next observations")
        rewards, terminated, truncated = flat(log[2]), flat(log[4]), flat(log[5])
        if not np.isin(np.concatenate([terminated, truncated]), (0, 1)).all():
            raise ValueError("terminated and truncated must be true or false")
        if task.is_one_step:
            terminated, truncated = np.zeros_like(terminated), np.ones_like(truncated)
        if task.reward is not None and 0 < len(before) == len(taken) == len(after) == len(rewards):
            task.reward.compare_rows(before, taken, after, rewards)
        if not task.actions.count and len(taken) > 0:
            _warn_of_clipping(taken, task.actions)
        self._own.observe_all(before, taken, after, rewards, terminated, truncated)

    @takes_options("learn")
    def learn(
        self,
        env: AnyEnv | AnyVectorEnv,
        steps: int | None = None,
        *,
        seed: int | None = None,
        callback: Callable[[Report], bool | None] | None = None,
        tensorboard: AnyPath | None = None,
        **options: Any,
    ) -> Array:
        """Plays whole episodes, for so many `steps` or `episodes`, and gives the return of each.

        env: A Gymnasium environment, or a vector environment, with the agent's spaces. Its masks
            are kept to: `info["action_mask"]`, or a single environment's `action_masks()`.
        seed: Of its first reset. Default: the agent's, unless it has been seeded or played before.
        callback: Is given a `Report` after each episode, and stops by returning False.
        tensorboard: A folder for each report's metrics. It needs the package `tensorboardX`.
        """
        task = self._task
        require_spaces(env, task.observations, task.actions)
        if callback is not None and not callable(callback):
            raise ValueError("callback: must be a function")
        for key, path in ("checkpoint", options.get("checkpoint")), ("tensorboard", tensorboard):
            if not isinstance(path, str | os.PathLike | None):
                raise ValueError(f"{key}: must be a path, but is {path!r}")
        if seed is None and not _is_seeded(env):
            seed = self._env_seed
        seed = None if seed is None else checked_seed(seed)
        opened = (
            OpenLanes(task, env, seed) if isinstance(env, VectorEnv) else LentTask(task, env, seed)
        )
        json = to_json({"steps": steps, **options})
        earlier_steps = max(self._learned_steps, self._own.transitions())
        with contextlib.ExitStack() as stack:
            writer = None
            if tensorboard is not None:
                writer = stack.enter_context(_event_writer(tensorboard))

            def on_episode(*fields: Any) -> bool:
                report = Report(*fields)
                self._env_seed, self._learned_steps = None, earlier_steps + report.steps
                if writer is not None:
                    for name, value in report.metrics.items():
                        writer.add_scalar(name, value, self._learned_steps)
                answer = callback(report) if callback else None
                return answer is None or bool(answer)

            has_lanes = isinstance(env, VectorEnv)
            return flat(self._own.learn(opened, has_lanes, json, on_episode, self._warn_once))

    def policy(self) -> Policy:
        """What it would do if it stopped exploring. Between episodes, this does not change it."""
        return Policy(self._own.policy(), (self._task.observations, self._task.actions))

    def posterior(self, draws: int = 1000) -> dict[str, Array]:
        """Draws of the model's parameters, by name, with the draws along the first axis.

        A name that each arm has gets a column for each. Parameters without names are all under
        "parameters". It changes nothing that the agent does.
        """
        by_name, messages = self._own.posterior(draws)
        warn(messages)
        return by_name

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
    env: AnyEnv | AnyVectorEnv | Task,
    config: Any = "lapsrl",
    *,
    seed: int = 0,
    horizon: int | None = None,
    reward: RewardFunction | None = None,
    load: AnyPath | None = None,
) -> Agent:
    """An agent for a Gymnasium environment or vector environment, which this does not step.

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
