"""A bandit's agent for a service."""

import copy
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeGuard, cast, overload

from . import _lapsrl
from ._extras import Extras
from ._lapsrl import Decision, Feature
from ._likelihood import Likelihood
from ._logs import Log
from ._options import takes_options
from ._requests import Arms, Record, checked_event, is_batch, requests
from ._values import AnyPath, Array, Columns, checked_seed, saved_bytes, scratch_file, to_json, warn

_BELIEF_COLUMNS = ("arm", "mean", "low", "high", "chance_best")


def _features(features: Sequence[Feature | str]) -> list[Feature]:
    if isinstance(features, str):
        raise ValueError(f"features must be a list, such as [{features!r}]")
    return [Feature(each) if isinstance(each, str) else each for each in features]


class Problem(_lapsrl.Problem):
    """A bandit in its owner's terms.

    arms: Their names, or with `arm_features` a record for each name.
    context, arm_features, pair_features: What a context, an arm and the two together have. A name
        alone is a number, in any units.
    unknown_as_zeros: Whether a category that is not listed is passed over, and is no error.
    noise_std, reward_mean: Of rewards that are not binary. By default they are learned.
    slots: The longest slate. `rank` raises it by itself, at the cost of learning again.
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
        slots: int = 1,
    ) -> None:
        super().__init__(
            arms,
            _features(context),
            _features(arm_features),
            _features(pair_features),
            unknown_as_zeros,
            binary_rewards,
            noise_std,
            reward_mean,
            slots,
        )


def _is_event(id: int | str, slot: int | None) -> TypeGuard[str]:
    if slot is not None and not isinstance(id, str):
        raise ValueError("slot: goes with an event, as each slot has an id of its own")
    return isinstance(id, str)


@functools.lru_cache
def _decide_options(**options: Any) -> _lapsrl.DecideOptions:
    return _lapsrl.DecideOptions(to_json(options))


class LiveAgent:
    """Decides now, and learns when the reward comes. It pickles, and threads may share it.

    `decide`, `rank` and `beliefs` also take a list of contexts or a data frame, and then give a
    list of answers. `event` is then a list too, and `eligible` is one for all, or one for each.
    """

    _reopening: tuple[_lapsrl.Problem, Any, dict[str, Any]] | None = None

    @takes_options("live")
    def __init__(self, problem: _lapsrl.Problem, agent: Any = "bayes_moss", **options: Any) -> None:
        """`agent` is an entry of a config's `agents`."""
        extras = Extras()
        entry = to_json(extras.agent(agent))
        self._extras = extras.types
        self._own = _lapsrl.LiveAgent.make(problem, entry, self._extras, to_json(options))
        if (store := options.get("store")) is not None:
            self._reopening = (problem, agent, {**options, "store": Path(store).absolute()})

    @overload
    def decide(
        self,
        context: Record | None = ...,
        eligible: Arms | None = ...,
        *,
        event: str | None = ...,
        **options: Any,
    ) -> Decision: ...
    @overload
    def decide(
        self, context: Sequence[Record], eligible: Any = ..., *, event: Any = ..., **options: Any
    ) -> list[Decision]: ...
    @takes_options("decide")
    def decide(
        self, context: Any = None, eligible: Any = None, *, event: Any = None, **options: Any
    ) -> Any:
        """Chooses an arm, from all that are not retired or from those `eligible`.

        eligible: Names, or where the problem has pair features, a record for each name.
        event: The caller's own id, a text. A call with one that is known gives the same answer.
        """
        if is_batch(context):
            slates = self._own.rank(
                requests(context, eligible, event), 1, _decide_options(**options)
            )
            return [slate[0] for slate in slates]
        return self._own.decide(context, eligible, checked_event(event), _decide_options(**options))

    @overload
    def rank(
        self,
        context: Record | None,
        slots: int,
        eligible: Arms | None = ...,
        *,
        event: str | None = ...,
        **options: Any,
    ) -> list[Decision]: ...
    @overload
    def rank(
        self,
        context: Sequence[Record],
        slots: int,
        eligible: Any = ...,
        *,
        event: Any = ...,
        **options: Any,
    ) -> list[list[Decision]]: ...
    @takes_options("decide")
    def rank(
        self, context: Any, slots: int, eligible: Any = None, *, event: Any = None, **options: Any
    ) -> Any:
        """Fills a slate, best first, with so many arms or all that are eligible.

        Each slot is a decision with its own id. How much a slot matters is learned.
        """
        slates = self._own.rank(
            requests(context, eligible, event), slots, _decide_options(**options)
        )
        return slates if is_batch(context) else slates[0]

    @overload
    def beliefs(self, context: Record | None = ..., eligible: Arms | None = ...) -> Columns: ...
    @overload
    def beliefs(self, context: Sequence[Record], eligible: Any = ...) -> list[Columns]: ...
    def beliefs(self, context: Any = None, eligible: Any = None) -> Any:
        """The columns arm, mean, low, high and chance_best. It changes no later decision.

        They are of each eligible arm's mean reward, with a 95% interval.
        """
        tables = [
            {name: [row[j] for row in rows] for j, name in enumerate(_BELIEF_COLUMNS)}
            for rows in self._own.beliefs(requests(context, eligible, None))
        ]
        return tables if is_batch(context) else tables[0]

    def learn(self, id: int | str, reward: float, *, slot: int | None = None) -> None:
        """Learns a decision's reward, at any time after it and in any order.

        id: The decision's, or its event. An event's reward may be given again.
        slot: Which decision of an event's slate, from 0.
        """
        try:
            if _is_event(id, slot):
                self._own.learn_events([(id, reward, slot)])
            else:
                self._own.learn(cast(int, id), reward)
        except TypeError as error:
            if "incompatible function arguments" not in str(error):
                raise
            raise TypeError(
                f"learn takes a decision's id or event, and a number, but got {id!r} and {reward!r}"
            ) from None

    def learn_batch(
        self, rewards: Iterable[tuple[int | str, float] | tuple[str, float, int]]
    ) -> None:
        """Learns all of these, or none: each an id or each an event, its reward, and perhaps a slot."""
        if hasattr(rewards, "keys"):
            raise ValueError("rewards must be a list of pairs, as from items() or itertuples()")
        rows: list[Any] = [(id, reward, slot[0] if slot else None) for id, reward, *slot in rewards]
        kinds = {_is_event(id, slot) for id, _, slot in rows}
        if len(kinds) > 1:
            raise ValueError("a batch of rewards has either ids or events, and not both")
        if True in kinds:
            self._own.learn_events(rows)
        else:
            self._own.learn_batch([row[:2] for row in rows])

    def learn_log(self, log: Log) -> None:
        """Learns past decisions. Read the log with this agent's problem, or the other way round."""
        self._own.learn_log(log._own)

    def discard(self, id: int | str, *, slot: int | None = None) -> None:
        """Gives up on a decision whose reward will never come. It is named as for `learn`."""
        if _is_event(id, slot):
            self._own.discard_event(id, slot)
        else:
            self._own.discard(cast(int, id))

    def skip_ids_to(self, id: int) -> None:
        """Makes `id` the next, unless that is later already. Ids do not repeat without this."""
        self._own.skip_ids_to(id)

    def reseed(self, seed: int) -> None:
        """Gives a copy, from a file, a pickle or a fork, random choices of its own."""
        self._own.reseed(checked_seed(seed))

    def add_arm(self, name: str, description: Record | None = None) -> int:
        """Adds an arm, or brings a retired one back. Returns its action."""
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
        if self._reopening is not None:
            return _reopen_live, self._reopening
        return _restore_live, (self._extras, saved_bytes(self.save))


def _reopen_live(problem: _lapsrl.Problem, agent: Any, options: dict[str, Any]) -> LiveAgent:
    return LiveAgent(problem, agent, **options)


def _restore_live(extras: list[tuple[str, str, object]], state: bytes) -> LiveAgent:
    with scratch_file(state) as path:
        return LiveAgent._from_file(path, extras)
