#include <map>
#include <utility>

#include <lapsrl/core/numerics/evenly_spread.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>

namespace lapsrl::detail {

std::vector<Visit> visits_of(const TransitionStore& transitions, Index most, bool starts_only) {
  const auto key_of = [](const auto& state) {
    return std::vector(state.data(), state.data() + state.size());
  };
  // Episodes that were played side by side come in stretches. These are where those broke off.
  std::multimap<std::vector<double>, Index> open_ends;
  std::vector<std::pair<Index, Index>> found;  // The transition, and its time.
  for (Index i = 0, time = 0; i < transitions.size(); ++i) {
    const TransitionView step = transitions[i];
    if (time == 0 && !open_ends.empty()) {
      if (const auto earlier = open_ends.extract(key_of(step.observation))) time = earlier.mapped();
    }
    if (time == 0 || !starts_only) found.emplace_back(i, time);
    ++time;
    if (transitions.has_successor(i)) continue;
    if (!step.terminated && !step.truncated) open_ends.emplace(key_of(step.next_observation), time);
    time = 0;
  }
  std::vector<Visit> visits;
  for (const Index place : loosely_spread(std::ssize(found), most))
    visits.push_back({transitions[found[place].first].observation, found[place].second});
  return visits;
}

void require_data(bool has_data) {
  if (!has_data) throw InputError("the agent has no data to make a policy from");
}

void require_freezable(const EnvSpec& spec) {
  if (spec.arm_features == 0 && spec.categories.empty()) return;
  throw InputError(
      "a bandit with features of arms or sparse columns has no frozen policy. Serve it by a live "
      "agent");
}

}  // namespace lapsrl::detail
