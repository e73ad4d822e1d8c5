#pragma once

#include <optional>

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/arms.hpp>
#include <lapsrl/models/iid_prior.hpp>

namespace lapsrl {

/// The posterior of a chance of success, sampled as its logit.
class BernoulliArm final : public IidPriorPotential {
 public:
  /// Throws OptionError unless the prior is on (0, 1).
  explicit BernoulliArm(const Distribution& prior);

  /// Throws InputError unless the reward is 0 or 1, as add() does.
  static void check_reward(double reward) { check_binary_reward("bernoulli_arms", reward); }
  void add(double reward);
  /// Requires a reward.
  void remove_oldest();
  void revise(Index row, double reward);
  /// What forgetting has left behind, once it has been given its data again.
  void persist(Archive& archive);
  double successes() const { return successes_; }
  double failures() const { return static_cast<double>(size()) - successes_; }

  Index size() const override { return outcomes_.size(); }
  std::uint64_t revision() const override { return outcomes_.changes(); }
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const override;
  PotentialTraits traits() const override;
  Regularity regularity() const override;

 private:
  detail::Rows outcomes_{1};
  double successes_ = 0;
};

struct BernoulliArmsOptions {
  std::optional<Distribution> prior{};

  void fields(auto& field) {
    field("prior", prior,
          "The prior of each arm's probability. Default: the one that the environment draws from, "
          "or Beta(1, 1).");
  }
};

/// Each arm has an unknown chance to pay 1. The posterior is exact under a Beta prior.
class BernoulliArms final : public ArmsModel<BernoulliArm> {
 public:
  using Options = BernoulliArmsOptions;

  /// Throws InputError unless the environment is a bandit that may pay only 0 or 1.
  explicit BernoulliArms(const EnvSpec& spec, const Options& options = {});
  Options options() const { return {block(0).prior_distribution()}; }
  static bool suits(const EnvSpec& spec) { return spec.is_plain_bandit() && spec.binary_rewards; }

  bool has_exact_posterior() const override { return beta_.has_value(); }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The posterior mean where the posterior is exact.
  void point_estimate(Vector& parameters) const override;
  std::optional<Belief> exact_belief(const Observation& /*context*/, Index i) const override {
    if (!beta_) return {};
    return Belief::beta(beta_->alpha + block(i).successes(), beta_->beta + block(i).failures());
  }

 private:
  std::optional<BetaOptions> beta_;
};

}  // namespace lapsrl
