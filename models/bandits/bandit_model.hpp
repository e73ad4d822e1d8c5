#pragma once

#include <optional>

#include <lapsrl/core/belief.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

/// Throws InputError, in the name of this `model`, unless the reward is 0 or 1.
void check_binary_reward(std::string_view model, double reward);

/// An arm's value in one context, as features of the weights of its block.
struct ArmScore {
  ScoreRow row{};
  /// How many of the first entries of the tail other arms may have too.
  Index shared = 0;
};

/// A model of a bandit that can tell of one arm at a time, so that a decision need not touch the
/// others.
class BanditModel : public ScaledModel {
 public:
  /// Whether all arms have one block. If not, arm i has block i.
  virtual bool shares_weights() const { return false; }
  Index block_of(Index arm) const { return shares_weights() ? 0 : arm; }

  /// The arm's entry of world(parameters).values(context). It may end that world's life.
  virtual double arm_value(const Vector& parameters, const Observation& context, Index arm) = 0;
  /// The posterior of that value, if it is normal or Beta and the arms are independent.
  virtual std::optional<Belief> exact_belief(const Observation& /*context*/, Index /*arm*/) const {
    return {};
  }
  /// Where the blocks have LinearScores: overwrites `score`, which ranks arms as their values do,
  /// and returns true. Unless weights are shared, it depends on the context alone.
  virtual bool lay_out(const Observation& /*context*/, Index /*arm*/, ArmScore& /*score*/) const {
    return false;
  }

 protected:
  using ScaledModel::ScaledModel;

  Index noise_group(Index arm) const final { return block_of(arm); }
  /// Requires values that are mean rewards.
  double predict(const Observation& context, Index arm) override {
    return arm_value(last_estimate(), context, arm);
  }
};

}  // namespace lapsrl
