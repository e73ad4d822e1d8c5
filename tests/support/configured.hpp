#pragma once

#include <string>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/learn.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

namespace lapsrl::testing {

/// From an entry of a config.
inline Owned<Environment> environment_from(const std::string& entry) {
  const Registry& registry = Registry::builtin();
  return registry.catalogs().environments.prepare(parse_yaml(entry), registry).make();
}

inline Owned<Agent> agent_from(const std::string& entry, const EnvSpec& spec,
                               std::uint64_t seed = 1) {
  return detail::configure_agent(parse_yaml(entry), spec).entry.make(spec, seed);
}

/// learn(), without its progress.
inline std::vector<double> train(Environment& env, Agent& agent, Index episodes) {
  return learn(env, agent, {.episodes = episodes, .progress = false});
}

inline Policy policy_of(Agent& agent) { return dynamic_cast<HasPolicy&>(agent).policy(); }

}  // namespace lapsrl::testing
