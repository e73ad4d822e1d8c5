#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include <lapsrl/models/values/cell_graph.hpp>

namespace lapsrl::detail {

bool CellGraph::extend(const TransitionStore& transitions, Index count,
                       const RewardScales& rewards) {
  const auto measured = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count)));
  const bool is_new = measured != measured_;
  if (is_new) {
    *this = CellGraph(transitions, actions_);
    cells_ = Cells(transitions, measured_ = measured);
  }
  const ValueRange& extent = rewards.extent();
  const std::array fences{extent.low_fence, extent.low, rewards.winsorized(infinity)};
  if (std::exchange(fences_, fences) != fences) count_rewards_again(transitions, rewards);
  while (size() < count) add(transitions, rewards);
  return is_new;
}

void CellGraph::count_rewards_again(const TransitionStore& transitions,
                                    const RewardScales& rewards) {
  for (Pair& pair : pairs_) pair.rewards = {};
  for (Index i = 0; i < size(); ++i) {
    if (pair_of_step_[i] != Cells::none)
      pairs_[pair_of_step_[i]].rewards.add(rewards.winsorized(transitions[i].reward));
  }
}

Index CellGraph::enter(const double* observation, Index place) {
  const Index cell = cells_.enter(observation);
  if (cell == std::ssize(places_)) {
    places_.push_back(place);
    pairs_.resize(pairs_.size() + actions_);
  }
  return cell;
}

void CellGraph::add(const TransitionStore& transitions, const RewardScales& rewards) {
  const Index i = size();
  const TransitionView step = transitions[i];
  const bool goes_on = i > 0 && transitions.has_successor(i - 1);
  const Index cell = goes_on ? last_cell_ : enter(step.observation.data(), 2 * i);
  const bool is_end = step.terminated || step.diverged;
  if (!is_end) last_cell_ = enter(step.next_observation.data(), 2 * i + 1);
  pair_of_step_.push_back(cell == Cells::none ? Cells::none : cell * actions_ + step.action_index);
  if (cell == Cells::none) return;

  Pair& pair = pairs_[pair_of_step_.back()];
  pair.rewards.add(rewards.winsorized(step.reward));
  has_loop_ = has_loop_ || pair.count() > std::max(2 * pair.marked_count, 1.0);
  if (is_end) return;
  if (last_cell_ == Cells::none) {
    ++pair.strays;
    return;
  }
  const auto edge = std::ranges::find(pair.edges, last_cell_, &Edge::next);
  ++(edge != pair.edges.end() ? *edge : pair.edges.emplace_back(Edge{last_cell_, 0})).count;
}

void CellGraph::mark() {
  for (Pair& pair : pairs_) pair.marked_count = pair.count();
  has_loop_ = false;
}

std::vector<const double*> CellGraph::centers(const TransitionStore& transitions,
                                              Index first) const {
  std::vector<const double*> found;
  for (const Index place : std::span(places_).subspan(first)) {
    const TransitionView step = transitions[place / 2];
    found.push_back((place % 2 == 0 ? step.observation : step.next_observation).data());
  }
  return found;
}

}  // namespace lapsrl::detail
