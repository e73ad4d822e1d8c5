#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/shared_arms.hpp>

namespace lapsrl {
namespace {

/// Products of two stay far from overflow.
constexpr double largest_shared_feature = 1e30;

SharedArmsOptions resolve(const EnvSpec& spec, SharedArmsOptions options) {
  constexpr Index most_products = 4096;
  spec.require_bandit("shared_arms");
  const Index entries = spec.observation_space.dimension();
  if (spec.arm_features < 0 || spec.arm_features > entries ||
      (!spec.categories.empty() && std::ssize(spec.categories) != entries)) {
    throw InputError("the spec's arm_features or categories do not fit its observations");
  }
  const Index products = spec.arm_features * (entries - spec.arm_features);
  if (!options.interactions) options.interactions = products > 0 && products <= most_products;
  if (*options.interactions && products == 0)
    throw OptionError("interactions", "needs features of both contexts and arms");
  if (!options.own_std) options.own_std = spec.arm_features > 0 ? 0.5 : 2.5;
  if (!spec.binary_rewards) {
    if (!options.noise_std) options.noise_std = spec.noise_scale();
    return validated(options);
  }
  for (const auto& [key, value] : {std::pair("noise_std", options.noise_std),
                                   {"reward_scale", options.reward_scale},
                                   {"reward_mean", options.reward_mean}}) {
    if (value) throw OptionError(key, "has no effect on rewards of 0 or 1");
  }
  return options;
}

}  // namespace

SharedArms::SharedArms(const EnvSpec& spec, const Options& options)
    : BanditModel(spec),
      options_(resolve(spec, validated(options))),
      potential_(spec, {options_.shared_std, *options_.own_std, *options_.interactions}) {
  if (spec.binary_rewards) return;
  const bool is_given = options_.noise_std && options_.reward_scale && options_.reward_mean;
  is_given ? start_over(RewardScales(0)) : learn_scales();
}

void SharedArms::start_over(const RewardScales& scales) {
  center_ = options_.reward_mean.value_or(scales.center());
  scale_ = options_.reward_scale.value_or(scales.width() / 2);
  noise_ = options_.noise_std.value_or(scales.noise(0));
  potential_.start_over(scale_ / noise_);
  estimate_.reset();
}

void SharedArms::check_reward(double reward) const {
  const bool is_binary = spec().binary_rewards;
  if (is_binary ? reward == 0 || reward == 1 : std::abs(reward) <= RewardScales::largest_reward)
    return;
  throw InputError(fmt::format(
      "shared_arms needs rewards of {}, but got {}",
      is_binary ? "0 or 1" : fmt::format("at most {} in size", RewardScales::largest_reward),
      reward));
}

void SharedArms::add(const Observation& observation, const Action& action, const Step& step) {
  spec().check_codes(observation.vector());
  if ((observation.vector().array().abs() > largest_shared_feature).any())
    throw InputError(fmt::format("shared_arms takes no feature over {}", largest_shared_feature));
  const double predicted = is_learning() ? expected_reward(observation, action.index()) : 0;
  potential_.add(observation, action.index(), (step.reward - center_) / noise_);
  if (estimate_) estimate();
  note_reward(observation, action, step, predicted);
}

void SharedArms::remove_oldest(const Observation& /*observation*/, const Action& /*action*/,
                               const Step& /*step*/) {
  potential_.remove_oldest();
  if (estimate_) estimate();
}

bool SharedArms::lay_out(const Observation& context, Index arm, ArmScore& score) const {
  potential_.features().lay_out(context.vector().data(), arm, score);
  return true;
}

const World& SharedArms::world(const Vector& parameters) {
  values_.model = this;
  values_.parameters = parameters;
  return values_;
}

const Vector& SharedArms::Values::values(const Observation& context) const {
  model->spec().check_codes(context.vector());
  latest.resize(model->spec().action_space.count());
  for (Index arm = 0; arm < latest.size(); ++arm)
    latest[arm] = model->arm_value(parameters, context, arm);
  return latest;
}

const ScoreGaussian& SharedArms::estimate() const {
  if (!estimate_) estimate_.emplace();
  estimate_->follow(potential_, potential_, {});
  return *estimate_;
}

void SharedArms::point_estimate(Vector& parameters) const { estimate().mean(parameters); }

double SharedArms::expected_reward(const Observation& context, Index arm) const {
  lay_out(context, arm, scratch_);
  const ScoreGaussian& gaussian = estimate();
  const double score =
      gaussian.head_mean().dot(scratch_.row.head) + gaussian.tail_score(scratch_.row.tail).mean;
  return spec().binary_rewards ? sigmoid(score) : center_ + scale_ * score;
}

void SharedArms::persist_state(Archive& archive) {
  BanditModel::persist_state(archive);
  archive("potential", potential_);
  archive.cache("estimate", cache_key(options_, center_, scale_, noise_),
                [&](Archive& cache) { cache("gaussian", estimate_); });
}

}  // namespace lapsrl
