#include <fmt/format.h>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/neural_arms.hpp>

namespace lapsrl {
namespace {

/// Of the noise and the scale. Beyond it, the sampler would not mix.
constexpr double widest_ratio = 1e4;

NeuralArmsOptions resolve(const EnvSpec& spec, NeuralArmsOptions options) {
  spec.require_bandit("neural_arms");
  if (spec.is_plain_bandit()) {
    throw InputError("neural_arms needs contexts, and this bandit has none. Use gaussian_arms");
  }
  spec.require_numbers("neural_arms");
  const bool has_mean = options.reward_mean_given || options.reward_mean != 0;
  if (!options.learn_noise) options.learn_noise = !options.noise_std;
  if (!options.learn_scale)
    options.learn_scale = !options.reward_scale && !has_mean && !spec.binary_rewards;
  if (!options.noise_std) options.noise_std = spec.noise_scale();
  // Rewards of 0 or 1 have at most this noise.
  if (!options.noise_std && !*options.learn_noise && spec.binary_rewards) options.noise_std = 0.5;
  if (!options.noise_std && !*options.learn_noise)
    throw OptionError("noise_std", "is required, as it is not to be learned and none is stated");
  if (!has_mean) options.reward_mean = spec.reward_mean;
  options.reward_mean_given = true;
  if (!options.reward_scale && spec.binary_rewards) options.reward_scale = 1;
  if (!options.reward_scale && options.noise_std)
    options.reward_scale = std::min(10 * *options.noise_std, largest_option);
  if (!options.reward_scale && !*options.learn_scale)
    throw OptionError("reward_scale",
                      "is required, as it is not to be learned and no noise is stated");
  const double ratio = options.noise_std ? *options.noise_std / *options.reward_scale : 1;
  if (ratio < 1 / widest_ratio || ratio > widest_ratio) {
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

NeuralArm empty_arm(const EnvSpec& spec, const NeuralArmsOptions& options,
                    const RewardScales& scales = RewardScales(), Index arm = 0) {
  const Index inputs = spec.observation_space.dimension();
  const NetworkShape shape{inputs, options.hidden, 1, options.activation};
  check_weights(spec.action_space.count() * Network(shape).parameter_count());
  const double scale =
      std::max(options.reward_scale.value_or(0), *options.learn_scale ? scales.width() : 0);
  const double noise =
      std::max(options.noise_std.value_or(0), *options.learn_noise ? scales.noise(arm) : 0);
  return NeuralArm({.shape = shape,
                    .prior_std = options.prior_std,
                    .noise_std = std::clamp(noise / scale, 1 / widest_ratio, widest_ratio),
                    .normalize = false,
                    .output_scale = scale,
                    .online = true},
                   *options.learn_scale ? scales.center() : options.reward_mean,
                   *options.learn_scale);
}

}  // namespace

void NeuralArm::check_reward(double reward) const {
  if (!takes_any_ && !(std::abs(reward - center_) <= 1e3 * options().output_scale)) {
    throw InputError(fmt::format(
        "neural_arms cannot explain the reward {}, with reward_mean {} and reward_scale {}", reward,
        center_, options().output_scale));
  }
}

void NeuralArm::add(const Observation& context, double reward) {
  check_reward(reward);
  NetworkRegression::add(context.vector().unaryExpr(&tamed), Vector::Constant(1, reward - center_));
}

double NeuralArm::value(const Eigen::Ref<const Vector>& parameters,
                        const Observation& context) const {
  const auto inputs = context.vector().unaryExpr(&tamed);
  return center_ + options().output_scale * evaluate(parameters, inputs.transpose())(0, 0);
}

NeuralArms::NeuralArms(const EnvSpec& spec, const Options& options)
    : ContextualArmsModel("neural_arms", spec, empty_arm(spec, resolve(spec, validated(options)))),
      options_(resolve(spec, options)) {
  learn_scales({.rewards = *options_.learn_scale,
                .noise = *options_.learn_noise,
                .features = FeatureUnits::standardized});
}

void NeuralArms::start_over() {
  replace_arms([&](Index i) { return empty_arm(spec(), options_, scales().rewards(), i); });
}

RewardReach NeuralArms::reward_reach(const Observation& /*context*/) const {
  if (*options_.learn_scale) return {};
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
