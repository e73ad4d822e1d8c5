"""What a live agent is asked, alone or in a batch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Record = Mapping[str, float | str | None]
Arms = Iterable[str] | Mapping[str, Record]


def is_batch(context: Any) -> bool:
    return not isinstance(context, dict) and (
        isinstance(context, Sequence) or getattr(context, "ndim", 1) == 2
    )


def checked_event(event: Any) -> str | None:
    if event is None or isinstance(event, str):
        return event
    raise ValueError(f"event: must be a text, so that it is not taken for an id, but is {event!r}")


def _for_each(name: str, values: Iterable[Any], count: int) -> list[Any]:
    listed = list(values)
    if len(listed) != count:
        raise ValueError(f"{name}: has {len(listed)} entries, for {count} contexts")
    return listed


def requests(context: Any, eligible: Any, event: Any) -> list[tuple[Any, Any, str | None]]:
    """The context, the eligible arms and the event of each request."""
    if not is_batch(context):
        return [(context, eligible, checked_event(event))]
    contexts = context.to_dict("records") if hasattr(context, "to_dict") else list(context)
    if not all(each is None or hasattr(each, "keys") for each in contexts):
        raise ValueError("a context must be a dictionary, and a batch a list of those or a frame")
    count = len(context)
    contexts = contexts or [{}] * count  # A frame without columns gives no records.
    if eligible is not None and not isinstance(eligible, str | Mapping):
        eligible = list(eligible)
    has_own_arms = isinstance(eligible, list) and any(
        each is None or (isinstance(each, Iterable) and not isinstance(each, str))
        for each in eligible
    )
    offers = _for_each("eligible", eligible, count) if has_own_arms else [eligible] * count
    if isinstance(event, str):
        raise ValueError("event: a batch needs a list, with one for each context")
    events = [None] * count if event is None else _for_each("event", event, count)
    return list(zip(contexts, offers, map(checked_event, events), strict=True))
