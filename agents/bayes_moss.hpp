#pragma once

#include <cstdint>
#include <vector>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/bandits/arm_beliefs.hpp>
#include <lapsrl/agents/bandits/unvaried_arms.hpp>
#include <lapsrl/core/owned.hpp>

namespace lapsrl {

struct BayesMossOptions {
  double exploration = 0.125;
  double noise = 0.2;
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("exploration", exploration, Range{0, 1e6},
          "The weight of the other arms' precision in an arm's bonus. 0 gives no bonus.");
    field("noise", noise, Range{1e-3, 1e3},
          "Standard deviation of the noise on an arm's index, as a fraction of the posterior's.");
  }
};

/// A bandit's agent that is built to earn, and the default of a LiveAgent. With m and s the
/// posterior mean and deviation of an arm's value in this context, it pulls the highest
///
///   m + s sqrt(2 log(1 + exploration R / K)) + noise s N(0, 1),   R = sum of (s / s_b)^2
///
/// where b runs over the others of the K arms on offer. That is the index of MOSS (Audibert and
/// Bubeck, 2009), with posterior precisions in place of counts of pulls. For a Beta, the first two
/// terms are Belief::above().
///
/// Thompson sampling explores by how uncertain an arm is. In many dimensions all arms stay
/// uncertain, and little of what one pull teaches is used again. Here an arm is explored by how
/// much less is known of it than of its rivals, which is large only in contexts that have recurred.
/// The noise spreads the decisions that are made before their rewards come. Arms whose rewards have
/// never varied are also tried now and then; see UnvariedArms.
class BayesMoss final : public Agent,
                        public HasPolicy,
                        public HasPosterior,
                        public LearnsLive,
                        public StatesProbabilities {
 public:
  using Options = BayesMossOptions;

  /// Throws OptionError unless the model is of a bandit, and the posterior of each arm's value is
  /// normal or Beta, or that of a regression with a Gaussian prior.
  explicit BayesMoss(Owned<Model> model, const Options& options = {});
  const Options& options() const { return options_; }

  Action act(const Observation& observation) override { return act_within(observation, {}); }
  Action act_within(const Observation& observation, const Mask& mask) override;
  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  Vector probabilities(const Observation& context, const Offer& offer) override;
  void observe(const Observation& observation, const Action& action, const Step& step) override;
  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }
  /// It also loads what LaPsrl saved, and takes that agent's data.
  void persist(Archive& archive) override;

  Policy policy() override;
  const BanditModel& model() const override { return *bandit_; }
  PosteriorDraws posterior(Index draws) const override;

  void check_reward(double reward) const override { bandit_->check_reward(reward); }
  void check_rewards(const ArmRewards& batch) const override { bandit_->check_rewards(batch); }
  void catch_up() override;
  bool can_forget() const override { return bandit_->can_forget(); }
  void forget(const Observation& observation, const Action& action, const Step& step) override {
    bandit_->forget(observation, action, step);
  }
  bool can_revise() const override { return bandit_->can_revise(); }
  void revise(Index position, double reward) override;
  void add_arm() override { bandit_->add_arm(); }

 private:
  /// Fills `indices_` with the distribution of each arm's index, and finds the trials.
  void find_indices(const Observation& context, const Offer& offer);

  Options options_;
  Owned<Model> model_;
  BanditModel* bandit_;
  Rng rng_;
  detail::ArmBeliefs beliefs_{detail::ArmBeliefs::Common::left_out};
  std::vector<Belief> indices_;
  detail::UnvariedArms unvaried_;
  /// The positions of those in the last offer, and the chance of trying one of them.
  std::vector<Index> trials_;
  double trial_share_ = 0;
  Vector scratch_;
};

}  // namespace lapsrl
