#include <map>
#include <set>

#include <lapsrl/samplers/integrators.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

struct Accuracy {
  double squared_error = 0;
  Index cost = 0;
};

/// The error of an estimator along one path of Langevin steps, which is the same for all of them.
Accuracy accuracy(Estimator kind, Index batch_size, Index inner_steps) {
  const LinearPotential exact = linear_problem(2500, Vector::Ones(4));
  const Opaque summed(exact);
  SamplerReport cost;
  SamplerReport ignored;
  const Target target(summed, cost);
  const Target truth(exact, ignored);
  ChainState state{.x = Vector(4)};
  exact.exact_mean(state.x);
  target.evaluate(state);

  GradientEstimator estimator;
  estimator.restart(kind, batch_size, inner_steps, state);
  Rng path(1);
  Rng batches(2);
  Accuracy found;
  for (int k = 0; k < 1000; ++k) {
    found.squared_error +=
        (estimator.next(target, state.x, batches) - state.gradient).squaredNorm();
    overdamped_step(state.x, state.gradient, 2e-6, 1, path);
    truth.evaluate(state);
  }
  found.cost = cost.observation_gradients;
  return found;
}

}  // namespace

TEST_CASE("on regression, SARAH and SVRG have less gradient error than a minibatch of equal cost") {
  const Accuracy minibatch = accuracy(Estimator::minibatch, 150, 1);
  for (const Estimator kind : {Estimator::svrg, Estimator::sarah}) {
    const Accuracy reduced = accuracy(kind, 50, 50);
    CHECK(reduced.cost <= minibatch.cost);
    CHECK(reduced.squared_error < minibatch.squared_error / 10);
    CHECK(reduced.squared_error > 1e-6 * minibatch.squared_error);
  }
  CHECK(accuracy(Estimator::full, 1, 1).squared_error < 1e-12 * minibatch.squared_error);
}

TEST_CASE("every set of indices is as likely a batch") {
  detail::BatchSampler sampler;
  Rng rng(1);
  std::map<std::set<Index>, int> hits;
  for (int k = 0; k < 10'000; ++k) {
    const Batch batch = sampler.draw(5, 3, rng);
    ++hits[{batch.indices(), batch.indices() + batch.size()}];
  }
  REQUIRE(hits.size() == 10);
  for (const auto& [set, count] : hits) CHECK_NEAR(count, 1000, 4 * std::sqrt(10'000 * 0.1 * 0.9));
}

TEST_CASE("a batch has no index twice, and each index equally often") {
  detail::BatchSampler sampler;
  Rng rng(1);
  sampler.draw(4, 2, rng);  // The data then grows.
  std::vector<int> hits(10);
  for (int k = 0; k < 10'000; ++k) {
    std::set<Index> batch;
    for (const Index i : sampler.draw(10, 3, rng)) batch.insert(i);
    REQUIRE(batch.size() == 3);
    for (const Index i : batch) ++hits.at(i);
  }
  for (const int count : hits) CHECK_NEAR(count, 3000, 4 * std::sqrt(10'000 * 0.3 * 0.7));
}
