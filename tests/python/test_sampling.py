"""`sample` on densities with walls, bounds or a wrong gradient, and on no data."""

import math

import arviz
import lapsrl
import numpy as np
import pytest

# Of a mean of 4,000 draws in deviations, as successive ones may be correlated by 0.14.
STANDARD_ERROR = 1 / math.sqrt(3000)


@pytest.mark.parametrize("outside", [-math.inf, -1e18])
def test_a_mode_at_a_wall_takes_tens_of_gradients_a_draw(outside):
    calls = []

    def exponentials(x):
        calls.append(x)
        return (outside, np.zeros(3)) if x.min() < 0 else (-x.sum(), -np.ones(3))

    fit = lapsrl.sample(exponentials, np.ones(3))
    assert fit.draws.min() >= 0
    assert fit.draws.mean((0, 1)) == pytest.approx(1, abs=4 * STANDARD_ERROR)
    assert len(calls) < 40 * 4000


@pytest.mark.parametrize("bounds", [(-1e15, None), (None, 1e20), (-1e300, 1e300)])
def test_a_far_bound_costs_no_digits(bounds):
    fit = lapsrl.sample(lambda x: (-x @ x / 2, -x), [0.5], bounds=[bounds])
    assert fit.draws.mean() == pytest.approx(0, abs=4 * STANDARD_ERROR)
    assert fit.draws.std() == pytest.approx(1, abs=4 * STANDARD_ERROR)


def test_a_density_is_called_only_within_its_bounds():
    def beta_and_gamma(x):
        value = math.log(x[0]) + math.log(1 - x[0]) + 2 * math.log(x[1]) - x[1]
        return value, [1 / x[0] - 1 / (1 - x[0]), 2 / x[1] - 1]

    fit = lapsrl.sample(beta_and_gamma, [0.1, 1], bounds=[(0, 1), (0, None)])
    errors = (fit.draws.mean((0, 1)) - [0.5, 3]) / np.sqrt([0.05, 3])
    assert errors == pytest.approx(0, abs=4 * STANDARD_ERROR)


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([0, 1], "a pair"),
        ([(0, 1)], "there are 1, but the start has 2"),
        ([(0, 1), (2, 3)], "parameter 1 starts at 0.5"),
        ([(1, 0), (None, None)], "bounds 1 and 0"),
        ([(math.nan, 1), (None, None)], "bounds nan and 1"),
    ],
)
def test_bounds_that_do_not_fit_are_refused(bounds, message):
    with pytest.raises(ValueError, match=message):
        lapsrl.sample(lambda x: (-x @ x, -2 * x), [0.5, 0.5], bounds=bounds)


def test_a_wrong_gradient_is_refused():
    with pytest.raises(ValueError, match=r"gradient is wrong.*it is 0"):
        lapsrl.sample(lambda x: (-x @ x, np.zeros(2)), [0, 0])
    model = lapsrl.Likelihood(
        lambda mean, y: (-np.sum((y - mean) ** 2) / 2, np.sum(mean - y)), ["gaussian"]
    )
    with pytest.raises(ValueError, match=r"gradient is wrong.*-1 times"):
        lapsrl.sample(model, data=[1.0, 2.0])


def test_a_likelihood_may_have_a_wall():
    def uniform(top, y):
        if top[0] < y.max():
            return -math.inf, [0]
        return -len(y) * math.log(top[0]), -len(y) / top

    # Under the prior Gamma(11, 1), ten rows leave an exponential from their greatest.
    model = lapsrl.Likelihood(uniform, [lapsrl.priors.gamma(shape=11, rate=1)])
    fit = lapsrl.sample(model, data=np.linspace(1, 8, 10))
    assert fit.draws.mean() == pytest.approx(9, abs=4 * STANDARD_ERROR)


def test_no_rows_give_draws_from_the_priors():
    def never(*_):
        raise AssertionError

    model = lapsrl.Likelihood(never, [lapsrl.priors.gamma(shape=4, rate=2)])
    fit = lapsrl.sample(model, data=(np.empty((0, 3)), []))
    assert fit.draws.mean() == pytest.approx(2, abs=4 / math.sqrt(4000))
    assert fit.warnings == []
    with pytest.raises(ValueError, match="same number of rows"):
        lapsrl.sample(model, data=([1.0], []))


def test_arviz_takes_the_posterior():
    fit = lapsrl.sample(lambda x: (-x @ x, -2 * x), [0, 0], names=["a", "b"], draws=100)
    summary = arviz.summary(arviz.convert_to_dataset(fit.posterior))
    assert list(summary.index) == ["a", "b"]
