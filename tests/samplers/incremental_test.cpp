// The samplers that take in a regression's data as it comes, against a long chain that reads all of
// it.

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/bernoulli_arms.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/approximate/score_gaussian.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>
#include <lapsrl/samplers/nuts.hpp>

#include "tests/support/average.hpp"

using namespace lapsrl;

namespace {

constexpr Index feature_count = 4;

EnvSpec contextual_spec(Index arms) {
  return {.observation_space = Space::unbounded(feature_count),
          .action_space = Space::discrete(arms),
          .binary_rewards = true,
          .contextual = true};
}

Vector normal_context(Rng& rng) {
  Vector context(feature_count);
  rng.fill_normal(context);
  return context;
}

/// Three arms whose log odds are `steepness` times a feature of their own. `window` of the rows
/// stay.
void teach_rows(auto& learner, Index rows, double steepness, Index window) {
  Rng rng(7);
  std::vector<std::pair<Index, Step>> lessons;
  for (Index k = 0; k < rows; ++k) {
    const Vector context = normal_context(rng);
    const double reward = rng.uniform() < sigmoid(steepness * context[k % 3]) ? 1 : 0;
    const auto& [arm, step] =
        lessons.emplace_back(k % 3, Step{.observation = context, .reward = reward});
    learner.observe(context, arm, step);
    if (k < window) continue;
    const auto& [old_arm, old] = lessons[k - window];
    learner.forget(old.observation, old_arm, old);
  }
}

Matrix draws_of(const Posterior& posterior, Owned<Sampler> kind, Index count) {
  PosteriorSampler sampler(std::move(kind), Init::chained);
  Rng rng(1);
  Matrix draws(posterior.dimension(), count);
  Vector parameters;
  for (auto draw : draws.colwise()) {
    sampler.draw(posterior, 1e-4, rng, parameters);
    draw = parameters;
  }
  return draws;
}

}  // namespace

TEST_CASE("choices are as frequent as under a long exact chain, where close and where far behind") {
  constexpr Index count = 20'000;
  struct Setting {
    Index rows;
    double steepness;
    Index window;
  };
  // Few rows; separable ones; more than are corrected for; and a window that has moved on.
  for (const auto [rows, steepness, window] :
       {Setting{30, 1, 30}, Setting{240, 50, 240}, Setting{4500, 1, 4500}, Setting{3000, 6, 3000},
        Setting{2400, 2, 300}}) {
    CAPTURE(rows);
    const EnvSpec spec = contextual_spec(3);
    LogisticArms model(spec);
    teach_rows(model, rows, steepness, window);
    const Matrix exact = draws_of(model, Nuts(), count);
    LaPsrl chained(LogisticArms(spec), Greedy(), {.tolerance = {1e-4, 0}});
    LaPsrl approximate{LogisticArms(spec), Greedy(), NormalApproximation()};
    teach_rows(chained, rows, steepness, window);
    teach_rows(approximate, rows, steepness, window);

    // The last arm falls behind until it has a few choices in a thousand.
    for (double lag = 0, rarest = 1; rarest > 0.004; lag = 1.3 * lag + 0.03) {
      const Observation context{0.1, 0.1, 0.1 - lag, 0.5};
      Vector expected = Vector::Zero(3);
      for (const auto draw : exact.colwise()) {
        const Vector& values = static_cast<const ArmValues&>(model.world(draw)).values(context);
        expected[std::ranges::max_element(values) - values.begin()] += 1.0 / count;
      }
      rarest = lag > 20 ? 0 : expected[2];
      if (lag > 0 && rarest > 0.02) continue;
      // Old sites lag when a short window drops a row that had much influence.
      const double allowed = window < rows ? 0.07 : 0.03;
      for (const auto& [agent, slack] : {std::pair(&chained, 0.0), {&approximate, allowed}}) {
        Vector found = Vector::Zero(3);
        for (Index k = 0; k < count; ++k)
          found[agent->choose_among(context, Offer::all(3), {}).position] += 1.0 / count;
        for (Index arm = 0; arm < 3; ++arm) {
          // Four errors of a difference, where successive draws are a little correlated.
          const double mean = (found[arm] + expected[arm]) / 2;
          CHECK_NEAR(found[arm], expected[arm],
                     slack + 4 * std::sqrt(3 * mean * (1 - mean) / count));
        }
      }
    }
  }
}

