#include <algorithm>
#include <memory>
#include <utility>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

namespace lapsrl {
namespace {

/// A recipe's text is the agent with every default written out, so that it stays the same if a
/// later release changes one. After this comes the agent as it was given, whose defaults can suit a
/// slate.
constexpr std::string_view recipe_break = "\n---\n";

LiveAgent::Factory factory_of(const std::string& text, const Registry& registry) {
  const std::size_t end = text.find(recipe_break);
  const std::string resolved = text.substr(0, end);
  const std::string given =
      end == std::string::npos ? text : text.substr(end + recipe_break.size());
  return [resolved, given, own = std::make_shared<const Registry>(registry)](const EnvSpec& spec,
                                                                             std::uint64_t seed) {
    const bool has_slots = std::ranges::any_of(spec.columns, &ContextColumn::is_common);
    return detail::configure_agent(parse_yaml(has_slots ? given : resolved, "agent"), spec, *own)
        .entry.make(spec, seed);
  };
}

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
  const std::string text = write_flow(loaded.resolved).append(recipe_break).append(agent);
  return {std::move(problem), LiveAgent::Recipe{factory_of(text, registry), text}, chosen};
}

LiveAgent load_live_agent(const std::filesystem::path& path, const Registry& registry) {
  return LiveAgent::load(path, [&](const std::string& text) -> LiveAgent::Factory {
    if (text.empty()) {
      throw InputError("this agent was made by a factory; give the same one to LiveAgent::load()");
    }
    return factory_of(text, registry);
  });
}

}  // namespace lapsrl
