#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>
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
  if (spec.binary_rewards && !has_mean && !options.noise_std && !options.reward_scale &&
      !options.learn_noise && !options.learn_scale) {
    return options;
  }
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

/// Whether resolve() has left the noise and the scale open.
bool has_odds(const NeuralArmsOptions& options) { return !options.learn_noise.has_value(); }

NetworkShape shape_for(const EnvSpec& spec, const NeuralArmsOptions& options, Index arms) {
  if (static_cast<double>(arms) > limits::units.high) {
    throw InputError(
        fmt::format("neural_arms cannot hold over {} arms. Use shared_arms", limits::units.high));
  }
  return {spec.observation_space.dimension(), options.hidden, arms, options.activation};
}

}  // namespace

NeuralArms::NeuralArms(const EnvSpec& spec, const Options& options)
    : ScaledModel(spec),
      options_(resolve(spec, validated(options))),
      shape_(shape_for(spec, options_, spec.action_space.count())),
      potential_(shape_, options_.prior_std, units()),
      values_(shape_) {
  learn_scales({.rewards = options_.learn_scale == true, .features = FeatureUnits::standardized});
}

ArmUnits NeuralArms::units() const {
  if (has_odds(options_)) return {.noise = ArmNoise::bernoulli, .scale = 2};
  const RewardScales& learned = scales().rewards();
  const bool learns_scale = *options_.learn_scale;
  const double center = learns_scale ? learned.center() : options_.reward_mean;
  const double scale =
      std::max(options_.reward_scale.value_or(0), learns_scale ? learned.width() / 2 : 0);
  if (!*options_.learn_noise) return {ArmNoise::stated, center, scale, least_noise(scale)};
  return {ArmNoise::learned, center, scale, std::max(least_noise(scale), 0.5)};
}

double NeuralArms::least_noise(double scale) const {
  return std::clamp(options_.noise_std.value_or(0) / scale, 1 / widest_ratio, widest_ratio);
}

void NeuralArms::start_over() { potential_ = ArmsPotential(shape_, options_.prior_std, units()); }

void NeuralArms::append_arm() {
  values_ = Values(shape_for(spec(), options_, shape_.outputs + 1));
  ++shape_.outputs;
  rebuild();
}

bool NeuralArms::has_log_odds() const { return has_odds(options_); }

void NeuralArms::check_reward(double reward) const {
  if (has_odds(options_)) return check_binary_reward(name(), reward);
  ScaledModel::check_reward(reward);
  const ArmUnits& stated = potential_.units();
  if (*options_.learn_scale || std::abs(reward - stated.center) <= 1e3 * stated.scale) return;
  throw InputError(fmt::format(
      "neural_arms cannot explain the reward {}, with reward_mean {} and reward_scale {}", reward,
      stated.center, stated.scale));
}

void NeuralArms::add(const Observation& context, const Action& arm, const Step& step) {
  potential_.add(context, arm.index(), step.reward);
}

void NeuralArms::remove_oldest(const Observation& /*context*/, const Action& /*arm*/,
                               const Step& /*step*/) {
  potential_.remove_oldest();
}

const World& NeuralArms::world(const Vector& parameters) {
  values_.model = this;
  values_.network.set_parameters(parameters);
  if (options_.learn_noise == true)
    potential_.learn_noise(values_.network, values_.pass, least_noise(potential_.units().scale));
  return values_;
}

std::unique_ptr<World> NeuralArms::estimated_world() {
  auto values = std::make_unique<Values>(shape_);
  values->model = this;
  values->network.set_parameters(detail::RunningMode(mode_).of(potential_));
  return values;
}

const Vector& NeuralArms::Values::values(const Observation& context) const {
  model->potential_.evaluate(network, model->scaled(context), pass, last);
  return last;
}

RewardReach NeuralArms::reward_reach(const Observation& /*context*/) const {
  if (has_odds(options_) || *options_.learn_scale) return {};
  // The output's bias and weights give it about twice the deviation of one of them.
  RewardReach reach = RewardReach::of(Gaussian({.std = 2 * options_.prior_std}),
                                      options_.reward_mean, 1, *options_.reward_scale);
  reach.remedy = "Set reward_mean and reward_scale to cover the rewards.";
  return reach;
}

void NeuralArms::persist_state(Archive& archive) {
  ScaledModel::persist_state(archive);
  potential_.persist(archive, cache_key(shape_.outputs, options_.noise_std, options_.learn_noise,
                                        options_.reward_scale, options_.learn_scale));
  archive.cache("mode", "", [&](Archive& cache) { cache("search", mode_); });
}

}  // namespace lapsrl
