"""The benchmark's races, which leave out runs that cannot change a median."""

import importlib
import itertools
from pathlib import Path

import pytest


@pytest.fixture
def races(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    module = importlib.import_module("races")

    def timing_of(command):
        *times, seed, limit = command
        seconds = times[int(seed) - 1]
        return {"solved": seconds <= float(limit), "seconds": min(seconds, float(limit))}

    monkeypatch.setattr(module, "timing_of", timing_of)
    return module


def test_the_median_is_that_of_all_seeds_in_any_order(races):
    for times in itertools.permutations([1, 2, 3, 40, 50]):
        run = races.median_run(list(times), 5, 10)
        assert (run["solved"], run["seconds"]) == (True, 3)
    for times in itertools.permutations([1, 2, 30, 40, 50]):
        run = races.median_run(list(times), 5, 10)
        assert (run["solved"], run["seconds"]) == (False, 10)


def test_a_peer_is_stopped_at_twenty_times_our_time_or_that_of_a_faster_peer(races):
    runs = races.race([[1, 2, 3], [99, 99, 99], [9, 7, 8], [10, 10, 10]], 3)
    assert [run["seconds"] for run in runs] == [2, 40, 8, 8]
    assert [run["solved"] for run in runs] == [True, False, True, False]
