#pragma once

#include <lapsrl/experiment/registry.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>

namespace lapsrl {

struct LoadedSampling {
  Sampling sampling{};
  /// The config with every default filled in.
  ConfigNode resolved{};
  /// What the reading of the data passed over.
  std::vector<std::string> warnings{};
};

/// Checks a config for `lapsrl sample` and reads its data. Throws ConfigError.
LoadedSampling load_sampling(const ConfigNode& config,
                             const Registry& registry = Registry::builtin());

}  // namespace lapsrl
