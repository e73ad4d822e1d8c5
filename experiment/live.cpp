#include <utility>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/detail/agent_loader.hpp>
#include <lapsrl/experiment/live.hpp>

namespace lapsrl {

LiveAgent make_live_agent(BanditProblem problem, const std::string& agent,
                          const LiveAgentOptions& options, const Registry& registry) {
  const ConfigNode written = parse_yaml(agent, "agent");
  // A default model is one that suits codes. Any other that is named may not.
  const ConfigNode entry = detail::component_node(written);
  const ConfigNode* type = entry.find("type");
  const bool reads_codes =
      type != nullptr && type->value == "lapsrl" && entry.find("model") == nullptr;
  BanditProblem seen = problem;
  if (reads_codes) seen.encoding = problem.encoding.sparse_over(limits::categories);
  const auto loaded = detail::read_agent(written, seen.spec(), registry);
  // With every default written out, the agent stays the same if a later release changes one.
  return {std::move(problem),
          LiveAgent::Recipe{loaded.entry.make, write_flow(loaded.resolved), reads_codes}, options};
}

LiveAgent load_live_agent(const std::filesystem::path& path, const Registry& registry) {
  return LiveAgent::load(path, [&](const std::string& text) -> LiveAgent::Factory {
    if (text.empty()) {
      throw InputError("this agent was made by a factory; give the same one to LiveAgent::load()");
    }
    return [&registry, text](const EnvSpec& spec, std::uint64_t seed) {
      return detail::read_agent(parse_yaml(text, "its recipe"), spec, registry)
          .entry.make(spec, seed);
    };
  });
}

}  // namespace lapsrl
