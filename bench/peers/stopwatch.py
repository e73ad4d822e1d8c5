"""What the peers' scripts share: the timing, and the line that compare.py reads."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

PROGRAMS = Path(__file__).resolve().parents[2] / "build" / "bench"

Result = TypeVar("Result")


def rate_of(
    work: int, run: Callable[[], Result], clock: Callable[[], float] = time.process_time
) -> tuple[float, Result]:
    """Units of work per second of processor time, and what `run` gave.

    It is the fastest of five calls, after one that compiles. stopwatch.hpp does the same.
    """
    result = run()
    seconds = []
    for _ in range(5):
        start = clock()
        run()
        seconds.append(clock() - start)
    return work / min(seconds), result


def report(rate: float, versions: dict[str, str], sound: bool, **more: object) -> None:
    """Prints the rate, unless the peer's result shows that it did not do the work."""
    if not sound:
        raise SystemExit("the peer's result is wrong")
    print(json.dumps({"rate": rate, "versions": versions, **more}))
