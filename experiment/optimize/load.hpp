#pragma once

#include <lapsrl/experiment/optimize/optimization.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl {

struct LoadedOptimization {
  Optimization optimization{};
  /// The config with its defaults filled in, but for those that each run measures.
  ConfigNode resolved{};
  /// What the reading of the data passed over.
  std::vector<std::string> warnings{};
};

/// Checks a config for `lapsrl optimize` and reads its data. Throws ConfigError.
LoadedOptimization load_optimization(const ConfigNode& config,
                                     const Registry& registry = Registry::builtin());

}  // namespace lapsrl
