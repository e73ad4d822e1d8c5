"""A bandit's agent for a service."""

import copy
import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _lapsrl
from ._extras import Extras
from ._lapsrl import Decision, Feature
from ._likelihood import Likelihood
from ._logs import Log
from ._options import takes_options
from ._values import AnyPath, Array, checked_seed, saved_bytes, scratch_file, to_json, warn

Record = Mapping[str, float | str]
Arms = Iterable[str] | Mapping[str, Record]


def _described(arms: Arms) -> list[tuple[str, dict[Any, Any]]]:
    if isinstance(arms, str):
        raise ValueError("arms must be a list of names, or a dictionary with a record for each")
    if isinstance(arms, Mapping):
        return [(str(name), dict(record)) for name, record in arms.items()]
    return [(str(name), {}) for name in arms]


def _features(features: Sequence[Feature | str]) -> list[Feature]:
    return [Feature(each) if isinstance(each, str) else each for each in features]


class Problem(_lapsrl.Problem):
    """A bandit in its owner's terms.

    arms: Their names, or with `arm_features` a record for each name.
    context, arm_features, pair_features: What a context, an arm and the two together have. A name
        alone is a number, in any units.
    unknown_as_zeros: Whether a category that is not listed is passed over, and is no error.
    noise_std, reward_mean: Of rewards that are not binary. By default they are learned.
    """

    def __init__(
        self,
        arms: Arms,
        context: Sequence[Feature | str] = (),
        *,
        arm_features: Sequence[Feature | str] = (),
        pair_features: Sequence[Feature | str] = (),
        unknown_as_zeros: bool = False,
        binary_rewards: bool = False,
        noise_std: float | None = None,
        reward_mean: float | None = None,
    ) -> None:
        super().__init__(
            _described(arms),
            _features(context),
            _features(arm_features),
            _features(pair_features),
            unknown_as_zeros,
            binary_rewards,
            noise_std,
            reward_mean,
        )


@functools.lru_cache
def _decide_options(**options: Any) -> _lapsrl.DecideOptions:
    return _lapsrl.DecideOptions(to_json(options))


class LiveAgent:
    """Decides now, and learns when the reward comes. It pickles, and threads may share it."""

    @takes_options("live")
    def __init__(self, problem: _lapsrl.Problem, agent: Any = "lapsrl", **options: Any) -> None:
        """`agent` is an entry of a config's `agents`."""
        extras = Extras()
        entry = to_json(extras.agent(agent))
        self._extras = extras.types
        self._own = _lapsrl.LiveAgent.make(problem, entry, self._extras, to_json(options))

    @takes_options("decide")
    def decide(
        self, context: Record | None = None, eligible: Arms | None = None, **options: Any
    ) -> Decision:
        """Chooses an arm, from all that are not retired or from those `eligible`.

        Where the problem has pair features, `eligible` is a dictionary with a record for each arm.
        """
        return self._own.decide(
            {} if context is None else dict(context),
            None if eligible is None else _described(eligible),
            _decide_options(**options),
        )

    def learn(self, id: int, reward: float) -> None:
        """Learns a decision's reward, at any time after it and in any order."""
        self._own.learn(id, reward)

    def learn_batch(self, rewards: Iterable[tuple[int, float]]) -> None:
        """Learns all of these ids' rewards, or none."""
        self._own.learn_batch(list(rewards))

    def learn_log(self, log: Log) -> None:
        """Learns past decisions. Read the log with this agent's problem, or the other way round."""
        self._own.learn_log(log._own)

    def discard(self, id: int) -> None:
        """Gives up on a decision whose reward will never come."""
        self._own.discard(id)

    def skip_ids_to(self, id: int) -> None:
        """Makes `id` the next, unless that is later already. Ids do not repeat without this."""
        self._own.skip_ids_to(id)

    def reseed(self, seed: int) -> None:
        """Gives a copy, from a file, a pickle or a fork, random choices of its own."""
        self._own.reseed(checked_seed(seed))

    def add_arm(self, name: str, description: Record | None = None) -> int:
        """Returns the new arm's action."""
        return self._own.add_arm(name, dict(description or {}))

    def retire_arm(self, name: str) -> None:
        self._own.retire_arm(name)

    @property
    def active_arms(self) -> list[str]:
        return self._own.active_arms()

    @property
    def pending(self) -> list[int]:
        """The ids that await a reward."""
        return self._own.pending()

    @property
    def learned(self) -> int:
        return self._own.learned()

    @property
    def problem(self) -> _lapsrl.Problem:
        return self._own.problem()

    @property
    def sampler_warnings(self) -> list[str]:
        """Empty while the draws look healthy."""
        return self._own.sampler_warnings()

    def posterior(self, draws: int = 1000) -> dict[str, Array]:
        """Draws of the model's parameters, as `Agent.posterior` gives them."""
        by_name, messages = self._own.posterior(draws)
        warn(messages)
        return by_name

    def save(self, path: AnyPath) -> None:
        """Writes, atomically, the file that `load` and C++'s `load_live_agent` read."""
        self._own.save(Path(path))

    @classmethod
    def load(
        cls, path: AnyPath, model: Likelihood | None = None, *, seed: int | None = None
    ) -> "LiveAgent":
        """Opens what `save` wrote.

        model: A file cannot hold one that is written in Python, so give that again.
        seed: A worker's own, as for `reseed`. Default: it chooses as the saved agent would have.
        """
        extras = Extras()
        if model is not None:
            model = copy.copy(model)
            model.shared = bool(model.shared)  # That was settled when the agent was made.
            extras.model(model)
        agent = cls._from_file(Path(path), extras.types)
        if seed is not None:
            agent.reseed(seed)
        return agent

    @classmethod
    def _from_file(cls, path: Path, extras: list[tuple[str, str, object]]) -> "LiveAgent":
        agent = cls.__new__(cls)
        agent._extras = extras
        agent._own = _lapsrl.LiveAgent.load(path, extras)
        return agent

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_live, (self._extras, saved_bytes(self.save))


def _restore_live(extras: list[tuple[str, str, object]], state: bytes) -> LiveAgent:
    with scratch_file(state) as path:
        return LiveAgent._from_file(path, extras)
