import subprocess
import sys
import threading

import lapsrl
import pytest

AT_EXIT = """
import threading, time
import lapsrl

def mean(x, _, rewards):
    return -((rewards - x) ** 2).sum() / 2, (rewards - x).sum()

def serve(config):
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"]), config)
    while True:
        agent.learn(agent.decide().id, 1.0)

def play(env):
    lapsrl.run({{"env": env, "agents": ["random"], "episodes": 10**9, "runs": 2}}, jobs=2)

threading.Thread(target=lambda: {}, daemon=True).start()
time.sleep(0.3)
"""


@pytest.mark.parametrize(
    "call",
    [
        "serve('lapsrl')",
        "serve({'type': 'lapsrl', 'model': lapsrl.Likelihood(mean, ['gaussian'])})",
        "play('gaussian_bandit')",
        "play({'type': 'gymnasium', 'id': 'CartPole-v1'})",
        "lapsrl.sample(lambda x: (-x @ x, -2 * x), [0.0, 1.0], draws=10**5, jobs=2)",
    ],
)
def test_a_program_exits_while_a_daemon_thread_is_in_a_call(call):
    command = [sys.executable, "-c", AT_EXIT.format(call)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_callback_keeps_its_threads_local_values(jobs):
    local, firsts = threading.local(), []

    def density(x):
        if not hasattr(local, "is_set"):
            local.is_set = True
            firsts.append(None)
        return -x @ x, -2 * x

    lapsrl.sample(density, [1.0], seed=1, jobs=jobs)
    assert len(firsts) <= 2 + jobs  # The caller's thread, the one that waits, and the workers.
