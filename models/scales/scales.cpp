#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/scales/scales.hpp>

namespace lapsrl {
namespace {

/// A context that the units do not suit counts as this many. Were it urgent, each of many
/// heavy-tailed features would have the model built anew.
constexpr Index outlier_haste = 16;

}  // namespace

Scales::Scales(const EnvSpec& spec, UnknownScales unknown)
    : unknown_(unknown),
      rewards_(spec.reward_mean, unknown.steps_to_prize),
      features_(spec, unknown.features) {
  unknown_.rewards = unknown.rewards || unknown.noise;
}

void Scales::check(double reward) const {
  if (!unknown_.rewards || std::abs(reward) <= largest) return;
  throw InputError(fmt::format("the reward {} is over {} in size, so its scale cannot be learned",
                               reward, largest));
}

void Scales::check(const Observation& context) const {
  const auto sizes = context.vector().array().abs();
  // The sum is the quicker test.
  if (unknown_.features == FeatureUnits::raw || sizes.sum() <= largest || (sizes <= largest).all())
    return;
  throw InputError(
      fmt::format("a feature is over {} in size, so its scale cannot be learned", largest));
}

bool Scales::add(const Observation& context, double reward) {
  ++added_;
  wait_ = std::max<Index>(wait_ - (features_.add(context) ? outlier_haste : 1), 0);
  if (unknown_.rewards && rewards_.add(reward)) wait_ = 0;
  return wait_ == 0;
}

bool Scales::renew(Index held) {
  wait_ = 1 + std::min(held, added_) / 4;
  const bool has_new_units = features_.renew();
  return (unknown_.rewards && rewards_.renew()) || has_new_units;
}

void Scales::persist(Archive& archive) {
  archive("rewards", rewards_);
  archive("features", features_);
  archive("added", added_);
  archive("wait", wait_);
}

std::string Scales::key() const {
  return cache_key(unknown_.rewards, unknown_.noise, unknown_.features, unknown_.others);
}

}  // namespace lapsrl
