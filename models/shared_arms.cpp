#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/models/bandits/learned_spreads.hpp>
#include <lapsrl/models/bandits/spread_evidence.hpp>
#include <lapsrl/models/shared_arms.hpp>

namespace lapsrl {
namespace {

/// Separate arms keep the correlations of their weights, which pays on several small texts. But
/// their cost grows with the square of all categories, and they explore each one of a wide text.
bool has_many_categories(const EnvSpec& spec) {
  constexpr Index most_in_all = 128;
  Index count = 0;
  for (const ContextColumn& column : spec.columns) {
    if (column.one_hot > limits::one_hot) return true;
    count += column.one_hot;
  }
  return count > most_in_all;
}

SharedArmsOptions resolve(const EnvSpec& spec, SharedArmsOptions options) {
  spec.require_bandit("shared_arms");
  const bool has_products =
      spec.arm_features > 0 && spec.arm_features < spec.observation_space.dimension();
  if (!options.interactions) options.interactions = has_products;
  if (*options.interactions && !has_products)
    throw OptionError("interactions", "needs features of both contexts and arms");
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
      potential_(spec, *options_.interactions),
      spreads_(detail::first_spreads(potential_, options_)),
      next_refit_(detail::first_spread_refit) {
  const bool is_linear = !spec.binary_rewards;
  learn_scales({.rewards = is_linear && !(options_.reward_scale && options_.reward_mean),
                .noise = is_linear && !options_.noise_std,
                .features = FeatureUnits::standardized});
}

bool SharedArms::suits(const EnvSpec& spec) {
  return spec.is_bandit() &&
         (spec.arm_features > 0 || !spec.categories.empty() || has_many_categories(spec) ||
          std::ranges::any_of(spec.columns, &ContextColumn::is_common));
}

bool SharedArms::succeeds(std::string_view model) const {
  return (model == "logistic_arms" || model == "linear_arms") && spec().arm_features == 0 &&
         has_many_categories(spec());
}

void SharedArms::start_over() {
  if (!spec().binary_rewards) {
    const RewardScales& rewards = scales().rewards();
    noise_ = options_.noise_std.value_or(rewards.noise(0));
    center_ = options_.reward_mean.value_or(rewards.center());
    scale_ = options_.reward_scale.value_or(
        options_.noise_std ? std::max(rewards.extent().width() / 2, noise_) : rewards.width() / 2);
  }
  potential_.start_over(scale_ / noise_, spreads_);
}

// It takes a pass of expectation propagation, so it waits until the data has doubled.
bool SharedArms::refit_prior() {
  if ((options_.shared_std && options_.own_std) || scales().added() < next_refit_) return false;
  detail::Spreads learned = detail::learn_spreads(potential_, *gaussians().of(*this, 0), options_);
  release_gaussians();
  next_refit_ = scales().added() + potential_.size();
  if (!detail::spreads_differ(potential_.features(), learned)) return false;
  spreads_ = std::move(learned);
  potential_.set_spreads(spreads_);
  begin_generation();
  gaussians().rescale(*this);
  return false;
}

void SharedArms::persist_prior(Archive& archive) {
  const detail::SharedFeatures& features = potential_.features();
  archive("next refit", next_refit_);
  // Other options have other spreads, which are then learned again.
  archive.cache("spreads", cache_key(options_), [&](Archive& cache) {
    cache("by group", spreads_.by_group, features.groups());
    cache("by arm", spreads_.by_arm);
    const auto is_spread = [](const auto& values) {
      return (values.array() >= 1e-6 && values.array() <= 1e4).all();
    };
    cache.require(is_spread(spreads_.by_group) && is_spread(spreads_.by_arm) &&
                      (spreads_.by_arm.cols() == 0 ||
                       spreads_.by_arm.rows() == features.groups() - features.first_own_group()),
                  "the spreads are impossible");
  });
}

void SharedArms::check_reward(double reward) const {
  if (spec().binary_rewards) return check_binary_reward(name(), reward);
  if (std::abs(reward) <= Scales::largest) return;
  throw InputError(fmt::format("shared_arms needs rewards of at most {} in size, but got {}",
                               Scales::largest, reward));
}

void SharedArms::add(const Observation& observation, const Action& action, const Step& step) {
  potential_.add(observation, action.index(), (step.reward - center_) / noise_);
}

void SharedArms::remove_oldest(const Observation& /*observation*/, const Action& /*action*/,
                               const Step& /*step*/) {
  update_gaussian(0);
  potential_.remove_oldest();
  update_gaussian(0);
}

bool SharedArms::lay_out(const Observation& context, Index arm, ArmScore& score) const {
  potential_.features().lay_out(scaled(context).vector().data(), arm, score);
  return true;
}

const World& SharedArms::world(const Vector& parameters) {
  values_.model = this;
  values_.parameters = parameters;
  return values_;
}

const Vector& SharedArms::Values::values(const Observation& context) const {
  model->spec().check_codes(context.vector());
  latest.setZero(model->spec().action_space.count());
  for (Index arm = 0; parameters.size() > 0 && arm < latest.size(); ++arm)
    latest[arm] = model->arm_value(parameters, context, arm);
  return latest;
}

void SharedArms::point_estimate(Vector& parameters) const { kept_gaussian(0).mean(parameters); }

double SharedArms::expected_reward(const Observation& context, Index arm) const {
  lay_out(context, arm, scratch_);
  const double score = kept_gaussian(0).mean_score(scratch_.row);
  return spec().binary_rewards ? sigmoid(score) : score_units().value(score);
}

void SharedArms::persist_state(Archive& archive) {
  BanditModel::persist_state(archive);
  archive("potential", potential_);
  persist_gaussians(archive);
}

}  // namespace lapsrl
