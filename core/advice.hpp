#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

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
  /// `episodes` is the length of a run, where that is known.
  virtual std::vector<Advice> advise(std::optional<Index> episodes) const = 0;
};

}  // namespace lapsrl
