#pragma once

#include <optional>

#include <lapsrl/core/belief.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>
#include <lapsrl/samplers/approximate/block_gaussians.hpp>

namespace lapsrl {

/// Throws InputError, in the name of this `model`, unless the reward is 0 or 1.
void check_binary_reward(std::string_view model, double reward);

/// An arm's value in one context, as features of the weights of its block.
struct ArmScore {
  ScoreRow row{};
  /// How many of the first entries of the tail other arms may have too.
  Index shared = 0;
};

/// How a score becomes the arm's value.
struct ScoreUnits {
  double center = 0;
  double scale = 1;

  double value(double score) const { return center + scale * score; }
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
  /// Turns a score into that of another arm. Requires arms without features, and that nothing has
  /// been laid out since, not even a row of data. Only the tail after the `shared` entries changes.
  virtual void lay_out_own(Index /*arm*/, ArmScore& /*score*/) const {}
  virtual ScoreUnits score_units() const { return {}; }

  /// Is called, before any data, by an agent that chooses by the gaussians(). They then follow each
  /// change of the data, and are saved. A model may use them to learn more of its prior.
  virtual void keep_gaussians() { keeps_gaussians_ = true; }
  bool keeps_gaussians() const { return keeps_gaussians_; }
  /// The approximations of the blocks that have LinearScores.
  detail::BlockGaussians& gaussians() const { return gaussians_; }

  virtual bool can_revise() const { return false; }
  /// Gives transition i another reward, in a time that grows only with how many came after it, on
  /// average. Requires can_revise(), and that no sampler has a chain on this model.
  void revise(Index i, double reward);

 protected:
  using ScaledModel::ScaledModel;

  /// Gives a row of a block another reward, which is as add() would be given it.
  virtual void revise_row(Index /*block*/, Index /*row*/, double /*reward*/) {}
  /// Has the next refit_prior() learn, however little data has been added since the last.
  virtual void hasten_refit() {}
  /// The Gaussian of a block that has LinearScores, which is kept from now on.
  const ScoreGaussian& kept_gaussian(Index block) const;
  /// Ends a use of the gaussians() for which they need not be kept.
  void release_gaussians() {
    if (!keeps_gaussians_) gaussians_.clear();
  }
  /// Is called before and after a block drops a row. Its Gaussian can take back only one at a time.
  void update_gaussian(Index block) {
    if (keeps_gaussians_) gaussians_.of(*this, block);
  }
  /// Is called last in persist_state().
  void persist_gaussians(Archive& archive);

  Index noise_group(Index arm) const final { return block_of(arm); }
  /// Requires values that are mean rewards.
  double predict(const Observation& context, Index arm) override {
    return arm_value(last_estimate(), context, arm);
  }

 private:
  mutable detail::BlockGaussians gaussians_;
  mutable bool keeps_gaussians_ = false;
  Index revisions_ = 0;  ///< Since they last had the prior learned again.
};

}  // namespace lapsrl
