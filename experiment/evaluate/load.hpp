#pragma once

#include <filesystem>

#include <lapsrl/experiment/evaluate/evaluation.hpp>
#include <lapsrl/experiment/registry.hpp>

namespace lapsrl {

struct LoadedEvaluation {
  Evaluation evaluation{};
  /// The config with every default filled in.
  ConfigNode resolved{};
  std::filesystem::path log_path{};
  /// What is valid but probably not meant.
  std::vector<std::string> warnings{};
  std::filesystem::path items_path{};  ///< Empty if there is none.
};

/// Checks a config for `lapsrl evaluate` and reads its log. Throws ConfigError.
LoadedEvaluation load_evaluation(const ConfigNode& config,
                                 const Registry& registry = Registry::builtin());

}  // namespace lapsrl
