import functools
import os
import subprocess
import sys

import gymnasium
import lapsrl
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.utils import EzPickle

SOURCE = """
import gymnasium
PAY = {}
def pay():
    return PAY
def make(scale={}):
    return gymnasium.wrappers.TransformReward(
        gymnasium.make("CartPole-v1"), lambda reward: scale * pay() + {}
    )
"""


class Switch(gymnasium.Env):
    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2)

    def __init__(self, pay=1):
        self.pay = pay

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, float(np.sum(self.pay)), True, False, {}


class Rebuilt(Switch, EzPickle):
    def __init__(self):
        Switch.__init__(self)
        EzPickle.__init__(self)


def config(env="gaussian_bandit", agent="random"):
    return {"env": env, "agents": [agent], "runs": 2, "episodes": 2}


def defined(*values):
    exec(SOURCE.format(*values), names := {"__name__": "notebook"})  # noqa: S102
    return config(names["make"])


def stubborn(arm):
    class Stubborn:
        def __init__(self, *_):
            pass

        def act(self, _):
            return arm

    return config(agent=Stubborn)


def modelled(std):
    model = lapsrl.Likelihood(
        lambda x, _, rewards: (-np.sum((rewards - x) ** 2) / 2, np.sum(rewards - x)),
        [lapsrl.priors.gaussian(std=std)],
    )
    return config(agent={"type": "lapsrl", "model": model})


def pendulum(**options):
    return gymnasium.make("Pendulum-v1", **{"max_episode_steps": 5, **options})


def with_gravity(value):
    env = pendulum()
    env.unwrapped.g = value
    return config(env)


CHANGES = {
    "argument": lambda k: config(lapsrl.Task(Switch(k), 1)),
    "middle of an array": lambda k: config(lapsrl.Task(Switch(np.eye(1, 9999, 5000) * k), 1)),
    "attribute": with_gravity,
    "time limit": lambda k: config(pendulum(max_episode_steps=k)),
    "wrapper": lambda k: config(wrappers.ClipReward(pendulum(), -k, 0)),
    "keyword": lambda k: config(lapsrl.envs.gymnasium(id="Pendulum-v1", kwargs={"g": np.array(k)})),
    "closure": lambda k: config(lambda: pendulum(g=k)),
    "partial": lambda k: config(functools.partial(pendulum, g=k)),
    "global": lambda k: defined(k, 1, 0),
    "default": lambda k: defined(1, k, 0),
    "code": lambda k: defined(1, 1, k),
    "reward": lambda k: config(lapsrl.Task(Switch(), 1, lambda s, *_: np.full(len(s), k))),
    "agent": lambda k: stubborn(k - 1),
    "prior": modelled,
}


@pytest.mark.parametrize("what", CHANGES)
def test_the_same_objects_resume_and_changed_ones_are_refused(what, tmp_path):
    lapsrl.run(CHANGES[what](1), tmp_path)
    assert lapsrl.run({**CHANGES[what](1), "runs": 3}, tmp_path).summary["runs"] == [3]
    with pytest.raises(ValueError, match="(?s)another experiment.*fingerprint"):
        lapsrl.run({**CHANGES[what](2), "runs": 3}, tmp_path)


def test_another_process_resumes(tmp_path):
    script = SOURCE.format(set("abcdef"), 1, 0).replace("return PAY", "return len(PAY)") + (
        "import lapsrl\n"
        "for k, env in enumerate([make, make(), {'type': 'gymnasium', 'id': 'FrozenLake-v1'}]):\n"
        "    lapsrl.run({'env': env, 'agents': ['random'], 'runs': 2, 'episodes': 2}, f'out{k}')"
    )
    for hashes in "12":
        variables = {**os.environ, "PYTHONHASHSEED": hashes}
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=variables, check=True)


def test_what_cannot_be_identified_is_not_resumed(tmp_path):
    pays = (1 for _ in range(10**6))
    unknown = config(lapsrl.Task(lambda: Switch(next(pays)), 1))
    lapsrl.run(unknown, tmp_path)
    with pytest.raises(ValueError, match="unknown, as it holds a generator"):
        lapsrl.run(unknown, tmp_path)


def test_an_environment_that_pickles_as_its_arguments_is_played_as_given():
    env = Rebuilt()
    env.pay = 7
    assert lapsrl.run(config(lapsrl.Task(env, 1))).summary["total_return_mean"] == [14]
    env.world = (_ for _ in ())
    with pytest.raises(ValueError, match="Give a function"):
        lapsrl.run(config(lapsrl.Task(env, 1)))
