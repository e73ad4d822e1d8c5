#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/point.hpp>

namespace lapsrl {

/// What is known of the mean rewards that agents will meet in one context.
struct KnownRewards {
  Observation context;
  /// The best of them, the next below that, and their range.
  double best;
  double second;
  double range;
};

/// What the loader knows of the task that a component is meant for. It shows this only to a copy
/// that never plays, so no agent learns anything of the truth from it.
struct Circumstances {
  std::optional<Index> episodes{};  ///< In a run.
  std::vector<KnownRewards> rewards{};
};

/// A setting that is valid, but keeps a component from doing what was probably meant.
struct Advice {
  /// The option at fault. Empty for the component as a whole.
  std::string option;
  /// The rest of a sentence that begins with the name of either.
  std::string text;
};

/// An agent, model, planner or sampler that also derives from this has its advice shown as
/// warnings, at its line of a config.
class Advisor {
 public:
  virtual ~Advisor() = default;
  virtual std::vector<Advice> advise(const Circumstances& circumstances) const = 0;
};

}  // namespace lapsrl
