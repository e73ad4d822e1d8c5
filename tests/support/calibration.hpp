#pragma once

// Simulation-based calibration: draw parameters from the prior and data from the model. If the
// sampler is right, the rank of the truth among its draws is uniform.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

#include <lapsrl/core/sparse_mdp.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/loader/defaults.hpp>
#include <lapsrl/experiment/registry.hpp>

#include "tests/support/problems.hpp"

namespace lapsrl::testing {

inline constexpr int calibration_draws = 7;
inline constexpr double calibration_tolerance = 1e-3;

/// For one simulated data set: a column of some statistics for the truth, then one for each draw.
using Trial = std::function<Matrix(Rng&)>;

inline Matrix truth_and_draws(const Vector& truth, const std::function<Vector()>& next) {
  Matrix columns(truth.size(), 1 + calibration_draws);
  for (Index k = 0; k < columns.cols(); ++k) columns.col(k) = k == 0 ? truth : next();
  return columns;
}

inline Vector statistics_of(const World& world, const EnvSpec& spec) {
  if (const auto* arms = dynamic_cast<const ArmValues*>(&world)) {
    return arms->values(Vector::Ones(spec.observation_space.dimension()));
  }
  if (const auto* system = dynamic_cast<const LinearSystem*>(&world)) {
    return Vector{
        {system->A(0, 0), system->A(1, 0), system->B(0, 0), system->A(0, 1) * system->B(0, 0)}};
  }
  if (const auto* sparse = dynamic_cast<const SparseMdp*>(&world))
    return statistics_of(sparse->dense(), spec);
  if (const auto* mdp = dynamic_cast<const FiniteMdp*>(&world)) {
    // The smallest chance of a pair is ranked, as several can round to 1.
    return Vector{{mdp->transitions(0, 0), mdp->transitions.col(1).minCoeff(), mdp->rewards[0],
                   mdp->rewards[3]}};
  }
  Transitions batch{.states = Matrix::Identity(2, spec.observation_space.dimension()),
                    .actions = Matrix::Zero(2, spec.action_space.dimension())};
  batch.prepare_outcomes();
  dynamic_cast<const Dynamics&>(world).simulate(batch);
  return batch.next_states.col(0);
}

/// The environment's default model, on `steps` random actions in an instance from its prior.
inline Trial environment_trial(const std::string& yaml, int steps) {
  const Registry& registry = Registry::builtin();
  const auto environment = registry.catalogs().environments.prepare(parse_yaml(yaml), registry);
  const EnvSpec spec = environment.example->spec();
  const auto make_model =
      registry.catalogs()
          .models.prepare(ConfigNode::text(detail::default_model(registry, spec)), registry, spec)
          .make;
  return [=, make_environment = environment.make](Rng& rng) {
    Owned<Environment> env = make_environment();
    Owned<Model> model = make_model(spec);
    Observation observation = env->reset(rng());
    for (int t = 0; t < steps; ++t) {
      const Action action = spec.action_space.sample(rng);
      const Step step = env->step(action);
      model->observe(observation, action, step);
      observation = step.terminated || step.truncated ? env->reset() : step.observation;
    }
    PosteriorSampler chains(AutoSampler(), rng.uniform() < 0.5 ? Init::cold : Init::chained);
    Vector parameters;
    return truth_and_draws(statistics_of(env->ground_truth()->world(), spec), [&] {
      chains.draw(*model, calibration_tolerance, rng, parameters);
      const Vector drawn = statistics_of(model->world(parameters), spec);
      // This model's values are log odds, and the environment's are chances.
      return model->name() == "logistic_arms" ? Vector(drawn.unaryExpr(&sigmoid)) : drawn;
    });
  };
}

/// A regression on correlated features. `add(potential, features, prediction, rng)` adds a row.
/// The statistics are the weights and the likelihood, which is sensitive to their joint errors. The
/// first `skipped` draws are not ranked.
template <class Regressor>
Trial regression_trial(const Regressor& empty, int rows, auto add, int skipped = 0) {
  return [=](Rng& rng) {
    Regressor potential = empty;
    Vector weights(potential.dimension());
    potential.draw_prior(rng, weights);
    for (int i = 0; i < rows; ++i) {
      const Vector features = correlated_features(Vector::Ones(weights.size()), rng);
      add(potential, features, features.dot(weights), rng);
    }
    const auto statistics = [&] {
      Vector all(weights.size() + 1);
      Vector gradient = Vector::Zero(weights.size());
      all << weights, potential.likelihood_energy(weights, Batch::all(rows), gradient);
      return all;
    };
    PosteriorSampler chains(AutoSampler(), rng.uniform() < 0.5 ? Init::cold : Init::chained);
    const Vector truth = statistics();
    for (int k = 0; k < skipped; ++k) chains.draw(potential, calibration_tolerance, rng, weights);
    return truth_and_draws(truth, [&] {
      chains.draw(potential, calibration_tolerance, rng, weights);
      return statistics();
    });
  };
}

inline std::vector<std::pair<std::string, Trial>> calibration_trials() {
  const auto linear = [](LinearPotential& potential, const Vector& features, double mean,
                         Rng& rng) { potential.add(features, mean + rng.normal()); };
  const auto logistic = [](LogisticPotential& potential, const Vector& features, double odds,
                           Rng& rng) { potential.add(features, rng.uniform() < sigmoid(odds)); };
  const std::string modes =
      "components: [{weight: 0.8, std: 0.1}, {weight: 0.2, mean: 2, std: 0.1}]";
  return {
      {"gaussian_arms", environment_trial("{type: gaussian_bandit, arms: 2}", 6)},
      {"gaussian_arms, mixture prior",
       environment_trial("{type: mixture_bandit, arms: 2, noise_std: 2, " + modes + "}", 8)},
      {"gaussian_arms, mixture noise",
       environment_trial("{type: gaussian_bandit, arms: 2, noise: {type: mixture, " + modes + "}}",
                         4)},
      {"gaussian_arms, Student-t prior and noise",
       environment_trial("{type: gaussian_bandit, arms: 2, prior: student_t, noise: {type: "
                         "student_t, dof: 1, scale: 0.3}}",
                         6)},
      {"bernoulli_arms",
       environment_trial("{type: bernoulli_bandit, arms: 2, prior: {type: beta, alpha: 0.3}}", 20)},
      {"tabular",
       environment_trial("{type: tabular_mdp, states: 3, actions: 2, concentration: 0.3}", 20)},
      {"linear_dynamics",
       environment_trial(
           "{type: lqr, states: 2, inputs: 1, horizon: 5, prior: {type: gaussian, std: 0.5}}", 10)},
      {"linear_regression, Student-t prior",
       regression_trial(LinearPotential(3, StudentT(), 1), 5, linear)},
      {"linear_regression, mixture prior",
       regression_trial(LinearPotential(3, Mixture({{{0.7, 0, 0.1}, {0.3, 2, 0.3}}}), 1), 4,
                        linear)},
      {"logistic_regression",
       regression_trial(LogisticPotential(3, Gaussian({.std = 3})), 20, logistic)},
      {"logistic_regression, subsampled",
       regression_trial(LogisticPotential(3, Gaussian({.std = 3})), 1000, logistic, 16)},
      {"linear_arms, Student-t prior",
       environment_trial("{type: linear_bandit, arms: 2, features: 2, prior: student_t}", 8)},
      {"logistic_arms",
       environment_trial("{type: linear_bandit, arms: 2, features: 2, rewards: logistic}", 30)},
      {"mlp_dynamics",
       environment_trial(
           "{type: neural_mdp, states: 1, actions: 1, hidden: [4], noise_std: 0.1, horizon: 3}",
           12)},
  };
}

/// The least p-value of a chi-squared test of any statistic's ranks, times their number. Each
/// `name` has its own random numbers, so that the p-values of two trials are independent.
inline double calibration_p_value(std::string_view name, const Trial& trial, int count,
                                  std::uint64_t seed) {
  Rng rng(derive_seed(seed, 0, name));
  Eigen::ArrayXXd hits;
  for (int k = 0; k < count; ++k) {
    const Matrix columns = trial(rng);
    if (k == 0) hits.setZero(columns.rows(), columns.cols());
    for (Index i = 0; i < columns.rows(); ++i)
      ++hits(i, (columns.row(i).array() < columns(i, 0)).count());
  }
  const double expected = static_cast<double>(count) / static_cast<double>(hits.cols());
  const double chi_squared = ((hits - expected).square() / expected).rowwise().sum().maxCoeff();
  return std::min(1.0, static_cast<double>(hits.rows()) *
                           boost::math::gamma_q(calibration_draws / 2.0, chi_squared / 2));
}

}  // namespace lapsrl::testing
