#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {

class Archive;

/// A stored transition, read in place. It lasts until the store changes.
struct TransitionView {
  Eigen::Map<const Vector> observation;
  /// Of a box. For a discrete action, read `action_index`.
  Eigen::Map<const Vector> action;
  Index action_index;
  double reward;
  Eigen::Map<const Vector> next_observation;
  // As in a Step.
  bool terminated;
  bool truncated;
  bool diverged;
};

/// The transitions that a model holds, numbered from the oldest: the replay buffer. They are what a
/// saved file keeps of a model, so its statistics are free to change between releases.
///
/// Each has flags and its numbers: the observation, the action, the reward and the next
/// observation. An observation that repeats the one before it is left out. A long one, such as a
/// board, is held once however often it recurs.
class TransitionStore {
 public:
  using Visitor = std::function<void(const Observation&, const Action&, const Step&)>;

  explicit TransitionStore(const EnvSpec& spec);

  Index size() const { return size_; }
  /// How many of them ended an episode.
  Index ends() const { return ends_; }
  /// Takes constant time. Requires 0 <= i < size().
  TransitionView operator[](Index i) const;
  /// Overwrites `batch` with a row for each of these. Throws InputError for one that is not held.
  void gather(std::span<const Index> indices, Transitions& batch) const;
  /// Whether transition i + 1 is held, and is the step after i on the same path: in the same
  /// episode, or in a continuing task the next one. Requires 0 <= i < size().
  bool has_successor(Index i) const;
  /// Oldest first. `visit` must not change this store.
  void for_each(const Visitor& visit) const;

  /// Requires a transition that fits the spec.
  void push_back(const Observation& observation, const Action& action, const Step& step) {
    if ((dropped_ + size_) % block_size == 0) add_block();
    Block& block = blocks_.back();
    std::uint32_t head = flags_of(step);
    if (action_size_ == 0) head |= static_cast<std::uint32_t>(action.index()) << action_shift;
    // A plain bandit's step has only a reward, and takes so little time that a call would show.
    if (observation_size_ + action_size_ == 0) {
      block.values.push_back(step.reward);
    } else {
      head |= add_values(observation, action, step);
    }
    block.heads.push_back(head);
    ++size_;
    ends_ += step.terminated || step.truncated ? 1 : 0;
  }

  /// Whether the oldest transition has this observation, action and reward.
  bool starts_with(const Observation& observation, const Action& action, double reward) const;
  /// Requires a transition.
  void pop_front();
  /// Requires 0 <= i < size().
  void set_reward(Index i, double reward);

  void save(Archive& archive) const;
  /// Gives `visit` each transition that save() wrote. This store only tells their sizes.
  void replay(Archive& archive, const Visitor& visit) const;

 private:
  // These numbers are in the files. No transition has both of the last two.
  static constexpr unsigned terminated = 1;
  static constexpr unsigned truncated = 2;
  static constexpr unsigned diverged = 4;
  static constexpr unsigned continues = 8;  ///< It starts where the last one ended. Only in files.
  static constexpr unsigned stays = 16;     ///< It ends where it starts.

  // Most of a step's cost is the fresh memory that it touches. So one word is a transition's head:
  // the flags, then its place, then a discrete action. The place is the number of observations
  // before its own in its block, which is under twice the block's size.
  static constexpr Index block_size = 256;
  static constexpr unsigned place_shift = 5;
  static constexpr unsigned action_shift = place_shift + 9;

  /// It depends on no other, so growing copies at most one, and the oldest can go.
  struct Block {
    std::vector<std::uint32_t> heads;
    std::vector<double> values;
    /// Long observations are not among the values. Each transition has two of these instead.
    std::vector<std::shared_ptr<const Vector>> shared;
  };

  static unsigned flags_of(const Step& step) {
    return (step.terminated ? terminated : 0U) | (step.truncated ? truncated : 0U) |
           (step.diverged ? diverged : 0U);
  }
  static unsigned place_of(std::uint32_t head) {
    return head % (1U << action_shift) >> place_shift;
  }
  void add_block();
  /// Appends a new transition's numbers, without an observation that its block ends in. Returns the
  /// bits of its head that say where both its observations are.
  std::uint32_t add_values(const Observation& observation, const Action& action, const Step& step);
  std::shared_ptr<const Vector> share(const Observation& observation);

  Index observation_size_;
  bool shares_observations_;
  Index action_dimension_;
  bool is_discrete_;
  Index action_size_;  ///< Among the values: 0 for an action that is in the head.
  bool is_continuing_;
  std::vector<Block> blocks_;
  std::unordered_map<std::size_t, std::weak_ptr<const Vector>> known_;  ///< Long ones, by hash.
  Index dropped_ = 0;  ///< From the start of the first block. Those that it covers are empty.
  Index size_ = 0;
  Index ends_ = 0;
};

inline TransitionView TransitionStore::operator[](Index i) const {
  const auto position = static_cast<std::size_t>(dropped_ + i);  // Unsigned, it divides faster.
  const Block& block = blocks_[position / block_size];
  const auto earlier = static_cast<Index>(position % block_size);
  const std::uint32_t head = block.heads[earlier];
  const double* observation =
      block.values.data() + place_of(head) * observation_size_ + earlier * (action_size_ + 1);
  const double* action = observation + (shares_observations_ ? 0 : observation_size_);
  const double* reward = action + action_size_;
  const double* next = (head & stays) != 0 ? observation : reward + 1;
  if (shares_observations_) {
    observation = block.shared[2 * earlier]->data();
    next = block.shared[2 * earlier + 1]->data();
  }
  return {{observation, observation_size_},
          {action, action_size_},
          is_discrete_ && action_size_ > 0 ? static_cast<Index>(*action) : head >> action_shift,
          *reward,
          {next, observation_size_},
          (head & terminated) != 0,
          (head & truncated) != 0,
          (head & diverged) != 0};
}

}  // namespace lapsrl
