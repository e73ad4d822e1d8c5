#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/logistic_arms.hpp>

namespace lapsrl {
namespace {

LogisticArmsOptions resolve(const EnvSpec& spec, LogisticArmsOptions options) {
  spec.require_bandit("logistic_arms");
  if (!spec.binary_rewards) {
    throw InputError(
        "logistic_arms needs rewards of 0 or 1, but this bandit does not have binary_rewards. "
        "linear_arms and neural_arms take any reward");
  }
  // Without contexts, the environment's prior is of chances.
  if (!options.prior && spec.contextual) options.prior = spec.prior;
  return options;
}

LogisticArm empty_arm(const EnvSpec& spec, const LogisticArmsOptions& options, double gain = 1) {
  return {AffineFeatures(spec, options.intercept, gain),
          options.prior.value_or(Gaussian({.std = 2.5}))};
}

}  // namespace

void LogisticArm::add(const Observation& context, double reward) {
  check_reward(reward);
  LogisticPotential::add(features_.of(context), reward == 1);
}

LogisticArms::LogisticArms(const EnvSpec& spec, const Options& options)
    : RegressionArms("logistic_arms", spec, empty_arm(spec, resolve(spec, options))),
      options_(resolve(spec, options)) {
  learn_scales({.features = regression_units(options_.prior, options_.intercept)});
  settle_prior(options_);
}

void LogisticArms::start_over() {
  replace_arms([&](Index /*arm*/) { return empty_arm(spec(), options_, slope_gain()); });
}

}  // namespace lapsrl
