#pragma once

#include <lapsrl/models/scales/feature_scales.hpp>
#include <lapsrl/models/scales/reward_scales.hpp>

namespace lapsrl {

/// What nobody has stated, and so must be learned.
struct UnknownScales {
  bool rewards = false;  ///< Where they lie.
  bool noise = false;    ///< Of the rewards. It implies the above.
  FeatureUnits features = FeatureUnits::raw;
  /// Something that a model measures itself, whenever the others would be.
  bool others = false;
  /// How many steps' rewards a prize may have to outweigh.
  Index steps_to_prize = 1;

  bool any() const { return rewards || noise || features != FeatureUnits::raw || others; }
};

/// The scales of a task's rewards and features, and when to measure them again.
class Scales {
 public:
  /// No larger reward or feature can be added. Any ratio of it to a scale then suits every model.
  static constexpr double largest = 1e30;

  Scales() = default;
  Scales(const EnvSpec& spec, UnknownScales unknown);

  const UnknownScales& unknown() const { return unknown_; }
  const RewardScales& rewards() const { return rewards_; }
  const FeatureScales& features() const { return features_; }
  /// How many transitions have been added in all.
  Index added() const { return added_; }

  /// Each throws InputError for what is too large to be added.
  void check(double reward) const;
  void check(const Observation& context) const;

  /// Returns whether renew() is due. That is whenever the data has grown by a quarter, and sooner
  /// if it leaves its range.
  bool add(const Observation& context, double reward);
  /// See RewardScales::add_error().
  void add_error(Index group, double error, Index held) { rewards_.add_error(group, error, held); }
  /// Forgets all data but for what `for_each_held` gives to its argument.
  void keep_only(auto for_each_held) {
    rewards_.clear();
    features_.clear();
    for_each_held([&](const Observation& context, double reward) {
      features_.add(context);
      if (unknown_.rewards) rewards_.add_again(reward);
    });
  }
  /// Returns whether the scales have changed. `held` transitions are not forgotten.
  bool renew(Index held);

  /// It suits a cache, with this key.
  void persist(Archive& archive);
  std::string key() const;

 private:
  UnknownScales unknown_;
  RewardScales rewards_;
  FeatureScales features_;
  Index added_ = 0;
  Index wait_ = 0;  ///< Transitions until renew() is due.
};

}  // namespace lapsrl
