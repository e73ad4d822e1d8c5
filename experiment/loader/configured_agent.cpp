#include <lapsrl/experiment/loader/agent_loader.hpp>
#include <lapsrl/experiment/loader/configured_agent.hpp>

namespace lapsrl {

ConfiguredAgent configure_agent(const ConfigNode& agent, const EnvSpec& spec,
                                const Registry& registry) {
  const ConfigNode config = ConfigNode::map();
  detail::AgentLoader loader(config, spec, nullptr, registry);
  auto [entry, resolved] = loader.load(agent);
  return {std::move(entry), std::move(resolved), loader.finish()};
}

}  // namespace lapsrl
