#pragma once

#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl {

/// A setting that is valid, but keeps an agent from doing what was probably meant.
struct IdleOption {
  /// The option at fault. Empty for the agent as a whole.
  std::string key;
  std::string problem;
};

/// An agent that also derives from this has its findings shown as warnings about a config.
class FindsIdleOptions {
 public:
  virtual ~FindsIdleOptions() = default;

  /// `episodes` is the length of a run, where that is known.
  virtual std::vector<IdleOption> idle_options(std::optional<Index> episodes) const = 0;
};

}  // namespace lapsrl
