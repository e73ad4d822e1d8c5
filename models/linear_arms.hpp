#pragma once

#include <optional>

#include <lapsrl/models/bandits/affine_features.hpp>
#include <lapsrl/models/bandits/regression_arms.hpp>
#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/potentials/scored.hpp>
#include <lapsrl/models/scales/reward_reach.hpp>

namespace lapsrl {

/// The regression of one arm's reward on the context.
class LinearArm final : public detail::Scored<LinearPotential> {
 public:
  LinearArm(const AffineFeatures& features, const Distribution& prior, double noise_std,
            double noise_mean, double reward_mean)
      : Scored(features.size(), prior, noise_std),
        features_(features),
        noise_mean_(noise_mean),
        reward_mean_(reward_mean) {}

  void add(const Observation& context, double reward) {
    LinearPotential::add(features_.of(context), reward - reward_mean_ - noise_mean_);
  }
  void revise(Index row, double reward) { set_target(row, reward - reward_mean_ - noise_mean_); }
  double reward_mean() const { return reward_mean_; }
  double value(const Eigen::Ref<const Vector>& weights, const Observation& context) const {
    return reward_mean_ + features_.dot(weights, context);
  }
  const Vector& features(const Observation& context) const { return features_.of(context); }
  /// Of value(). Empty unless the prior is Gaussian.
  std::optional<Belief> belief(const Observation& context) const;
  const AffineFeatures& layout() const { return features_; }
  void constrain(const Vector& x, std::span<double> weights) const override {
    Scored::constrain(x, weights);
    features_.remove_gain(Eigen::Map<Vector>(weights.data(), x.size()));
  }

 private:
  AffineFeatures features_;
  double noise_mean_;
  double reward_mean_;
};

struct LinearArmsOptions {
  bool intercept = true;
  std::optional<double> noise_std{};
  std::optional<Distribution> prior{};
  std::optional<double> reward_mean{};
  std::optional<bool> learn_prior{};

  void fields(auto& field) {
    field("intercept", intercept, "Whether to add a constant feature, as the last.");
    field("noise_std", noise_std, positive,
          "Standard deviation of Gaussian reward noise. Default: the environment's, or else "
          "learned.");
    field("prior", prior,
          "The prior of each weight, on the raw features. Default: the one that the environment "
          "draws from. Otherwise the features are standardised, and it is as wide as the rewards' "
          "range, or ten times a stated noise.");
    field("reward_mean", reward_mean,
          "A constant added to the linear prediction. Default: 0 if there is a prior or no "
          "intercept, and otherwise the middle of the rewards' range.");
    detail::learn_prior_field(field, learn_prior);
  }
};

/// Each arm's reward is linear in the context, plus Gaussian noise about the mean that the
/// environment states. The parameters are each arm's weights in turn. Under a Gaussian prior, Psrl
/// on it is linear Thompson sampling.
class LinearArms final : public detail::RegressionArms<LinearArm>, public StatesRewardReach {
 public:
  using Options = LinearArmsOptions;

  /// Throws InputError unless the environment is a bandit.
  explicit LinearArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec) {
    return spec.is_bandit() && spec.contextual && spec.categories.empty();
  }

  bool has_exact_posterior() const override { return block(0).has_exact_posterior(); }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The posterior mean where the posterior is exact.
  void point_estimate(Vector& parameters) const override;
  RewardReach reward_reach(const Observation& context) const override;
  std::optional<Belief> exact_belief(const Observation& context, Index i) const override {
    return block(i).belief(scaled(context));
  }
  ScoreUnits score_units() const override { return {block(0).reward_mean()}; }

 private:
  void append_arm() override;
  void start_over() override;

  Options options_;
};

}  // namespace lapsrl
