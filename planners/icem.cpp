#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/kernels/layers.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/icem.hpp>

namespace lapsrl {
namespace {

Index planned_steps(const IcemOptions& options, const EnvSpec& spec) {
  constexpr Index default_horizon = 25;
  return std::min(options.horizon.value_or(spec.lookahead.value_or(default_horizon)), spec.horizon);
}

/// Row k is a wave of the real Fourier basis, with the amplitude of its frequency. The constant
/// counts as the lowest frequency.
Matrix coloring(Index length, double color) {
  Matrix waves(length, length);
  for (Index k = 0; k < length; ++k) {
    const Index frequency = (k + 1) / 2;
    const bool paired = k > 0 && 2 * frequency < length;
    const double amplitude =
        std::pow(std::max<Index>(frequency, 1), -color / 2) * (paired ? std::numbers::sqrt2 : 1);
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

void Icem::check_spec(const EnvSpec& spec) const {
  if (spec.action_space.is_discrete()) throw InputError("icem needs continuous actions");
  const Index entries =
      options_.population * planned_steps(options_, spec) * spec.action_space.dimension();
  if (static_cast<double>(entries) > limits::table_entries) {
    throw InputError(
        fmt::format("icem's population x horizon x actions is {}, over the limit of {}", entries,
                    limits::table_entries));
  }
}

bool Icem::plan(const World& world, const EnvSpec& spec) {
  check_spec(spec);
  dynamics_ = &static_cast<const Dynamics&>(world);
  actions_ = spec.action_space;
  episode_length_ = spec.horizon;
  horizon_ = planned_steps(options_, spec);
  if (coloring_.rows() != horizon_) coloring_ = coloring(horizon_, options_.color).cast<float>();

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
  deviations_ = initial_deviations_;
  auto population = static_cast<double>(options_.population);
  for (Index iteration = 0; iteration < options_.iterations; ++iteration) {
    const Index floor = std::min(2 * options_.elites, options_.population);
    draw_plans(std::max(static_cast<Index>(population), floor), rng);
    evaluate(state, steps);
    select_elites();
    refit();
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
void Icem::draw_plans(Index count, Rng& rng) {
  plans_.resize(count, mean_.cols());
  narrowings_.resize(count);
  const double log_narrowest = std::log(options_.narrowest);
  for (double& factor : narrowings_) factor = std::exp(log_narrowest * square(rng.uniform()));
  const Index pitch = detail::pitch_for(count);
  white_.resize(pitch, horizon_);
  colored_.resize(pitch, horizon_);
  for (Index j = 0; j < actions_.dimension(); ++j) {
    rng.fill_normal(white_);
    detail::multiply({.left = coloring_.data(),
                      .row_stride = horizon_,
                      .depth_stride = 1,
                      .right = white_.data(),
                      .out = colored_.data(),
                      .rows = horizon_,
                      .depth = horizon_,
                      .columns = count,
                      .pitch = pitch});
    for (Index t = 0, column = j * horizon_; t < horizon_; ++t, ++column) {
      const auto noise = colored_.col(t).head(count).cast<double>().array();
      plans_.col(column) = mean_(column) + deviations_(column) * narrowings_.array() * noise;
    }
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
  ended_.setZero(count);
  Index running = count;
  for (Index t = 0; t < steps && running > 0; ++t) {
    for (Index j = 0; j < actions_.dimension(); ++j)
      batch_.actions.col(j) = plans_.col(j * horizon_ + t);
    batch_.prepare_outcomes();
    dynamics_->simulate(batch_);
    if (running == count && batch_.terminated.count() == 0) {
      returns_ += batch_.rewards;
    } else {
      returns_ = ended_.select(returns_, returns_ + batch_.rewards);
      ended_ = ended_ || batch_.terminated;
      running = count - ended_.count();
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

void Icem::refit() {
  const double kept = options_.momentum;
  for (Index column = 0; column < elites_.cols(); ++column) {
    const double center = elites_.col(column).mean();
    const double spread = std::sqrt((elites_.col(column).array() - center).square().mean());
    mean_(column) = kept * mean_(column) + (1 - kept) * center;
    deviations_(column) = kept * deviations_(column) + (1 - kept) * spread;
  }
}

}  // namespace lapsrl
