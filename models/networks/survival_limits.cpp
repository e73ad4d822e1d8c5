#include <algorithm>
#include <functional>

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

std::vector<StateLimit> SurvivalLimits::find() const {
  // An end that pays more than any other step is a goal.
  if (total_reward_ <= 0 || best_end_reward_ > best_reward_) return {};
  std::vector<std::reference_wrapper<const Vector>> unexplained(ends_.begin(), ends_.end());
  std::vector<StateLimit> limits;
  // The side that explains the most ends comes first, so that few limits explain them all.
  while (!unexplained.empty()) {
    Eigen::ArrayXi counts = Eigen::ArrayXi::Zero(furthest_.size());
    for (const Vector& end : unexplained) counts += (end.array() > furthest_.array()).cast<int>();
    Index side = 0;
    if (counts.maxCoeff(&side) == 0) return {};
    const auto is_beyond = [&](const Vector& end) { return end[side] > furthest_[side]; };
    double nearest = infinity;
    for (const Vector& end : unexplained) {
      if (is_beyond(end)) nearest = std::min(nearest, end[side]);
    }
    std::erase_if(unexplained, is_beyond);
    const Index entries = furthest_.size() / 2;
    const double direction = side < entries ? 1 : -1;
    limits.push_back({side % entries, direction * (furthest_[side] + nearest) / 2, direction});
  }
  return limits;
}

}  // namespace lapsrl::detail
