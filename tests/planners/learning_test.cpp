#include <lapsrl/planners/learning/drift.hpp>
#include <lapsrl/planners/learning/trained_network.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;
using namespace lapsrl::detail;

namespace {

/// Two states and the code of an action, which has no scaling.
struct Rescaled {
  Rescaled() {
    Rng rng(1);
    trained.draw(1, rng);
    rng.fill_normal(values);
  }

  Eigen::MatrixXf outputs(const Network& network, const Scaling& scaling) const {
    NetworkPass pass(network);
    FloatBatch inputs = pass.inputs(values.rows());
    inputs = values.cast<float>();
    scaling.apply(values.leftCols(2), FloatBatch(inputs.data(), inputs.rows(), 2,
                                                 Eigen::OuterStride<>(inputs.outerStride())));
    network.forward(pass);
    return pass.outputs();
  }

  TrainedNetwork trained{3, 1, {.units = 32, .learning_rate = 1e-3, .averaging = 0.01}};
  Matrix values{50, 3};
};

}  // namespace

TEST_CASE_FIXTURE(Rescaled, "a planner's network keeps its function when its units change") {
  const Scaling before = Scaling::uniform(2, 1);
  const Scaling after{Vector{{3, -1}}, Vector{{5, 0.2}}};
  const Eigen::MatrixXf learned = outputs(trained.network(), before);
  REQUIRE_FALSE(outputs(trained.network(), after).isApprox(learned, 0.1F));
  trained.carry_over(before, after);
  CHECK(outputs(trained.network(), after).isApprox(learned, 1e-4F));
  CHECK(outputs(trained.average(), after).isApprox(learned, 1e-4F));
}

TEST_CASE_FIXTURE(Rescaled, "an input that had only jittered does not drown the others") {
  const float drawn = trained.network().weights().norm();
  trained.carry_over({Vector::Zero(2), Vector{{1e-6, 1}}}, Scaling::uniform(2, 1));
  CHECK_LT(trained.network().weights().norm(), 10 * drawn);
}

TEST_CASE("the drift of actions is slow, and has half its deviation at 5,000 steps") {
  Rng rng(1);
  Drift drift(10'000, 3);
  Eigen::ArrayXf last;
  for (int step = 0; step < 100; ++step) last = drift.next(5000, rng);
  const float variance = last.square().mean();
  CHECK(std::sqrt(variance) == doctest::Approx(1.5).epsilon(0.03));
  CHECK((last * drift.next(5000, rng)).mean() / variance == doctest::Approx(0.95).epsilon(0.01));
}
