#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace lapsrl {

Ucb::Ucb(const EnvSpec& spec, const Options& options)
    : spec_(spec), options_(validated(options)), rng_(derive_seed(options.seed, 0, "agent")) {
  spec.require_bandit("ucb");
  spec.require_numbers("ucb");
  if (!options_.noise_std) options_.noise_std = spec.required_noise_std();
  if (spec.is_plain_bandit()) {
    if (options_.ridge) throw OptionError("ridge", "has no effect on a bandit without contexts");
    options_.exploration = options_.exploration.value_or(4);
  } else {
    // With this ridge the fit is the posterior mean under that prior. A larger one than 1 would
    // assume that the weights are small beside the noise, which only the user can know.
    const double weight_scale = spec.prior ? (*spec.prior)->scale() : 1;
    options_.ridge = options_.ridge.value_or(
        std::clamp(square(*options_.noise_std / weight_scale), positive.low, 1.0));
    options_.exploration = options_.exploration.value_or(1);
  }
  grow(spec.action_space.count());
}

void Ucb::grow(Index count) {
  const Index features = spec_.observation_space.dimension();
  if (static_cast<double>(count) * square(static_cast<double>(features)) > limits::table_entries) {
    throw InputError(fmt::format(
        "ucb cannot hold {} arms with {} features: arms x features^2 must be at most {}", count,
        features, limits::table_entries));
  }
  while (spec_.action_space.count() < count) spec_.add_arm();
  arms_.resize(count, detail::RidgeFit(features, options_.ridge.value_or(1)));
  bounds_.resize(count);
}

double Ucb::width() const {
  return *options_.noise_std *
         std::sqrt(*options_.exploration * std::log1p(static_cast<double>(pulls_)));
}

double Ucb::bound(const Observation& context, Index arm, double width) {
  if (arms_[arm].count() == 0) return infinity;
  const auto [mean, variance] = arms_[arm].predict(context.vector());
  return mean + width * std::sqrt(variance);
}

const Vector& Ucb::bounds(const Observation& observation) {
  if (spec_.contextual) spec_.observation_space.check(observation, "the observation");
  const double reach = width();
  for (Index arm = 0; arm < bounds_.size(); ++arm) bounds_[arm] = bound(observation, arm, reach);
  return bounds_;
}

ArmChoice Ucb::choose_among(const Observation& context, const Offer& offer,
                            std::optional<Index> draws) {
  offer.check(spec_, context);
  const double reach = width();
  Vector offered(offer.size());
  offer.for_each(context, [&](Index k, const Observation& seen) {
    offered[k] = bound(seen, offer.arms[k], reach);
  });
  return choose_highest(offered, draws.has_value(), rng_);
}

Action Ucb::act(const Observation& observation) { return random_argmax(bounds(observation), rng_); }

double Ucb::propensity(const Observation& observation, const Action& action, Index /*draws*/) {
  spec_.action_space.check(action, "the action");
  const double highest = bounds(observation).maxCoeff();
  if (bounds_[action.index()] < highest) return 0;
  return 1 / static_cast<double>((bounds_.array() == highest).count());
}

void Ucb::check(const Observation& observation, const Action& action, const Step& step) const {
  constexpr double largest = 1e140;  // Sums of squares stay finite.
  spec_.check(observation, action, step);
  if (std::abs(step.reward) > largest || (observation.vector().array().abs() > largest).any()) {
    throw InputError(fmt::format("ucb takes no reward or feature over {}", largest));
  }
}

void Ucb::observe(const Observation& observation, const Action& action, const Step& step) {
  check(observation, action, step);
  arms_[action.index()].add(observation.vector(), step.reward);
  ++pulls_;
}

void Ucb::forget(const Observation& observation, const Action& action, const Step& step) {
  check(observation, action, step);
  detail::RidgeFit& arm = arms_[action.index()];
  if (arm.count() == 0) {
    throw InputError(fmt::format("ucb has no pull of arm {} to forget", action.index()));
  }
  arm.remove_oldest(observation.vector(), step.reward);
  --pulls_;
}

void Ucb::add_arm() { grow(std::ssize(arms_) + 1); }

void Ucb::persist(Archive& archive) {
  archive.same("agent", "ucb");
  grow(std::ssize(arms_) + archive.spaces(spec_));
  archive("rng", rng_);
  Index found = 0;
  archive.list("fits", std::ssize(arms_), [&](Archive& items, std::string_view name, Index arm) {
    items.require(arm < std::ssize(arms_), "there are more fits than arms");
    items(name, arms_[arm]);
    ++found;
  });
  archive.require(found == std::ssize(arms_), "an arm has no fit");
  if (!archive.loading()) return;
  pulls_ = 0;
  for (const detail::RidgeFit& arm : arms_)
    pulls_ = std::min(pulls_ + arm.count(), Archive::largest_count);
}

}  // namespace lapsrl
