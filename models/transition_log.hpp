#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {
class Archive;
}

namespace lapsrl::detail {

/// The transitions that a model holds, oldest first. They are what a saved file keeps of a model,
/// so its statistics are free to change between releases.
///
/// Each has flags and its numbers: the observation, the action, the reward and the next
/// observation. An observation that repeats the one before it is left out.
class TransitionLog {
 public:
  using Visitor = std::function<void(const Observation&, const Action&, const Step&)>;

  explicit TransitionLog(const EnvSpec& spec)
      : observation_size_(spec.observation_space.dimension()),
        action_size_(spec.action_space.dimension()),
        packed_(spec.action_space.is_discrete() &&
                spec.action_space.count() < Index{1} << (32 - flag_bits)) {}

  Index size() const { return std::ssize(heads_); }

  /// Requires a transition that fits the spec.
  void push_back(const Observation& observation, const Action& action, const Step& step) {
    std::uint32_t head = (step.terminated ? terminated : 0U) | (step.truncated ? truncated : 0U) |
                         (step.diverged ? diverged : 0U);
    if (observation_size_ > 0) head |= repetition(observation, step.observation);
    if (observation_size_ > 0 && (head & continues) == 0) append(observation);
    if (packed_) {
      head |= static_cast<std::uint32_t>(action.index()) << flag_bits;
    } else {
      append(action);
    }
    values_.push_back(step.reward);
    if (observation_size_ > 0 && (head & stays) == 0) append(step.observation);
    heads_.push_back(head);
  }

  /// Whether the oldest transition has this observation, action and reward.
  bool starts_with(const Observation& observation, const Action& action, double reward) const;
  /// Requires a transition.
  void pop_front();

  void for_each(const Visitor& visit) const { unpack(pack(), visit); }

  void save(Archive& archive) const;
  /// Gives `visit` each transition that save() wrote. This log only tells their sizes.
  void replay(Archive& archive, const Visitor& visit) const;

 private:
  // These numbers are in the files. No transition has both of the last two.
  static constexpr unsigned terminated = 1;
  static constexpr unsigned truncated = 2;
  static constexpr unsigned diverged = 4;
  static constexpr unsigned continues = 8;  ///< It starts where the last one ended.
  static constexpr unsigned stays = 16;     ///< It ends where it starts.
  static constexpr unsigned flag_bits = 5;

  /// The transitions as a file has them.
  struct Packed {
    std::string flags;
    std::vector<double> values;
  };
  Packed pack() const;
  void unpack(const Packed& packed, const Visitor& visit) const;

  void append(const Point& point) {
    const double* first = point.vector().data();
    if (point.size() > 8) {
      values_.insert(values_.end(), first, first + point.size());
    } else {
      for (Index i = 0; i < point.size(); ++i) values_.push_back(first[i]);
    }
  }
  /// Which of the last two flags a new transition has, if any.
  unsigned repetition(const Observation& observation, const Observation& next) const;
  /// How many of `values_` a transition with these flags has.
  Index length(unsigned flags) const;

  Index observation_size_;
  Index action_size_;
  // Most of a step's cost is the fresh memory that it touches. So a discrete action is packed above
  // the flags, and the containers never copy themselves.
  bool packed_;
  std::deque<std::uint32_t> heads_;
  std::deque<double> values_;
};

}  // namespace lapsrl::detail
