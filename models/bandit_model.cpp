#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/models/bandit_model.hpp>

namespace lapsrl {

double BanditModel::arm_value(const Vector& parameters, const Observation& context, Index arm) {
  return dynamic_cast<const ArmValues&>(world(parameters)).values(context)[arm];
}

void BanditModel::check_reward(double reward) const {
  if (!scales_ || std::abs(reward) <= RewardScales::largest_reward) return;
  throw InputError(
      fmt::format("{} cannot learn the scale of the reward {}, which is over {} in size", name(),
                  reward, RewardScales::largest_reward));
}

void BanditModel::learn_scales() {
  BanditModel::check_reward((scales_ = RewardScales(spec().reward_mean))->center());
  start_over(*scales_);
}

double BanditModel::predict(const Observation& context, Index arm) {
  if (arm >= estimated_arms_) {
    // Weights that the estimate lacks are new, and their prior is centred on 0 or near it.
    estimate_.conservativeResizeLike(Vector::Zero(dimension()));
    estimated_arms_ = spec().action_space.count();
  }
  return arm_value(estimate_, context, arm);
}

void BanditModel::update_scales(const Observation& observation, const Action& action,
                                const Step& step, std::optional<double> predicted) {
  const Index arm = action.index();
  const Index held = transitions().size();
  const double error = step.reward - (predicted ? *predicted : predict(observation, arm));
  scales_->add(block_of(arm), step.reward, error, held);
  if (!scales_->is_due()) return;
  if (scales_->has_forgotten()) {
    double low = step.reward;
    double high = step.reward;
    transitions().for_each(
        [&](const Observation& /*context*/, const Action& /*arm*/, const Step& kept) {
          low = std::min(low, kept.reward);
          high = std::max(high, kept.reward);
        });
    scales_->set_range(low, high);
  }
  if (scales_->renew(held)) rebuild([&] { add(observation, action, step); });
  if (predicted) return;
  estimate_.resize(dimension());
  estimated_arms_ = spec().action_space.count();
  point_estimate(estimate_);
}

void BanditModel::rebuild(const std::function<void()>& newest) {
  start_over(*scales_);
  ++generation_;
  is_rebuilding_ = true;
  transitions().for_each([&](const Observation& observation, const Action& action,
                             const Step& step) { add(observation, action, step); });
  if (newest) newest();
  is_rebuilding_ = false;
}

void BanditModel::persist_state(Archive& archive) {
  if (!scales_ || transitions().size() == 0) return;
  // The transitions alone give the same scales, unless some were forgotten or arms were added.
  const bool kept = archive.cache("scales", cache_key(dimension()), [&](Archive& cache) {
    cache("learned", *scales_);
    cache("estimate", estimate_);
    cache("arms", estimated_arms_, 0, spec().action_space.count());
    cache.require(estimate_.size() <= dimension(), "the estimate is too long");
  });
  if (!archive.loading() || !kept) return;
  if (estimated_arms_ > 0) estimate_.conservativeResizeLike(Vector::Zero(dimension()));
  rebuild(nullptr);
}

}  // namespace lapsrl
