import re

import gymnasium
import lapsrl
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def poisson(rate, _, counts):
    return counts.sum() * np.log(rate[0]) - len(counts) * rate[0], counts.sum() / rate - len(counts)


def normal(mean, _, rewards):
    return -np.sum((rewards - mean) ** 2) / 2, np.sum(rewards - mean)


def log_normal(mean, _, rewards):
    errors = np.log(rewards) - mean
    return -errors @ errors / 2, errors.sum()


def entry(function, prior, **options):
    return {"type": "lapsrl", "model": lapsrl.Likelihood(function, [prior], **options)}


def saved(agent, folder):
    agent.save(folder / "agent")
    return (folder / "agent").read_bytes()


@pytest.mark.parametrize(
    ("function", "prior", "reward"),
    [
        (log_normal, "gaussian", 0),
        (log_normal, "gaussian", -1),
        (poisson, "gamma", -50),
        (normal, "gaussian", 1e20),
    ],
)
def test_a_reward_that_cannot_be_explained_changes_nothing(function, prior, reward, tmp_path):
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a"]), entry(function, prior))
    ids = [agent.decide().id for _ in range(3)]
    agent.learn(ids[0], 2)
    before = saved(agent, tmp_path)
    with pytest.raises(ValueError, match=re.escape(f"cannot explain the reward {reward}")):
        agent.learn(ids[1], reward)
    with pytest.raises(ValueError, match="cannot explain the rewards"):
        agent.learn_batch([(ids[2], 1), (ids[1], reward)])
    assert saved(agent, tmp_path) == before
    agent.learn(agent.decide().id, 3)


def test_an_agent_of_a_loop_refuses_it_too():
    env = gymnasium.make("lapsrl/GaussianBandit-v0")
    agent = lapsrl.make_agent(env, entry(log_normal, "gaussian"))
    with pytest.raises(ValueError, match="cannot explain"):
        agent.observe(0, 0, -1, 0, True, False)
    agent.begin_episode()


def test_zeros_under_a_vague_prior_are_explained():
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a"]), entry(poisson, lapsrl.priors.gamma(shape=0.1)))
    agent.learn_batch([(id, 0) for id in [agent.decide().id for _ in range(50)]])
    assert agent.learned == 50


@pytest.mark.parametrize("good_calls", [0, 1, 5, 20, 50])
def test_a_batch_is_all_or_none_whenever_the_callback_raises(good_calls):
    calls = []

    def failing(*arguments):
        calls.append(None)
        if is_broken and len(calls) > good_calls:
            raise KeyError("mine")
        return poisson(*arguments)

    is_broken = False
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"]), entry(failing, "gamma"))
    batch = [(agent.decide().id, 2) for _ in range(200)]
    is_broken = True
    try:
        agent.learn_batch(batch)
        learned = 200
    except KeyError:
        learned = 0
    assert (agent.learned, len(agent.pending)) == (learned, 200 - learned)
    is_broken = False
    agent.learn(agent.decide().id, 1)


def test_ctrl_c_in_a_callback_comes_out():
    def interrupted(*_):
        raise KeyboardInterrupt

    agent = lapsrl.LiveAgent(lapsrl.Problem(["a"]), entry(interrupted, "gamma"))
    with pytest.raises(KeyboardInterrupt):
        agent.learn(agent.decide().id, 1)


def test_arms_with_features_are_not_kept_apart_in_silence(tmp_path):
    problem = lapsrl.Problem({"a": {"price": 1}, "b": {"price": 2}}, arm_features=["price"])
    with pytest.raises(ValueError, match="by shared=True, or each arm's own"):
        lapsrl.LiveAgent(problem, entry(poisson, "gamma"))
    lapsrl.LiveAgent(problem, entry(poisson, "gamma", shared=False)).save(tmp_path / "agent")
    lapsrl.LiveAgent.load(tmp_path / "agent", lapsrl.Likelihood(poisson, ["gamma"])).decide()
