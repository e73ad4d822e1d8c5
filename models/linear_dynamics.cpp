#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/linear_dynamics.hpp>

namespace lapsrl {
namespace {

/// A likelihood needs some noise. This share of a coordinate's size also covers mild nonlinearity.
constexpr double assumed_noise = 0.03;
/// The model is kept while each size is within this factor.
constexpr double tolerated_size_ratio = 2;
constexpr Range size_range{1e-30, 1e30};

}  // namespace

bool LinearDynamics::suits(const EnvSpec& spec) {
  return spec.cost && !spec.observation_space.is_discrete() &&
         std::ssize(spec.discrete_inputs) == spec.action_space.count();
}

LinearDynamics::LinearDynamics(const EnvSpec& spec, const Options& options)
    : ScaledModel(spec), options_(validated(options)) {
  if (!suits(spec)) {
    throw InputError(fmt::format(
        "linear_dynamics needs vectors as states and inputs, and a quadratic cost, but this "
        "environment has observations {}, actions {} and {} such cost",
        spec.observation_space.describe(), spec.action_space.describe(), spec.cost ? "one" : "no"));
  }
  const Index states = spec.observation_space.dimension();
  const Index inputs =
      spec.action_space.is_discrete() ? spec.input(0).size() : spec.action_space.dimension();
  system_ = {Matrix::Zero(states, states), Matrix::Zero(states, inputs), *spec.cost};
  system_.check();
  features_.resize(states + inputs);

  sizes_.setOnes(states + inputs);
  world_units_ = sizes_;

  if (!options_.prior) options_.prior = spec.prior;
  if (!options_.noise_std && !spec.noise_covariance) options_.noise_std = spec.noise_scale();
  const bool states_noise =
      options_.noise_std ||
      (spec.noise_covariance && spec.noise_covariance->diagonal().minCoeff() > 0);
  learn_scales({.others = !options_.prior || !states_noise});
}

double LinearDynamics::noise_of(Index state) const {
  if (options_.noise_std) return *options_.noise_std;
  const double variance = spec().noise_covariance ? (*spec().noise_covariance)(state, state) : 0;
  return variance > 0 ? std::sqrt(variance) : assumed_noise * sizes_[state];
}

void LinearDynamics::start_over() {
  seen_.assign(sizes_.size(), {});
  units_ = options_.prior ? Vector::Ones(sizes_.size()) : sizes_;
  rows_.clear();
  for (Index i = 0; i < system_.states(); ++i)
    rows_.emplace_back(sizes_.size(), options_.prior.value_or(Gaussian({.std = sizes_[i]})),
                       noise_of(i));
}

bool LinearDynamics::refit_prior() {
  Vector measured = sizes_;
  bool differs = false;
  for (Index j = 0; j < sizes_.size() && seen_[j].count() > 0; ++j) {
    const ValueSample::Summary summary = seen_[j].summary();
    const double size = std::hypot(summary.center, summary.deviation);
    if (size > 0) measured[j] = std::clamp(size, size_range.low, size_range.high);
    differs = differs || is_far(sizes_[j], measured[j], tolerated_size_ratio);
  }
  // The first sizes are made up, and would leave a trace of the units.
  if (!differs && rows_[0].size() > 1) return false;
  sizes_ = measured;
  return true;
}

void LinearDynamics::persist_prior(Archive& archive) {
  archive("world units", world_units_, sizes_.size());
  archive.require((world_units_.array() >= size_range.low).all(), "a unit is not positive");
}

void LinearDynamics::add(const Observation& observation, const Action& action, const Step& step) {
  if (step.diverged) return;
  features_.head(system_.states()) = observation.vector();
  features_.tail(system_.inputs()) = spec().input(action).vector();
  const double largest =
      std::max(features_.cwiseAbs().maxCoeff(), step.observation.vector().cwiseAbs().maxCoeff());
  if (scales().unknown().any() && largest > Scales::largest)
    throw InputError(
        fmt::format("linear_dynamics cannot learn the scale of a value over {}", Scales::largest));
  regressors_ = features_.cwiseQuotient(units_);
  for (Index i = 0; i < blocks(); ++i) {
    if (rows_[i].can_add(regressors_, step.observation[i])) continue;
    throw InputError("linear_dynamics cannot explain a state or input this far beyond its noise");
  }
  for (Index i = 0; i < blocks(); ++i) rows_[i].add(regressors_, step.observation[i]);
  if (!scales().unknown().any()) return;
  for (Index j = 0; j < features_.size(); ++j) seen_[j].add(features_[j]);
}

const LinearSystem& LinearDynamics::world(const Vector& parameters) {
  world_units_ = units_;
  return last_world(parameters);
}

const LinearSystem& LinearDynamics::last_world(const Vector& parameters) {
  fill(system_, parameters, world_units_);
  return system_;
}

std::unique_ptr<World> LinearDynamics::estimated_world() {
  Vector estimate(dimension());
  point_estimate(estimate);
  auto system = std::make_unique<LinearSystem>(system_);
  fill(*system, estimate, units_);
  return system;
}

void LinearDynamics::fill(LinearSystem& system, const Vector& parameters,
                          const Vector& units) const {
  const Eigen::Map<const Matrix> transposed(parameters.data(), features_.size(), blocks());
  system.A = transposed.topRows(system.states()).transpose();
  system.B = transposed.bottomRows(system.inputs()).transpose();
  system.A.array().rowwise() /= units.head(system.states()).transpose().array();
  system.B.array().rowwise() /= units.tail(system.inputs()).transpose().array();
}

void LinearDynamics::draw_exact(Rng& rng, Vector& parameters) const {
  if (!has_exact_posterior()) return Model::draw_exact(rng, parameters);
  const Index width = features_.size();
  for (Index i = 0; i < blocks(); ++i) {
    rows_[i].draw_exact(rng, parameters.segment(i * width, width));
  }
}

void LinearDynamics::point_estimate(Vector& parameters) const {
  if (!has_exact_posterior()) return Model::point_estimate(parameters);
  const Index width = features_.size();
  for (Index i = 0; i < blocks(); ++i) rows_[i].exact_mean(parameters.segment(i * width, width));
}

Index LinearDynamics::default_warmup_episodes() const {
  return std::max<Index>(3, (10 * features_.size() + spec().horizon - 1) / spec().horizon);
}

}  // namespace lapsrl
