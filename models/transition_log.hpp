#pragma once

#include <functional>
#include <vector>

#include <lapsrl/core/env_spec.hpp>

namespace lapsrl {

class Archive;

/// The transitions that a model holds, oldest first. They are what a saved file keeps of a model,
/// so its statistics are free to change between releases.
///
/// Each has a byte of flags and its numbers: the observation, the action, the reward and the next
/// observation. An observation that repeats the one before it is left out.
class TransitionLog {
 public:
  using Visitor = std::function<void(const Observation&, const Action&, const Step&)>;

  explicit TransitionLog(const EnvSpec& spec)
      : observation_size_(spec.observation_space.dimension()),
        action_size_(spec.action_space.dimension()) {}

  Index size() const { return std::ssize(flags_) - first_flag_; }

  /// Requires a transition that fits the spec.
  void push_back(const Observation& observation, const Action& action, const Step& step) {
    unsigned flags = (step.terminated ? terminated : 0U) | (step.truncated ? truncated : 0U) |
                     (step.diverged ? diverged : 0U);
    if (observation_size_ > 0) flags |= repetition(observation, step.observation);
    if ((flags & continues) == 0) append(observation);
    append(action);
    values_.push_back(step.reward);
    if ((flags & stays) == 0) append(step.observation);
    flags_.push_back(static_cast<unsigned char>(flags));
  }

  /// Whether the oldest transition has this observation, action and reward.
  bool starts_with(const Observation& observation, const Action& action, double reward) const;
  /// Requires a transition.
  void pop_front();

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

  void append(const Point& point) {
    for (Index i = 0; i < point.size(); ++i) values_.push_back(point[i]);
  }
  /// Which of the last two flags a new transition has, if any.
  unsigned repetition(const Observation& observation, const Observation& next) const;
  /// How many numbers a transition with these flags has.
  Index length(unsigned flags) const;

  Index observation_size_;
  Index action_size_;
  std::vector<unsigned char> flags_;
  std::vector<double> values_;
  Index first_flag_ = 0;
  Index first_value_ = 0;
};

}  // namespace lapsrl
