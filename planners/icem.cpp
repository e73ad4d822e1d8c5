#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/icem.hpp>

namespace lapsrl {
namespace {

constexpr Index default_horizon = 25;

/// Row k is a wave of the real Fourier basis, with the amplitude of its frequency. The constant
/// counts as the lowest frequency.
Matrix colouring(Index length, double colour) {
  Matrix waves(length, length);
  for (Index k = 0; k < length; ++k) {
    const Index frequency = (k + 1) / 2;
    const bool paired = k > 0 && 2 * frequency < length;
    const double amplitude =
        std::pow(std::max<Index>(frequency, 1), -colour / 2) * (paired ? std::numbers::sqrt2 : 1);
    for (Index t = 0; t < length; ++t) {
      const double phase =
          2 * std::numbers::pi * static_cast<double>(frequency * t) / static_cast<double>(length);
      waves(k, t) = amplitude * (k > 0 && k % 2 == 0 ? std::sin(phase) : std::cos(phase));
    }
  }
  return waves / waves.col(0).norm();
}

}  // namespace

Icem::Icem(const Options& options) : options_(validated(options)) {
  if (options.elites > options.population)
    throw OptionError("elites", "cannot be more than the population");
}

bool Icem::accepts(const World& world) const {
  return dynamic_cast<const Dynamics*>(&world) != nullptr;
}

bool Icem::plan(const World& world, const EnvSpec& spec) {
  if (spec.action_space.is_discrete()) throw InputError("icem needs continuous actions");
  dynamics_ = &static_cast<const Dynamics&>(world);
  actions_ = spec.action_space;
  episode_length_ = spec.horizon;
  horizon_ =
      std::min(options_.horizon.value_or(spec.lookahead.value_or(default_horizon)), spec.horizon);
  if (colouring_.rows() != horizon_) colouring_ = colouring(horizon_, options_.colour);

  mean_.resize(1, horizon_ * actions_.dimension());
  initial_deviations_.resizeLike(mean_);
  for (Index j = 0; j < actions_.dimension(); ++j) {
    const double low = actions_.low()[j];
    const double high = actions_.high()[j];
    const bool bounded = std::isfinite(high - low);
    mean_.middleCols(j * horizon_, horizon_)
        .fill(bounded ? (low + high) / 2 : std::clamp(0.0, low, high));
    initial_deviations_.middleCols(j * horizon_, horizon_)
        .fill(options_.initial_std * (bounded ? (high - low) / 2 : 1));
  }
  elites_.resize(0, mean_.cols());
  return true;
}

Action Icem::act(const Observation& observation, Index time, Rng& rng) {
  const Point state = dynamics_->state_of(observation);
  const Index steps = std::clamp<Index>(episode_length_ - time, 1, horizon_);
  Matrix deviations = initial_deviations_;
  auto population = static_cast<double>(options_.population);
  for (Index iteration = 0; iteration < options_.iterations; ++iteration) {
    const Index floor = std::min(2 * options_.elites, options_.population);
    draw_plans(std::max(static_cast<Index>(population), floor), deviations, rng);
    evaluate(state, steps);
    select_elites();
    const Matrix centre = elites_.colwise().mean();
    const Matrix spread =
        (elites_.rowwise() - centre.row(0)).cwiseAbs2().colwise().mean().cwiseSqrt();
    mean_ = options_.momentum * mean_ + (1 - options_.momentum) * centre;
    deviations = options_.momentum * deviations + (1 - options_.momentum) * spread;
    population /= options_.decay;
  }

  Action action = actions_.low();
  for (Index j = 0; j < action.size(); ++j) {
    action[j] = (options_.act_on_mean ? mean_ : elites_)(0, j * horizon_);
  }
  shift(mean_);
  shift(elites_);
  return actions_.clip(action);
}

void Icem::persist(Archive& archive, bool in_episode) {
  if (!in_episode) return;
  archive.cache("plans", cache_key(options_, horizon_), [&](Archive& cache) {
    cache("mean", mean_, 1, mean_.cols());
    cache("elites", elites_, std::nullopt, mean_.cols());
    cache.require(elites_.rows() <= options_.elites, "there are too many elites");
  });
}

/// The new last step repeats the old one.
void Icem::shift(Matrix& plans) const {
  for (Index column = 0; column < plans.cols(); ++column) {
    if ((column + 1) % horizon_ != 0) plans.col(column) = plans.col(column + 1);
  }
}

/// The kept elites and the mean take places in the population, which leaves batches of one size.
void Icem::draw_plans(Index count, const Matrix& deviations, Rng& rng) {
  plans_.resize(count, mean_.cols());
  noise_.resize(count, horizon_);
  for (Index j = 0; j < actions_.dimension(); ++j) {
    rng.fill_normal(noise_);
    plans_.middleCols(j * horizon_, horizon_).noalias() = noise_ * colouring_;
  }
  for (auto plan : plans_.rowwise()) {
    plan =
        mean_ + std::pow(options_.narrowest, square(rng.uniform())) * deviations.cwiseProduct(plan);
  }
  const auto wanted =
      static_cast<Index>(std::ceil(options_.keep * static_cast<double>(elites_.rows())));
  const Index kept = std::min(wanted, count / 2);
  plans_.topRows(kept) = elites_.topRows(kept);
  if (options_.keep > 0 && count > kept + 1) plans_.row(kept) = mean_;
  for (Index j = 0; j < actions_.dimension(); ++j) {
    auto coordinate = plans_.middleCols(j * horizon_, horizon_);
    coordinate = coordinate.cwiseMax(actions_.low()[j]).cwiseMin(actions_.high()[j]);
  }
}

void Icem::evaluate(const Point& state, Index steps) {
  const Index count = plans_.rows();
  batch_.states = state.vector().transpose().replicate(count, 1);
  batch_.actions.resize(count, actions_.dimension());
  returns_.setZero(count);
  Eigen::Array<bool, Eigen::Dynamic, 1> ended = Eigen::Array<bool, Eigen::Dynamic, 1>::Zero(count);
  for (Index t = 0; t < steps && !ended.all(); ++t) {
    for (Index j = 0; j < actions_.dimension(); ++j)
      batch_.actions.col(j) = plans_.col(j * horizon_ + t);
    batch_.prepare_outcomes();
    dynamics_->simulate(batch_);
    for (Index i = 0; i < count; ++i) {
      if (!ended[i]) returns_[i] += batch_.rewards[i];
      ended[i] = ended[i] || batch_.terminated[i];
    }
    batch_.states.swap(batch_.next_states);
  }
}

void Icem::select_elites() {
  const auto rank = [&](Index i) {
    return std::pair(std::isnan(returns_[i]) ? infinity : -returns_[i], i);
  };
  order_.resize(plans_.rows());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::partial_sort(order_, order_.begin() + options_.elites, {}, rank);
  elites_.resize(options_.elites, plans_.cols());
  for (Index k = 0; k < options_.elites; ++k) elites_.row(k) = plans_.row(order_[k]);
}

}  // namespace lapsrl
