#include "tests/support/calibration.hpp"

#include "tests/support/checks.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

TEST_CASE("every model is calibrated under auto") {
  for (const auto& trial : calibration_trials()) {
    CAPTURE(trial.first);
    CHECK(calibration_p_value(trial.first, trial.second, 240, 1) > 1e-4);
  }
}

TEST_CASE("the calibration test notices a model that halves the noise") {
  const Trial overconfident =
      regression_trial(LinearPotential(3, Gaussian(), 0.5), 10,
                       [](LinearPotential& potential, const Vector& features, double mean,
                          Rng& rng) { potential.add(features, mean + rng.normal()); });
  CHECK(calibration_p_value("overconfident", overconfident, 240, 1) < 1e-4);
}
