#pragma once

#include <algorithm>
#include <vector>

#include <lapsrl/core/transition_store.hpp>
#include <lapsrl/models/networks/network_potential.hpp>

namespace lapsrl {

/// A NetworkPotential that reads its rows from a model's transitions. The inputs are the
/// observation and the action as it was applied, or one-hot. The targets are the observation's
/// change and, as far as the network has outputs, the reward, whether the task ended and the reward
/// again. What the spec's reward function gives of those is 0.
class DynamicsPotential final : public NetworkPotential {
 public:
  /// Requires `options.changes` to be the length of an observation. Throws OptionError.
  DynamicsPotential(const EnvSpec& spec, const NetworkPotentialOptions& options);

  /// Points it to the transitions, which must not move while it is in use.
  void read_from(const TransitionStore& transitions) { transitions_ = &transitions; }
  /// Is told of each transition just before it is stored, and returns its row. Throws InputError,
  /// and changes nothing, for a value over 1e30 in size.
  Vector announce(const Observation& observation, const Action& action, const Step& step);

  /// Whether some of the first `count` rows has an end to learn.
  bool has_end(Index count) const { return !ends_.empty() && ends_.front() < count; }
  /// Whether this row is one of those.
  bool is_end(Index row) const { return std::ranges::binary_search(ends_, row); }
  Index size() const override { return transitions_->size(); }

 private:
  /// What a row is made from.
  struct Source {
    const double* observation;
    const double* action;
    const double* next_observation;
    Index action_index;
    double reward;
    bool is_end;
  };

  void read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const override;
  /// There is a source for each row.
  void write_rows(const Source* sources, Eigen::Ref<Matrix> rows) const;
  /// Whether the reward function says that this transition ends the task.
  bool is_marked_as_end(const Observation& observation, const Action& action,
                        const Step& step) const;

  Space actions_;
  RewardFunction reward_function_;
  const TransitionStore* transitions_ = nullptr;
  std::vector<Index> ends_;  ///< The transitions whose end is to be learned, in order.
};

}  // namespace lapsrl
