#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/potentials/regression_size.hpp>

namespace lapsrl {
namespace {

LinearArmsOptions resolve(const EnvSpec& spec, LinearArmsOptions options) {
  spec.require_bandit("linear_arms");
  spec.require_numbers("linear_arms");
  if (!options.noise_std) options.noise_std = spec.noise_scale();
  // Where rewards are binary, the environment's prior is of chances or of log odds.
  if (!options.prior && !spec.binary_rewards) options.prior = spec.prior;
  if (!options.reward_mean && (options.prior || !options.intercept)) options.reward_mean = 0;
  return options;
}

void check_linear_size(const EnvSpec& spec, Index arms, Index weights) {
  detail::check_regression_size("linear_arms", "arms", arms, weights,
                                spec.binary_rewards
                                    ? "Use fewer features, or the agent lapsrl with logistic_arms"
                                    : "Use fewer features, or the agent lapsrl with neural_arms");
}

/// `rewards` stand in for the options that are empty.
LinearArm empty_arm(const EnvSpec& spec, const LinearArmsOptions& options,
                    const RewardScales& rewards = RewardScales(), Index arm = 0, double gain = 1) {
  const AffineFeatures features(spec, options.intercept, gain);
  check_linear_size(spec, spec.action_space.count(), features.size());
  const double center = options.reward_mean.value_or(rewards.center());
  const double width =
      std::abs(rewards.center() - center) +
      (options.noise_std ? std::max(rewards.extent().width(), 10 * *options.noise_std)
                         : rewards.width());
  return {features, options.prior.value_or(Gaussian({.std = std::min(width, largest_option)})),
          options.noise_std.value_or(rewards.noise(arm)), spec.noise ? (*spec.noise)->mean() : 0,
          center};
}

}  // namespace

std::optional<Belief> LinearArm::belief(const Observation& context) const {
  if (prior_precision() == 0) return {};
  const auto [mean, variance] = exact_prediction(features_.of(context));
  return Belief::normal(reward_mean_ + mean, variance);
}

LinearArms::LinearArms(const EnvSpec& spec, const Options& options)
    : RegressionArms("linear_arms", spec, empty_arm(spec, resolve(spec, validated(options)))),
      options_(resolve(spec, options)) {
  learn_scales({.rewards = !options_.prior,
                .noise = !options_.noise_std,
                .features = regression_units(options_.prior, options_.intercept)});
  settle_prior(options_);
}

void LinearArms::start_over() {
  replace_arms(
      [&](Index i) { return empty_arm(spec(), options_, scales().rewards(), i, slope_gain()); });
}

RewardReach LinearArms::reward_reach(const Observation& context) const {
  if (!options_.prior) return {};
  const Vector& features = block(0).features(context);
  RewardReach reach =
      RewardReach::of(**options_.prior, *options_.reward_mean, features.sum(), features.norm());
  reach.remedy =
      "Set reward_mean to a typical reward, and centre the prior on 0, as wide as the weights are "
      "large.";
  return reach;
}

void LinearArms::append_arm() {
  check_linear_size(spec(), blocks() + 1, block(0).dimension());
  ContextualArmsModel::append_arm();
}

void LinearArms::draw_exact(Rng& rng, Vector& parameters) const {
  const Index stride = block(0).dimension();
  for (Index i = 0; i < blocks(); ++i) {
    block(i).draw_exact(rng, parameters.segment(i * stride, stride));
    block(i).layout().remove_gain(parameters.segment(i * stride, stride));
  }
}

void LinearArms::point_estimate(Vector& parameters) const {
  if (!has_exact_posterior()) return ContextualArmsModel::point_estimate(parameters);
  const Index stride = block(0).dimension();
  for (Index i = 0; i < blocks(); ++i) {
    block(i).exact_mean(parameters.segment(i * stride, stride));
    block(i).layout().remove_gain(parameters.segment(i * stride, stride));
  }
}

}  // namespace lapsrl
