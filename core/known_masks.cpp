#include <algorithm>
#include <functional>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl {

KnownMasks::KnownMasks(const EnvSpec& spec) {
  if (!spec.action_space.is_discrete() || spec.is_bandit()) return;
  actions_ = spec.action_space.count();
  const FiniteStates states(spec);
  const double pairs = static_cast<double>(states.count()) * static_cast<double>(actions_);
  if (pairs > 0 && pairs * limits::least_outcomes <= limits::table_entries) {
    states_ = states;
  } else {
    bans_.emplace(spec.observation_space.dimension(), actions_);
  }
}

void KnownMasks::add(const Observation& observation, const Mask& mask) {
  is_used_ = is_used_ || (actions_ > 0 && !mask.empty());
  if (!is_used_) return;
  Mask allowed = mask.empty() ? Mask(actions_, true) : mask;
  if (bans_) {
    allowed.flip();
    return bans_->add(observation, allowed);
  }
  Mask& known = by_state_.try_emplace(states_->number(observation), allowed).first->second;
  std::transform(known.begin(), known.end(), allowed.begin(), known.begin(), std::logical_or());
}

Mask KnownMasks::at(const Observation& observation) const {
  if (empty()) return {};
  if (states_) {
    const auto known = by_state_.find(states_->number(observation));
    return known != by_state_.end() ? known->second : Mask();
  }
  Mask mask(actions_);
  for (Index action = 0; action < actions_; ++action)
    mask[action] = !bans_->holds(action, observation);
  return std::ranges::count(mask, true) > 0 ? mask : Mask();
}

Masks KnownMasks::at_each(const Matrix& observations) const {
  if (empty()) return {};
  Masks masks = Masks::Ones(observations.rows(), actions_);
  for (Index i = 0; i < masks.rows(); ++i)
    std::ranges::copy(at(observations.row(i).transpose()), masks.row(i).begin());
  return masks;
}

Vector KnownMasks::penalties(Index states) const {
  if (empty()) return {};
  Vector all = Vector::Zero(states * actions_);
  for (const auto& [state, mask] : by_state_)
    all.segment(state * actions_, actions_) = masked(Vector::Zero(actions_), mask);
  return all;
}

void KnownMasks::persist(Archive& archive) {
  archive.require(actions_ > 0, "this task has no masks");
  is_used_ = true;
  if (bans_) return archive("rules", *bans_);
  std::vector<Index> pairs;
  for (const auto& [state, mask] : by_state_) {
    for (Index action = 0; action < actions_; ++action) {
      if (mask[action]) pairs.push_back(state * actions_ + action);
    }
  }
  archive("allowed pairs", pairs, 0, states_->count() * actions_ - 1);
  if (!archive.loading()) return;
  by_state_.clear();
  for (const Index pair : pairs)
    by_state_.try_emplace(pair / actions_, actions_).first->second[pair % actions_] = true;
}

}  // namespace lapsrl
