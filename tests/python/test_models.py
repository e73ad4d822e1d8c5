import pickle
from pathlib import Path

import arviz
import lapsrl
import numpy as np
import pytest


def counts_likelihood(rate, counts):
    return counts.sum() * np.log(rate[0]) - len(counts) * rate[0], counts.sum() / rate - len(counts)


def line_likelihood(weights, contexts, rewards):
    errors = rewards - contexts @ weights
    return -errors @ errors / 2, contexts.T @ errors


def line_value(weights, context):
    return weights @ context


def test_a_log_density_is_sampled_alike_on_any_threads():
    mean, scale = np.array([1.0, -50.0]), np.array([0.01, 10.0])
    kept = []

    def density(x):
        kept.append((x, x.copy()))
        return -np.sum(((x - mean) / scale) ** 2) / 2, (mean - x) / scale**2

    fit = lapsrl.sample(density, [0, 0], chains=3, draws=1000, seed=1)
    assert fit.draws.shape == (3, 1000, 2)
    assert np.all(abs(fit.draws.mean((0, 1)) - mean) < 4 * scale / np.sqrt(3000))
    assert np.allclose(fit.draws.std((0, 1)), scale, rtol=0.06)
    assert all(np.array_equal(*pair) for pair in kept)
    assert arviz.rhat(fit.posterior["x[1]"]) < 1.01
    again = lapsrl.sample(density, [0, 0], chains=3, draws=1000, seed=1, jobs=3)
    assert np.array_equal(again.draws, fit.draws)


def test_a_likelihood_has_its_conjugate_posterior():
    counts = np.random.default_rng(1).poisson(3, 40)
    model = lapsrl.Likelihood(counts_likelihood, [lapsrl.priors.gamma(shape=2, rate=1)])
    fit = lapsrl.sample(model, data=counts, names=["rate"])
    shape, rate = 2 + counts.sum(), 1 + len(counts)
    assert fit.summary["parameter"] == ["rate"]
    assert fit.summary["mean"][0] == pytest.approx(shape / rate, abs=4 * shape**0.5 / rate / 50)


def test_a_stored_pickle_opens_with_its_likelihood():
    stored = Path(__file__).parents[1] / "data/agents_v1/likelihood.pickle"
    agent = pickle.loads(stored.read_bytes())
    assert [agent.decide({"x": x, "one": 1}).arm for x in (1, -1)] == ["up", "down"]


def test_a_likelihood_is_an_agents_model_and_pickles_with_it():
    model = lapsrl.Likelihood(line_likelihood, ["gaussian"] * 2, line_value, log_concave=True)
    agent = lapsrl.LiveAgent(
        lapsrl.Problem(["up", "down"], ["x", "one"]), {"type": "lapsrl", "model": model}
    )
    rng = np.random.default_rng(1)
    right = []
    for k in range(200):
        x = rng.choice([-1.0, 1.0])
        decision = agent.decide({"x": x, "one": 1})
        mean = x if decision.arm == "up" else -x
        agent.learn(decision.id, mean + rng.normal())
        right.append(mean > 0)
        if k == 100:
            agent = pickle.loads(pickle.dumps(agent))
    assert np.mean(right[100:]) > 0.95


def test_faults_of_a_density_are_named():
    calls = []

    def failing(x):
        calls.append(x)
        if len(calls) > 50:
            raise StopAsyncIteration("mine")
        return -x @ x, -2 * x

    with pytest.raises(StopAsyncIteration, match="mine"):
        lapsrl.sample(failing, [1.0], jobs=4)
    with pytest.raises(ValueError, match="gradient of length 2"):
        lapsrl.sample(lambda x: (0.0, [0.0]), [1.0, 2.0])
    with pytest.raises(ValueError, match="NaN or infinite"):
        lapsrl.sample(lambda x: (np.nan, x), [1.0])
    with pytest.raises(ValueError, match="Did you mean 'chains'"):
        lapsrl.sample(lambda x: (-x @ x, -2 * x), [1.0], chain=2)
