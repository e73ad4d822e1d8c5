#pragma once

#include <optional>

#include <lapsrl/core/belief.hpp>
#include <lapsrl/models/model.hpp>
#include <lapsrl/models/reward_scales.hpp>
#include <lapsrl/samplers/linear_scores.hpp>

namespace lapsrl {

/// An arm's value in one context, as features of the weights of its block.
struct ArmScore {
  ScoreRow row{};
  /// How many of the first entries of the tail other arms may have too.
  Index shared = 0;
};

/// A model of a bandit that can tell of one arm at a time, so that a decision need not touch the
/// others. It can also learn the scale and the noise of its rewards.
class BanditModel : public Model {
 public:
  /// Whether all arms have one block. If not, arm i has block i.
  virtual bool shares_weights() const { return false; }
  Index block_of(Index arm) const { return shares_weights() ? 0 : arm; }

  /// The arm's entry of world(parameters).values(context). It may end that world's life.
  virtual double arm_value(const Vector& parameters, const Observation& context, Index arm);
  /// The posterior of that value, if it is normal or Beta and the arms are independent.
  virtual std::optional<Belief> exact_belief(const Observation& /*context*/, Index /*arm*/) const {
    return {};
  }
  /// Where the blocks have LinearScores: overwrites `score`, which ranks arms as their values do,
  /// and returns true. Unless weights are shared, it depends on the context alone.
  virtual bool lay_out(const Observation& /*context*/, Index /*arm*/, ArmScore& /*score*/) const {
    return false;
  }

  /// Null unless it learns them.
  const RewardScales* learned_scales() const { return scales_ ? &*scales_ : nullptr; }
  Index generation() const final { return generation_; }
  void check_reward(double reward) const override;

 protected:
  using Model::Model;

  /// Has start_over() called now, and whenever the scales change. Requires no data, and values that
  /// are mean rewards. The noise is learned for each block.
  void learn_scales();
  /// Drops all data, and takes on these scales. The transitions are then added again.
  virtual void start_over(const RewardScales& /*scales*/) {}
  /// To be called at the end of add(). A model that can say what it had `predicted` for the reward
  /// must always do so, and its point estimate is then never needed.
  void note_reward(const Observation& observation, const Action& action, const Step& step,
                   std::optional<double> predicted = {}) {
    if (is_learning()) [[unlikely]]
      update_scales(observation, action, step, predicted);
  }
  bool is_learning() const { return scales_ && !is_rebuilding_; }
  void persist_state(Archive& archive) override;

 private:
  void update_scales(const Observation& observation, const Action& action, const Step& step,
                     std::optional<double> predicted);
  double predict(const Observation& context, Index arm);
  /// `newest` is null, or adds the transition that is not yet among the others.
  void rebuild(const std::function<void()>& newest);

  std::optional<RewardScales> scales_;
  /// The point estimate when the scales were last due, and the arms that it knows.
  Vector estimate_;
  Index estimated_arms_ = 0;
  Index generation_ = 0;
  bool is_rebuilding_ = false;
};

}  // namespace lapsrl
