"""Offline evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _lapsrl
from ._extras import Extras
from ._live import LiveAgent
from ._logs import Log
from ._options import takes_options
from ._values import Columns, columns_of, to_json, warn


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`summary` has the columns of `lapsrl evaluate`'s summary.csv."""

    summary: Columns
    warnings: list[str]
    text: str

    def __repr__(self) -> str:
        return self.text


@takes_options("offline")
def evaluate(log: Log, agents: Sequence[Any] = (), *, jobs: int = 0, **options: Any) -> Evaluation:
    """Estimates what each of these agents, and the log's policies, earn.

    agents: Entries of a config's `agents`, which start untrained, or trained `LiveAgent`s, which
        are copied. Those come last in the summary, as "trained" or by a pair of a name and one.
    """
    if not isinstance(log, Log):
        raise TypeError("log: must be a lapsrl.Log, which reads a file, a frame or a store")
    if isinstance(agents, str | Mapping | LiveAgent):
        raise ValueError("agents: must be a list")
    extras = Extras()
    entries, trained = [], []
    for entry in agents:
        name, agent = entry if isinstance(entry, tuple) else ("trained", entry)
        if isinstance(agent, LiveAgent):
            trained.append((name, agent._own))
        else:
            entries.append(extras.agent(entry))
    table, text, messages = _lapsrl.evaluate(
        log._own, to_json(entries), trained, extras.types, to_json(options), jobs
    )
    if not log._own.has_propensities:
        messages.insert(
            0, "the log has no propensities, so its arms are taken to have been equally likely"
        )
    warn(messages)
    return Evaluation(columns_of(table, ("agent",)), messages, text)
