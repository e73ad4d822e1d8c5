#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/detail/regression_size.hpp>
#include <lapsrl/models/linear_arms.hpp>

namespace lapsrl {
namespace {

LinearArmsOptions resolve(const EnvSpec& spec, LinearArmsOptions options) {
  spec.require_bandit("linear_arms");
  if (!options.noise_std) options.noise_std = spec.required_noise_std();
  // Without contexts, the one weight is the mean, and the spec's prior is centred itself.
  const bool centred = spec.contextual && options.intercept && !options.prior;
  if (!options.reward_mean) options.reward_mean = centred ? spec.reward_mean : 0;
  if (!options.prior) {
    // Where rewards are binary, the environment's prior is of chances or of log odds.
    options.prior = spec.binary_rewards
                        ? Distribution()
                        : spec.prior.value_or(
                              Gaussian({.std = std::min(10 * *options.noise_std, largest_option)}));
  }
  return options;
}

void check_linear_size(const EnvSpec& spec, Index arms, Index weights) {
  detail::check_regression_size("linear_arms", "arms", arms, weights,
                                spec.binary_rewards
                                    ? "Use fewer features, or the agent lapsrl with logistic_arms"
                                    : "Use fewer features, or the agent lapsrl with neural_arms");
}

LinearArm empty_arm(const EnvSpec& spec, const LinearArmsOptions& options) {
  const AffineFeatures features(spec, options.intercept);
  check_linear_size(spec, spec.action_space.count(), features.size());
  return {features, *options.prior, *options.noise_std, spec.noise ? (*spec.noise)->mean() : 0,
          *options.reward_mean};
}

}  // namespace

LinearArms::LinearArms(const EnvSpec& spec, const Options& options)
    : ContextualArmsModel("linear_arms", spec, empty_arm(spec, resolve(spec, validated(options)))),
      options_(resolve(spec, options)) {}

RewardReach LinearArms::reward_reach(const Observation& context) const {
  AffineFeatures affine(spec(), options_.intercept);
  const Vector& features = affine.of(context);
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
  }
}

void LinearArms::point_estimate(Vector& parameters) const {
  if (!has_exact_posterior()) return ContextualArmsModel::point_estimate(parameters);
  const Index stride = block(0).dimension();
  for (Index i = 0; i < blocks(); ++i) block(i).exact_mean(parameters.segment(i * stride, stride));
}

}  // namespace lapsrl
