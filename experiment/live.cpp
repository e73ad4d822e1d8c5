#include <utility>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

namespace lapsrl {
namespace {

bool reads_codes(const ConfigNode& agent, const EnvSpec& spec, const Registry& registry) {
  try {
    const ConfigNode resolved = detail::configure_agent(agent, spec, registry).resolved;
    const ConfigNode* model = resolved.find("model");
    return model != nullptr && registry.catalogs().models.find(*model).reads_codes;
  } catch (const ConfigError&) {
    return false;  // Any other fault shows when it is read for the problem as given.
  }
}

}  // namespace

LiveAgent make_live_agent(BanditProblem problem, const std::string& agent,
                          const LiveAgentOptions& options, const Registry& registry) {
  const ConfigNode written = parse_yaml(agent, "agent");
  BanditProblem seen = problem;
  seen.encoding = problem.encoding.sparse_over(limits::one_hot);
  LiveAgentOptions chosen = options;
  if (!chosen.sparse)
    chosen.sparse =
        seen.encoding != problem.encoding && reads_codes(written, seen.spec(), registry);
  const auto loaded =
      detail::configure_agent(written, (*chosen.sparse ? seen : problem).spec(), registry);
  // With every default written out, the agent stays the same if a later release changes one.
  return {std::move(problem), LiveAgent::Recipe{loaded.entry.make, write_flow(loaded.resolved)},
          chosen};
}

LiveAgent load_live_agent(const std::filesystem::path& path, const Registry& registry) {
  return LiveAgent::load(path, [&](const std::string& text) -> LiveAgent::Factory {
    if (text.empty()) {
      throw InputError("this agent was made by a factory; give the same one to LiveAgent::load()");
    }
    return [&registry, text](const EnvSpec& spec, std::uint64_t seed) {
      return detail::configure_agent(parse_yaml(text, "its recipe"), spec, registry)
          .entry.make(spec, seed);
    };
  });
}

}  // namespace lapsrl
