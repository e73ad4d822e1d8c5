#pragma once

#include <string>
#include <vector>

#include <lapsrl/experiment/registry.hpp>
#include <lapsrl/experiment/run/experiment.hpp>

namespace lapsrl {

struct ConfiguredAgent {
  AgentEntry entry{};
  /// Its node with every default filled in.
  ConfigNode resolved{};
  /// What is valid but probably not meant.
  std::vector<std::string> warnings{};
};

/// Checks an entry of a config's `agents` by building it once for `spec`. Throws ConfigError, also
/// for an oracle.
ConfiguredAgent configure_agent(const ConfigNode& agent, const EnvSpec& spec,
                                const Registry& registry = Registry::builtin());

}  // namespace lapsrl
