"""Experiments whose jobs are processes. Each runs in a new interpreter, which has no other threads."""

import subprocess
import sys
import time
from pathlib import Path

import pytest

START = """
import os, threading, time
import gymnasium, lapsrl, numpy as np

class Lake(gymnasium.Wrapper):
    def __init__(self):
        super().__init__(gymnasium.make("FrozenLake-v1"))

    def step(self, action):
        with open(f"{os.getpid()}.process", "w"):
            return super().step(action)

def run(env=Lake, agents=("psrl", "random"), episodes=30, **options):
    config = {"env": env, "agents": list(agents), "episodes": episodes, "runs": 4}
    return lapsrl.run(config, **options)
"""


def processes_of(program, folder):
    """How many processes took a step."""
    command = [sys.executable, "-W", "error", "-c", START + program]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    return len(list(folder.glob("*.process")))


def test_jobs_are_processes_with_the_results_of_one(tmp_path):
    program = """
agents = ["random", {"type": "epsilon_greedy", "tune": {"epsilon": [0.1, 0.5]}}]
one, two = (run(agents=agents, jobs=jobs) for jobs in (1, 2))
np.testing.assert_equal((one.curves, one.tuning["setting"]), (two.curves, two.tuning["setting"]))
"""
    assert processes_of(program, tmp_path) == 1 + 2 + 2  # The tuning has workers of its own.


@pytest.mark.parametrize(
    "program",
    [
        "run()",
        "threading.Thread(target=time.sleep, args=[99], daemon=True).start(); run(jobs=2)",
    ],
)
def test_nothing_is_forked_by_default_or_beside_another_thread(program, tmp_path):
    assert processes_of(program, tmp_path) == 1


def test_an_exception_in_a_worker_reaches_the_caller(tmp_path):
    program = """
class Broken(Lake):
    def step(self, action):
        super().step(action)
        raise KeyError("the ice")
try:
    run(Broken, jobs=2)
except KeyError as error:
    assert "the ice" in str(error)
else:
    raise SystemExit("nothing was raised")
"""
    assert processes_of(program, tmp_path) > 1


def test_workers_end_with_their_parent(tmp_path):
    command = [sys.executable, "-c", START + "run(episodes=10**8, jobs=2)"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        while parent.poll() is None and len(list(Path(tmp_path).glob("*.process"))) < 2:
            time.sleep(0.05)
        assert parent.poll() is None
        parent.kill()
        parent.communicate(timeout=60)  # The pipe closes once no worker holds it.


def test_a_crash_is_reported_though_the_worker_leaves_a_process_behind(tmp_path):
    program = """
reader, writer = os.pipe()
class Crash(Lake):
    def step(self, action):
        super().step(action)
        if os.fork() == 0:
            os.close(writer)
            os.read(reader, 1)  # Until the caller has ended.
            os._exit(0)
        os.kill(os.getpid(), 9)
try:
    run(Crash, jobs=2)
except RuntimeError as error:
    assert "signal 9" in str(error)
else:
    raise SystemExit("nothing was raised")
"""
    assert processes_of(program, tmp_path) in (1, 2)
