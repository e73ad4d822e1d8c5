#include <algorithm>
#include <cmath>

#include <lapsrl/agents/bandits/unvaried_arms.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl::detail {

UnvariedArms::UnvariedArms(const ScaledModel& model)
    : applies_(!model.spec().binary_rewards && model.scales().unknown().noise) {}

void UnvariedArms::add(Index arm, double reward) {
  if (!applies_) return;
  if (arm >= std::ssize(lows_)) {
    lows_.resize(arm + 1, largest_option);
    highs_.resize(arm + 1, -largest_option);
  }
  lows_[arm] = std::min(lows_[arm], reward);
  highs_[arm] = std::max(highs_[arm], reward);
}

double UnvariedArms::share(const Offer& offer, Index rewards, std::vector<Index>& positions) const {
  constexpr double largest_share = 0.5;
  positions.clear();
  for (Index k = 0; k < offer.size() && offer.arms[k] < std::ssize(lows_); ++k) {
    if (lows_[offer.arms[k]] == highs_[offer.arms[k]]) positions.push_back(k);
  }
  if (positions.empty()) return 0;
  const double each = 1 / std::sqrt(static_cast<double>(rewards * offer.size()));
  return std::min(each * static_cast<double>(positions.size()), largest_share);
}

void UnvariedArms::persist(Archive& archive, const Model& model) {
  if (!applies_) return;
  if (archive.has("lowest rewards")) {
    archive("lowest rewards", lows_);
    archive("highest rewards", highs_);
    return archive.require(lows_.size() == highs_.size(), "the arms' rewards differ in number");
  }
  const TransitionStore& all = model.transitions();
  for (Index i = 0; i < all.size(); ++i) add(all[i].action_index, all[i].reward);
}

}  // namespace lapsrl::detail
