#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/agent.hpp>
#include <lapsrl/agents/bandits/replaced_outliers.hpp>
#include <lapsrl/agents/bandits/ridge_fit.hpp>
#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/options.hpp>
#include <lapsrl/models/scales/scales.hpp>

namespace lapsrl {

struct UcbOptions {
  std::optional<double> exploration{};
  std::optional<double> noise_std{};
  std::optional<double> ridge{};
  std::uint64_t seed = 0;  ///< In an experiment, the runner derives it.

  void fields(auto& field) {
    field("exploration", exploration, non_negative,
          "c in the bound mean + sqrt(c log(t)) standard errors. With a noise_std of 0.5, 8 is "
          "UCB1. Default: 4, or 1 with contexts.");
    field("noise_std", noise_std, positive,
          "Scale of the reward noise. Default: the environment's, or else learned. For rewards of "
          "0 or 1 it depends on each arm's success rate.");
    field("ridge", ridge, positive,
          "With contexts: the penalty on each squared weight. Default: the noise variance divided "
          "by the variance of the environment's prior, but at most 1. Without such a prior, the "
          "divisor is the squared range of the rewards, and features are standardised.");
  }
};

/// Pulls each arm once, and then the arm with the highest upper confidence bound. With contexts it
/// is disjoint LinUCB: each arm's mean and standard error come from its own ridge regression.
class Ucb final : public Agent, public HasPolicy, public LearnsLive {
 public:
  using Options = UcbOptions;

  /// Throws InputError unless the environment is a bandit.
  explicit Ucb(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }

  Action act(const Observation& observation) override;
  Action act_within(const Observation& observation, const Mask& mask) override;
  void observe(const Observation& observation, const Action& action, const Step& step) override;
  /// It takes the arm of the highest mean, among those that were pulled.
  Policy policy() override;

  ArmChoice choose_among(const Observation& context, const Offer& offer,
                         std::optional<Index> draws) override;
  void add_arm() override;
  bool can_forget() const override { return true; }
  void forget(const Observation& observation, const Action& action, const Step& step) override;

  void reseed(std::uint64_t seed) override { rng_ = rng_.branch(seed); }
  void persist(Archive& archive) override;

  /// Each arm's bound, which is infinite before its first pull. Lasts until the next call.
  const Vector& bounds(const Observation& observation);

  struct Estimate {
    Index pulls = 0;
    double mean = 0;
    double noise_std = 0;  ///< As stated or learned. For rewards of 0 or 1, the most there can be.
  };
  /// What is known of an arm. Requires a bandit without contexts.
  Estimate estimate(Index arm);
  /// Of all arms, less those that are forgotten.
  Index pulls() const { return pulls_; }
  const EnvSpec& spec() const { return spec_; }

 private:
  void check(const Observation& observation, const Action& action, const Step& step) const;
  /// How many standard errors a bound lies above its mean.
  double width() const;
  double bound(const Observation& context, Index arm, double width);
  /// Requires a prediction of the arm since its last change.
  double noise(Index arm, double width) const;
  Vector ridge() const;
  void set_ridge(Vector ridge);
  /// Returns whether the scales have changed.
  bool update_scales(const ArmReward& pull);
  /// Brings what was learned of outliers up to date with the scales.
  void review_outliers();
  /// Adds a pull to its arm without outliers, and returns it in that form.
  ArmReward learn(const ArmReward& pull);
  /// Makes room for `count` arms in all.
  void grow(Index count);

  EnvSpec spec_;
  Options options_;
  Rng rng_;
  std::vector<detail::RidgeFit> arms_;
  Scales scales_;
  Vector ridge_;
  detail::ReplacedOutliers outliers_;
  Index pulls_ = 0;
  Vector bounds_;
};

}  // namespace lapsrl
