#include <algorithm>
#include <vector>

#include <lapsrl/models/networks/survival_limits.hpp>

namespace lapsrl::detail {

void SurvivalLimits::add(const Eigen::Ref<const Vector>& reached, double reward, bool is_end) {
  Vector sides(furthest_.size());
  sides << reached, -reached;
  if (is_end) {
    constexpr std::size_t most_ends = 1000;
    if (ends_.size() == most_ends) ends_.pop_front();
    ends_.push_back(std::move(sides));
    best_end_reward_ = std::max(best_end_reward_, reward);
  } else {
    furthest_ = furthest_.cwiseMax(sides);
    total_reward_ += reward;
    best_reward_ = std::max(best_reward_, reward);
  }
}

std::optional<Space> SurvivalLimits::box() const {
  // An end that pays more than any other step is a goal.
  if (ends_.empty() || total_reward_ <= 0 || best_end_reward_ > best_reward_) return {};
  std::vector<Vector> unexplained(ends_.begin(), ends_.end());
  Vector limits = Vector::Constant(furthest_.size(), infinity);
  // The side that explains the most ends comes first, so that few limits explain them all.
  while (!unexplained.empty()) {
    Eigen::ArrayXi counts = Eigen::ArrayXi::Zero(limits.size());
    for (const Vector& end : unexplained) counts += (end.array() > furthest_.array()).cast<int>();
    Index side = 0;
    if (counts.maxCoeff(&side) == 0) return {};
    const auto is_beyond = [&](const Vector& end) { return end[side] > furthest_[side]; };
    for (const Vector& end : unexplained) {
      if (is_beyond(end)) limits[side] = std::min(limits[side], (furthest_[side] + end[side]) / 2);
    }
    std::erase_if(unexplained, is_beyond);
  }
  const Index entries = limits.size() / 2;
  return Space::box(-limits.tail(entries), limits.head(entries));
}

}  // namespace lapsrl::detail
