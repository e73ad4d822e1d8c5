#include <fmt/format.h>

#include <lapsrl/experiment/loader/names.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/optimize/load.hpp>

namespace lapsrl {

using namespace detail;

namespace {

constexpr std::size_t max_optimizers = 1000;

void collect_files(const ConfigNode& node, std::vector<std::filesystem::path>& files) {
  if (node.kind == ConfigNode::Kind::file) files.emplace_back(node.value);
  for (const ConfigNode& child : node.children) collect_files(child, files);
}

/// Returns the resolved list.
ConfigNode load_optimizers(const ConfigNode& config, const Registry& registry,
                           std::vector<OptimizerEntry>& entries) {
  const ConfigNode only_sgld{.kind = ConfigNode::Kind::list,
                             .children = {ConfigNode::text("sgld")}};
  const ConfigNode& list =
      config.find("optimizers") != nullptr ? config.at("optimizers") : only_sgld;
  if (!list.is_list()) refuse_kind(list, "a list of optimizers");
  if (list.children.empty() || list.children.size() > max_optimizers) {
    throw ConfigError(list, fmt::format("needs from 1 to {} optimizers", max_optimizers));
  }
  ConfigNode resolved = ConfigNode::list();
  UniqueNames names("optimizers");
  for (const ConfigNode& node : list.children) {
    auto prepared = registry.catalogs().optimizers.prepare(node, registry);
    entries.push_back({names.read(component_node(node)), share(std::move(prepared.example))});
    auto& keys = resolved.children.emplace_back(prepared.resolved).children;
    keys.insert(keys.begin(), ConfigNode::text(entries.back().name))->key = "name";
  }
  return resolved;
}

}  // namespace

LoadedOptimization load_optimization(const ConfigNode& config, const Registry& registry) {
  if (config.is_null()) throw ConfigError(config, "the config is empty; it needs an objective");
  LoadedOptimization loaded;
  Optimization& optimization = loaded.optimization;
  read_options(config, optimization.options, registry, section_keys("optimize"));
  loaded.resolved = value_node(optimization.options, registry);
  const ConfigNode optimizers = load_optimizers(config, registry, optimization.optimizers);

  const ConfigNode& objective = config.at("objective");
  if (const ConfigNode* node = config.find("domain")) {  // It need not wait for the data.
    registry.catalogs().domains.proofread(*node, registry);
  }
  auto problem = registry.catalogs().objectives.prepare(objective, registry);
  optimization.problem = share(std::move(problem.example));
  loaded.resolved.set("objective", problem.resolved);
  collect_files(problem.resolved, loaded.inputs);

  Rng rng(optimization.options.seed);
  const Index dimension =
      at_node(objective, [&] { return optimization.problem->draw(rng).objective->dimension(); });
  if (const ConfigNode* node = config.find("domain")) {
    auto domain = registry.catalogs().domains.prepare(*node, registry, dimension);
    optimization.domain = share(std::move(domain.example));
    loaded.resolved.set("domain", domain.resolved);
  }
  loaded.resolved.set("optimizers", optimizers);

  at_node(config, [&] {
    const ProblemInstance first = optimization.instance(0);
    optimization.search(first, 0);
    loaded.warnings = first.warnings;
  });
  return loaded;
}

}  // namespace lapsrl
