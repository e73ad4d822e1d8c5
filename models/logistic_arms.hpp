#pragma once

#include <optional>

#include <lapsrl/models/bandits/affine_features.hpp>
#include <lapsrl/models/bandits/regression_arms.hpp>
#include <lapsrl/models/potentials/logistic_potential.hpp>
#include <lapsrl/models/potentials/scored.hpp>

namespace lapsrl {

/// The logistic regression of one arm's reward on the context.
class LogisticArm final : public detail::Scored<LogisticPotential> {
 public:
  LogisticArm(const AffineFeatures& features, const Distribution& prior)
      : Scored(features.size(), prior), features_(features) {}

  /// Throws InputError unless the reward is 0 or 1, as add() does.
  static void check_reward(double reward) { check_binary_reward("logistic_arms", reward); }
  void add(const Observation& context, double reward);
  /// Requires the reward that the row has not.
  void revise(Index row, double /*reward*/) { flip(row); }
  /// The log odds, which unlike the chance do not round to a tie.
  double value(const Eigen::Ref<const Vector>& weights, const Observation& context) const {
    return features_.dot(weights, context);
  }
  const Vector& features(const Observation& context) const { return features_.of(context); }
  void constrain(const Vector& x, std::span<double> weights) const override {
    Scored::constrain(x, weights);
    features_.remove_gain(Eigen::Map<Vector>(weights.data(), x.size()));
  }

 private:
  AffineFeatures features_;
};

struct LogisticArmsOptions {
  bool intercept = true;
  std::optional<Distribution> prior{};
  std::optional<bool> learn_prior{};

  void fields(auto& field) {
    field("intercept", intercept, "Whether to add a constant feature, as the last.");
    field("prior", prior,
          "The prior of each weight, on the raw features. Default: the one that the environment "
          "draws from, or else N(0, 2.5^2) on standardised features.");
    detail::learn_prior_field(field, learn_prior);
  }
};

/// Each arm pays 1 or 0, with log odds that are linear in the context. The parameters are each
/// arm's weights in turn. The posterior has no closed form.
class LogisticArms final : public detail::RegressionArms<LogisticArm> {
 public:
  using Options = LogisticArmsOptions;

  /// Throws InputError unless the environment is a bandit whose rewards are binary.
  explicit LogisticArms(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec) {
    return spec.is_bandit() && spec.contextual && spec.binary_rewards && spec.categories.empty();
  }

  bool has_log_odds() const override { return true; }

 private:
  void start_over() override;

  Options options_;
};

}  // namespace lapsrl
