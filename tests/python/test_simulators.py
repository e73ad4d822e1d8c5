import pickle

import gymnasium
import lapsrl
import numpy as np
import pytest
from gymnasium import spaces, wrappers

PRIORS = {"decay": lapsrl.priors.beta(), "push": lapsrl.priors.gaussian(std=3)}


class Slider(gymnasium.Env):
    observation_space, action_space = spaces.Box(-9, 9, (1,), np.float64), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.uniform(-4, 4, 1)
        return self.place, {}

    def step(self, action):
        reward = -abs(self.place[0])
        self.place = 0.9 * self.place - 0.7 * (action - 1) + 0.1 * self.np_random.normal()
        return self.place, reward, False, False, {}


def slide(parameters, observations, actions):
    return parameters[0] * observations + parameters[1] * (actions[:, None] - 1)


def cost(observations, *_):
    return -abs(observations[:, 0])


def slide_and_pay(parameters, observations, actions):
    return slide(parameters, observations, actions), cost(observations)


def agent_with(step, reward=None, **options):
    env = wrappers.TimeLimit(Slider(), 15)
    model = lapsrl.Simulator(step, PRIORS, **options)
    config = {"type": "lapsrl", "model": model, "planner": {"states": 100}}
    return env, lapsrl.make_agent(env, config, reward=reward, seed=1)


@pytest.mark.parametrize("backend", ["numpy", "jax", "torch"])
@pytest.mark.parametrize(("step", "reward"), [(slide, cost), (slide_and_pay, None)])
def test_a_simulator_finds_its_parameters_and_their_doubt(backend, step, reward):
    pytest.importorskip(backend)
    env, agent = agent_with(step, reward, backend=backend)
    random = np.random.default_rng(1)
    places, actions = random.uniform(-4, 4, (120, 1)), random.integers(3, size=120)
    nexts = slide([0.9, -0.7], places, actions) + random.normal(0, 0.1, places.shape)
    never = np.zeros(120, bool)
    agent.observe_all(places, actions, cost(places), nexts, never, never)
    draws = pickle.loads(pickle.dumps(agent)).posterior(400)

    # The step is linear in its parameters, so least squares gives their posterior.
    inputs = np.column_stack([places, actions - 1])
    means, (squares,), *_ = np.linalg.lstsq(inputs, nexts[:, 0])
    stds = np.sqrt(np.diag(np.linalg.inv(inputs.T @ inputs)) * squares / 118)
    for name, mean, std in zip(PRIORS, means, stds, strict=True):
        assert draws[name].shape == (400,)
        assert draws[name].mean() == pytest.approx(mean, abs=0.3 * std)
        assert draws[name].std() == pytest.approx(std, rel=0.2)
    agent.learn(env, episodes=3)
    assert agent.policy()([[-2.0], [2.0]]).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("step", "reward", "cause"),
    [
        (lambda *given: slide(*given) * np.nan, cost, "step gives NaN from"),
        (lambda *given: np.tile(slide(*given), 2), cost, r"must give \d+ rows of 1"),
        (slide, None, "needs the rewards"),
        (slide_and_pay, cost, "next observations alone"),
    ],
)
def test_a_bad_step_is_refused_and_nothing_is_learned(step, reward, cause, tmp_path):
    env, agent = agent_with(step, reward)
    agent.save(tmp_path / "before")
    with pytest.raises(ValueError, match=cause):
        agent.observe([1.0], 0, -1.0, [1.6], False, False)
    agent.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    with pytest.raises(ValueError, match=cause):
        agent.learn(env, episodes=1)


def test_a_simulator_plays_in_an_experiment_that_resumes(tmp_path):
    entry = {"type": "lapsrl", "model": lapsrl.Simulator(slide_and_pay, PRIORS)}
    config = {"env": lapsrl.Task(Slider, 10), "agents": [entry, "random"], "runs": 2, "episodes": 4}
    totals = lapsrl.run(config, tmp_path).summary["total_return_mean"]
    assert totals[0] > totals[1]
    assert lapsrl.run(config, tmp_path).summary["total_return_mean"] == totals


def line(parameters, rows, rewards):
    errors = rewards - parameters[0] * rows[:, -1]
    return -(errors @ errors) / 2, np.array([errors @ rows[:, -1]])


def test_a_shared_likelihood_sees_the_context_then_the_arm_then_the_pair():
    seen = set()

    def value(parameters, row):
        seen.add(tuple(row))
        return parameters[0] * row[-1]

    model = lapsrl.Likelihood(line, ["gaussian"], value, shared=True)
    problem = lapsrl.Problem(
        {"a": {"size": 2}, "b": {"size": 3}}, ["hour"], arm_features=["size"], pair_features=["fit"]
    )
    agent, fits = lapsrl.LiveAgent(problem, {"type": "lapsrl", "model": model}), {"a": 4, "b": -5}
    eligible = {arm: {"fit": fit} for arm, fit in fits.items()}
    for _ in range(10):
        decision = agent.decide({"hour": 1}, eligible)
        agent.learn(decision.id, -fits[decision.arm])
    assert seen == {(1, 2, 4), (1, 3, -5)}
    assert agent.posterior(100)["parameters"].mean() == pytest.approx(-1, abs=0.05)
    agent.add_arm("new", {"size": 1})
    assert agent.decide({"hour": 1}, eligible | {"new": {"fit": -6}}).arm == "new"
    with pytest.raises(ValueError, match="needs a `value`"):
        lapsrl.LiveAgent(
            problem, {"type": "lapsrl", "model": lapsrl.Likelihood(line, ["gaussian"], shared=True)}
        )


@pytest.mark.parametrize("shared", [True, False])
def test_an_agent_refuses_a_wrong_gradient(shared):
    def flipped(parameters, rows, rewards):
        value, gradient = line(parameters, np.ones((len(rows), 1)), rewards)
        return value, 2 * gradient

    model = lapsrl.Likelihood(flipped, ["gaussian"], lambda mean, _: mean[0], shared=shared)
    agent = lapsrl.LiveAgent(lapsrl.Problem(["a", "b"]), {"type": "lapsrl", "model": model})
    with pytest.raises(ValueError, match="the gradient is wrong"):
        agent.learn(agent.decide().id, 1)


def test_draws_have_their_priors_names_and_a_column_for_each_arm():
    def mean(parameters, _, rewards):
        return line(parameters, np.ones((len(rewards), 1)), rewards)

    env = gymnasium.make("lapsrl/GaussianBandit-v0", means=[0, 0, 0])
    for model, shape, expected in [
        (lapsrl.Likelihood(mean, {"mean": "gaussian"}), (2000, 3), [0, 1, 2]),
        (lapsrl.Likelihood(line, {"mean": "gaussian"}, np.dot, shared=True), (2000,), 10 / 6),
    ]:
        agent = lapsrl.make_agent(env, {"type": "lapsrl", "model": model})
        agent.observe_all([0] * 3, [0, 1, 2], [0, 2, 4], [0] * 3, [True] * 3, [False] * 3)
        draws = agent.posterior(2000)["mean"]
        assert draws.shape == shape
        np.testing.assert_allclose(draws.mean(axis=0), expected, atol=4 / 4000**0.5)
