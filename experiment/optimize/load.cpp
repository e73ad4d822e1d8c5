#include <lapsrl/experiment/loader/defaults.hpp>
#include <lapsrl/experiment/loader/names.hpp>
#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/optimize/load.hpp>

namespace lapsrl {

using namespace detail;

namespace {

/// Returns the resolved list.
ConfigNode load_optimizers(const ConfigNode& config, const Registry& registry,
                           std::vector<OptimizerEntry>& entries) {
  const Catalog<Optimizer>& optimizers = registry.catalogs().optimizers;
  const ConfigNode* list = config.find("optimizers");
  const std::vector usual = {typed_or_first(nullptr, optimizers)};
  ConfigNode resolved = ConfigNode::list();
  UniqueNames names("optimizers");
  for (const ConfigNode& node : list != nullptr ? entries_of(*list, "optimizers") : usual) {
    auto prepared = optimizers.prepare(node, registry);
    entries.push_back({names.read(component_node(node)), share(std::move(prepared.example))});
    resolved.children.push_back(with_name(entries.back().name, prepared.resolved));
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
