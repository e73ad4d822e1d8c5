#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/lqr.hpp>

namespace lapsrl {
namespace {

/// The slightly unstable chain of Dean et al., "On the Sample Complexity of the Linear Quadratic
/// Regulator", at any length.
Matrix chain(Index states) {
  Matrix dynamics = 1.01 * Matrix::Identity(states, states);
  for (Index i = 1; i < states; ++i) dynamics(i, i - 1) = dynamics(i - 1, i) = 0.01;
  return dynamics;
}

Index implied_states(const LqrOptions& options) {
  for (const auto* matrix : {&options.A, &options.B, &options.Q, &options.noise_covariance,
                             &options.initial_covariance}) {
    if (*matrix) return (*matrix)->rows();
  }
  return options.initial_mean ? std::ssize(*options.initial_mean) : 3;
}

void resolve_system(LqrOptions& options) {
  const Index states = options.states.value_or(implied_states(options));
  const Index inputs = options.inputs.value_or(options.B   ? options.B->cols()
                                               : options.R ? options.R->rows()
                                                           : states);
  limits::system_size.check("states", static_cast<double>(states));
  limits::system_size.check("inputs", static_cast<double>(inputs));
  if (options.A && options.A->rows() != states) {
    throw OptionError("states", fmt::format("is {}, but A has {} rows", states, options.A->rows()));
  }
  if (options.B && options.B->cols() != inputs) {
    throw OptionError("inputs",
                      fmt::format("is {}, but B has {} columns", inputs, options.B->cols()));
  }
  if (options.prior && (options.A || options.B)) {
    throw OptionError("prior", "draws both A and B, so neither can be given with it");
  }
  options.states = states;
  options.inputs = inputs;
  if (!options.prior && !options.A) options.A = chain(states);
  if (!options.prior && !options.B) options.B = Matrix::Identity(states, inputs);
  if (!options.Q) options.Q = Matrix::Identity(states, states);
  if (!options.R) options.R = Matrix::Identity(inputs, inputs);
}

void resolve_noise(LqrOptions& options) {
  if (options.noise && options.noise_std) {
    throw OptionError("noise", "replaces noise_std; give only one of them");
  }
  if (options.noise_covariance && (options.noise || options.noise_std)) {
    throw OptionError("noise_covariance", "replaces noise and noise_std; give only one of them");
  }
  if (!options.noise) {
    if (!options.noise_covariance) options.noise_std = options.noise_std.value_or(1);
    return;
  }
  // Linear feedback is optimal, and its cost finite, only under these two conditions.
  const Density& noise = **options.noise;
  if (std::abs(noise.mean()) > detail::coarse_rounding * noise.scale()) {
    throw OptionError("noise", fmt::format("must have mean 0, but has {}", noise.mean()));
  }
  if (const auto* t = dynamic_cast<const StudentT*>(&noise); t && t->options().dof <= 2) {
    throw OptionError("noise", "must have a finite variance, so dof must be above 2");
  }
}

void resolve_start(LqrOptions& options) {
  if (options.initial_covariance && options.initial_std) {
    throw OptionError("initial_covariance", "replaces initial_std; give only one of them");
  }
  if (!options.initial_covariance) options.initial_std = options.initial_std.value_or(1);
  if (!options.initial_mean) options.initial_mean.emplace(*options.states, 0.0);
  if (std::ssize(*options.initial_mean) != *options.states) {
    throw OptionError("initial_mean", fmt::format("needs {} entries, but has {}", *options.states,
                                                  options.initial_mean->size()));
  }
}

LqrOptions resolve(LqrOptions options) {
  resolve_system(options);
  resolve_noise(options);
  resolve_start(options);
  return options;
}

EnvSpec spec_of(const LqrOptions& options) {
  const bool plain_noise = options.noise_std >= positive.low;
  return {.observation_space = Space::unbounded(*options.states),
          .action_space = Space::unbounded(*options.inputs),
          .horizon = options.horizon,
          .noise = plain_noise ? Gaussian({.std = *options.noise_std}) : options.noise,
          .prior = options.prior,
          .may_terminate = false,
          .cost = QuadraticCost{*options.Q, *options.R},
          .noise_covariance = options.noise_covariance,
          .continuing = options.continuing};
}

Matrix root_of(std::string_view key, const std::optional<Matrix>& covariance, double deviation,
               Index size) {
  if (covariance) return detail::semidefinite_root(key, *covariance, size);
  return deviation * Matrix::Identity(size, size);
}

double quadratic_form(const Matrix& weight, const Eigen::Ref<const Vector>& x) {
  double total = 0;
  for (Index j = 0; j < x.size(); ++j) total += x[j] * weight.col(j).dot(x);
  return total;
}

/// `value` within the range whose sums and squares stay finite. NaN is what an overflow left.
double cut_off(double value) {
  return std::isnan(value) ? largest_option : std::clamp(value, -largest_option, largest_option);
}

}  // namespace

Lqr::Lqr(const Options& options) : Lqr(Resolved{resolve(validated(options))}) {}

Lqr::Lqr(Resolved resolved)
    : Environment(detail::published(spec_of(resolved.options), resolved.options.publish_reward)),
      options_(std::move(resolved.options)) {
  const Index states = *options_.states;
  system_ = {options_.A.value_or(Matrix::Zero(states, states)),
             options_.B.value_or(Matrix::Zero(states, *options_.inputs)),
             {*options_.Q, *options_.R}};
  system_.check();
  noise_root_ = root_of("noise_covariance", options_.noise_covariance,
                        spec().noise_scale().value_or(0), states);
  start_root_ = root_of("initial_covariance", options_.initial_covariance,
                        options_.initial_std.value_or(0), states);
  state_ = next_ = normals_ = Vector::Zero(states);
  if (!options_.state_limit) {
    double scale =
        std::max({1.0, noise_root_.cwiseAbs().maxCoeff(), start_root_.cwiseAbs().maxCoeff()});
    for (const double mean : *options_.initial_mean) scale = std::max(scale, std::abs(mean));
    options_.state_limit = cut_off(1e6 * scale);
  }
  if (options_.prior) return;
  regulator_ = solve();
  if (!regulator_ && options_.continuing) {
    throw OptionError(
        "A", "has an unstable mode that B cannot hold, so no gain suits a continuing task");
  }
  if (!regulator_) {
    throw OptionError("A", fmt::format("has an unstable mode that B cannot hold, so even the "
                                       "optimal cost of {} steps overflows",
                                       options_.horizon));
  }
}

std::optional<Regulator> Lqr::solve() const {
  return options_.continuing ? Regulator::stationary(system_)
                             : Regulator::finite_horizon(system_, options_.horizon);
}

void Lqr::draw_instance(Rng& rng) {
  if (!options_.prior) return;
  for (Matrix* matrix : {&system_.A, &system_.B}) {
    for (double& entry : matrix->reshaped()) entry = (*options_.prior)->draw(rng);
  }
  regulator_ = solve();
}

const Regulator& Lqr::regulator() const {
  if (regulator_) return *regulator_;
  require_instance();
  throw NumericalError("the optimal cost of the drawn system overflows; use a narrower prior");
}

Observation Lqr::start(Rng& rng) {
  regulator();
  rng.fill_normal(normals_);
  std::ranges::copy(*options_.initial_mean, state_.begin());
  state_ += start_root_.lazyProduct(normals_);
  return state_;
}

Step Lqr::advance(const Action& action, Rng& rng) {
  const double cost =
      quadratic_form(system_.cost.Q, state_) + quadratic_form(system_.cost.R, action.vector());
  if (spec().noise) {
    for (double& entry : next_) entry = (*spec().noise)->draw(rng);
  } else {
    rng.fill_normal(normals_);
    next_ = noise_root_.lazyProduct(normals_);
  }
  next_ += system_.A.lazyProduct(state_) + system_.B.lazyProduct(action.vector());
  const bool held =
      (next_.array().abs() <= *options_.state_limit).all() && std::abs(cost) <= largest_option;
  std::ranges::transform(next_, state_.begin(), cut_off);
  return {.observation = state_, .reward = -std::abs(cut_off(cost)), .diverged = !held};
}

double Lqr::optimal_value(const Observation& start) const {
  const double noise = regulator().noise_cost(noise_root_.lazyProduct(noise_root_.transpose()));
  if (options_.continuing) return -noise * static_cast<double>(options_.horizon);
  return -quadratic_form(regulator().cost_to_go(), start.vector()) - noise;
}

double Lqr::gap(const Observation& observation, const Action& action, Index time) const {
  return cut_off(regulator().gap(observation, action, time));
}

}  // namespace lapsrl