TEST_CASE("an incremental draw reads as many rows after 20,000 as after 2,000") {
  const auto cost = [](Index rows) {
    LaPsrl agent{LogisticArms(contextual_spec(3)), Greedy()};
    teach_rows(agent, rows, 1, rows);
    for (int k = 0; k < 50; ++k) agent.begin_episode();
    return static_cast<double>(agent.sampler_report().observation_gradients);
  };
  CHECK_NEAR(cost(20'000) / cost(2000), 1, 0.2);
}

TEST_CASE(
    "moment matching is nearer a skewed posterior than its mode is, and exact on a linear one") {
  LogisticArms model(contextual_spec(3));
  teach_rows(model, 150, 50, 150);
  const Matrix exact = draws_of(model, Nuts(), 10'000);
  const Vector mean = exact.rowwise().mean();
  const Vector deviations = (exact.colwise() - mean).rowwise().norm() / 100;
  const Matrix matched = draws_of(model, NormalApproximation(), 10'000);
  const auto error = [&](const Vector& found) {
    return (found - mean).cwiseQuotient(deviations).cwiseAbs().maxCoeff();
  };
  Vector mode(mean.size());
  model.point_estimate(mode);
  MESSAGE("in deviations: moment matching ", error(matched.rowwise().mean()), ", Laplace ",
          error(mode));
  CHECK(error(matched.rowwise().mean()) < error(mode) / 2);

  LinearArms linear(contextual_spec(3), {.noise_std = 0.1, .prior = Gaussian({1, 1e3})});
  PosteriorSampler sampler(NormalApproximation(), Init::chained);
  struct Updater {
    void observe(const Observation& x, Index arm, const Step& step) {
      model->observe(x, arm, step);
      sampler->update(*model, arm);
    }
    void forget(const Observation& x, Index arm, const Step& step) {
      model->forget(x, arm, step);
      sampler->update(*model, arm);
    }
    LinearArms* model;
    PosteriorSampler* sampler;
  } updater{&linear, &sampler};
  teach_rows(updater, 3000, 1, 60);
  const Vector features{{1, -2, 0.5, 3, 1}};
  const Moments found = sampler.update(linear, 1)->head_score(features);
  const Moments expected = linear.block(1).exact_prediction(features);
  CHECK_NEAR(found.mean, expected.mean, 1e-6);
  CHECK_NEAR(found.variance / expected.variance, 1, 1e-6);
}

TEST_CASE("on any other potential the approximation is Laplace's, times its spread") {
  BernoulliArms model({.action_space = Space::discrete(1), .binary_rewards = true});
  PosteriorSampler sampler(NormalApproximation({.spread = 2}), Init::chained);
  Rng rng(1);
  Vector chance;
  for (int k = 0; k < 1000; ++k) {
    model.observe({}, 0, {.reward = k % 5 == 0 ? 1.0 : 0.0});
    sampler.draw(model, 1, rng, chance);
  }
  testing::Average logit, squares;
  const double mode = std::log(201.0 / 801);
  for (int k = 0; k < 4000; ++k) {
    sampler.draw(model, 1, rng, chance);
    logit.add(std::log(chance[0] / (1 - chance[0])));
    squares.add(square(std::log(chance[0] / (1 - chance[0])) - mode));
  }
  CHECK_NEAR(logit.mean(), mode, 0.02);
  // The curvature may be from an eighth less data.
  CHECK_NEAR(squares.mean() / (4 * (1.0 / 201 + 1.0 / 801)), 1.06, 0.15);
}

TEST_CASE("an incremental chain goes on after a load, with no further update") {
  LogisticArms model(contextual_spec(3));
  teach_rows(model, 100, 1, 100);
  PosteriorSampler saved(AutoSampler(), Init::chained);
  PosteriorSampler loaded(AutoSampler(), Init::chained);
  for (Index arm = 0; arm < 3; ++arm) REQUIRE(saved.update(model, arm) != nullptr);
  const auto state_of = [&](PosteriorSampler& sampler) {
    return [&](Archive& archive) { sampler.persist(archive, model); };
  };
  Archive::from_bytes(Archive::to_bytes("chains", state_of(saved)), "chains", state_of(loaded));
  const auto next_draw = [&](PosteriorSampler& sampler) {
    Rng rng(1);
    Vector parameters;
    sampler.draw(model, 0.01, rng, parameters);
    return parameters;
  };
  CHECK(next_draw(loaded) == next_draw(saved));
}
