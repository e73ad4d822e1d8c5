#include <fmt/format.h>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/neural_arms.hpp>

namespace lapsrl {
namespace {

NeuralArmsOptions resolve(const EnvSpec& spec, NeuralArmsOptions options) {
  spec.require_bandit("neural_arms");
  if (spec.is_plain_bandit()) {
    throw InputError("neural_arms needs contexts, and this bandit has none. Use gaussian_arms");
  }
  if (!options.noise_std) options.noise_std = spec.required_noise_std();
  if (!options.reward_mean_given && options.reward_mean == 0)
    options.reward_mean = spec.reward_mean;
  options.reward_mean_given = true;
  if (!options.reward_scale) {
    options.reward_scale =
        spec.binary_rewards ? 1 : std::min(10 * *options.noise_std, largest_option);
  }
  if (const double ratio = *options.noise_std / *options.reward_scale;
      ratio < 1e-4 || ratio > 1e4) {
    throw OptionError("reward_scale", "must be within a factor of 10,000 of noise_std");
  }
  return options;
}

void check_weights(Index weights) {
  if (weights <= limits::weights) return;
  throw OptionError("hidden", fmt::format("gives {} weights in all arms, over the limit of {}",
                                          weights, limits::weights));
}

double tamed(double feature) {
  constexpr double knee = 4;
  const double excess = std::abs(feature) - knee;
  return excess > 0 ? std::copysign(knee + std::log1p(excess), feature) : feature;
}

NeuralArm empty_arm(const EnvSpec& spec, const NeuralArmsOptions& options) {
  const Index inputs = spec.observation_space.dimension();
  const NetworkShape shape{inputs, options.hidden, 1, options.activation};
  check_weights(spec.action_space.count() * Network(shape).parameter_count());
  return NeuralArm({.shape = shape,
                    .prior_std = options.prior_std,
                    .noise_std = *options.noise_std / *options.reward_scale,
                    .normalize = false,
                    .output_scale = *options.reward_scale,
                    .online = true},
                   options.reward_mean);
}

}  // namespace

void NeuralArm::check_reward(double reward) const {
  if (!(std::abs(reward - center_) <= 1e3 * options().output_scale)) {
    throw InputError(fmt::format(
        "neural_arms cannot explain the reward {}, with reward_mean {} and reward_scale {}", reward,
        center_, options().output_scale));
  }
}

void NeuralArm::add(const Observation& context, double reward) {
  check_reward(reward);
  NetworkPotential::add(context.vector().unaryExpr(&tamed), Vector::Constant(1, reward - center_));
}

double NeuralArm::value(const Eigen::Ref<const Vector>& parameters,
                        const Observation& context) const {
  predictor_.set_parameters(parameters_ = parameters);
  predictor_.forward(input_ = context.vector().unaryExpr(&tamed).transpose(), output_);
  return center_ + options().output_scale * output_(0, 0);
}

NeuralArms::NeuralArms(const EnvSpec& spec, const Options& options)
    : ContextualArmsModel("neural_arms", spec, empty_arm(spec, resolve(spec, validated(options)))),
      options_(resolve(spec, options)) {}

RewardReach NeuralArms::reward_reach(const Observation& /*context*/) const {
  // The output's bias and weights give it about twice the deviation of one of them.
  RewardReach reach = RewardReach::of(Gaussian({.std = 2 * options_.prior_std}),
                                      options_.reward_mean, 1, *options_.reward_scale);
  reach.remedy = "Set reward_mean and reward_scale to cover the rewards.";
  return reach;
}

void NeuralArms::append_arm() {
  check_weights((blocks() + 1) * block(0).dimension());
  ContextualArmsModel::append_arm();
}

}  // namespace lapsrl
