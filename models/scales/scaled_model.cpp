#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>

namespace lapsrl {

void ScaledModel::learn_scales(UnknownScales unknown) {
  scales_ = Scales(spec(), unknown);
  scales_.check(spec().reward_mean);
  start_over();
}

void ScaledModel::take(const Observation& observation, const Action& action, const Step& step) {
  if (!scales_.unknown().any()) return add(observation, action, step);
  spec().check_codes(observation.vector());
  scales_.check(observation);
  const bool is_due = measure(observation, action.index(), step.reward);
  is_due ? renew(observation, action, step) : add_scaled(observation, action, step);
}

bool ScaledModel::measure(const Observation& context, Index arm, double reward) {
  const bool learns_noise = scales_.unknown().noise;
  const double error = learns_noise ? reward - predict(context, arm) : 0;
  const bool is_due = scales_.add(context, reward);
  if (learns_noise) scales_.add_error(noise_group(arm), error, transitions().size());
  return is_due;
}

void ScaledModel::add_scaled(const Observation& observation, const Action& action,
                             const Step& step) {
  const double reward = scales_.rewards().winsorized(step.reward);
  if (reward == step.reward) return add(scaled(observation), action, step);
  Step winsorized = step;
  winsorized.reward = reward;
  add(scaled(observation), action, winsorized);
}

void ScaledModel::renew(const Observation& observation, const Action& action, const Step& step) {
  const Index held = transitions().size();
  if (held + 1 < scales_.added()) {
    scales_.keep_only([&](const auto& keep) {
      transitions().for_each([&](const Observation& context, const Action& /*action*/,
                                 const Step& kept) { keep(context, kept.reward); });
      keep(observation, step.reward);
    });
  }
  if (scales_.renew(held)) rebuild();
  add_scaled(observation, action, step);
  if (refit_prior()) {
    rebuild();
    add_scaled(observation, action, step);
  }
  estimated_arms_ = 0;
}

void ScaledModel::rebuild() {
  start_over();
  ++generation_;
  transitions().for_each([&](const Observation& observation, const Action& action,
                             const Step& step) { add_scaled(observation, action, step); });
}

bool ScaledModel::revise_scales(Index i, double reward) {
  store_reward(i, reward);
  if (!scales_.unknown().rewards) return true;
  // The scales take it for one more reward, as they cannot take the first one back.
  if (!measure(transitions()[i].observation, transitions()[i].action_index, reward)) return true;
  estimated_arms_ = 0;
  if (!scales_.renew(transitions().size())) return true;
  rebuild();
  return false;
}

const Vector& ScaledModel::last_estimate() {
  const Index arms = spec().action_space.count();
  if (estimated_arms_ == arms) return estimate_;
  // Weights that an estimate lacks are new, and their prior is centred on 0 or near it.
  estimate_.conservativeResizeLike(Vector::Zero(dimension()));
  if (estimated_arms_ == 0) point_estimate(estimate_);
  estimated_arms_ = arms;
  return estimate_;
}

void ScaledModel::persist_state(Archive& archive) {
  if (!scales_.unknown().any() || transitions().size() == 0) return;
  // The transitions alone give the same scales, unless some were forgotten or arms were added.
  const std::string key = cache_key(dimension(), scales_.key());
  const bool kept = archive.cache("scales", key, [&](Archive& cache) {
    cache("learned", scales_);
    cache("estimate", estimate_);
    cache("arms", estimated_arms_, 0, spec().action_space.count());
    const bool is_whole = estimated_arms_ > 0 && estimated_arms_ == spec().action_space.count();
    cache.require(!is_whole || estimate_.size() == dimension(),
                  "the estimate has the wrong length");
    persist_prior(cache);
  });
  if (archive.loading() && kept) rebuild();
}

}  // namespace lapsrl
