#pragma once

#include <lapsrl/experiment/evaluate/evaluation.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl {

struct LoadedEvaluation {
  Evaluation evaluation{};
  /// The config with every default filled in.
  ConfigNode resolved{};
  /// What is valid but probably not meant.
  std::vector<std::string> warnings{};
};

/// Checks a config for `lapsrl evaluate` and reads its log. Throws ConfigError.
LoadedEvaluation load_evaluation(const ConfigNode& config,
                                 const Registry& registry = Registry::builtin());

}  // namespace lapsrl
