#include <algorithm>
#include <tuple>

#include <lapsrl/experiment/loader/defaults.hpp>
#include <lapsrl/planners/learning_planner.hpp>

namespace lapsrl::detail {
namespace {

using Candidates = std::vector<const ComponentType*>;

Candidates ranked(const TypeIndex& catalog, const EnvSpec& spec, const ConfigNode& options) {
  Candidates types;
  for (const ComponentType& type : catalog.entries()) types.push_back(&type);
  std::ranges::sort(types, {}, [&](const ComponentType* type) {
    const auto has = [&](const ConfigNode& option) { return type->has_option(option.key); };
    return std::tuple(!std::ranges::all_of(options.children, has), -type->default_priority(spec),
                      type);
  });
  return types;
}

/// The first type that `fits`, or else the first for which that throws InputError, since its error
/// tells the user what stands in the way; or empty.
std::string first_fit(const Candidates& types, const std::function<bool(const ConfigNode&)>& fits) {
  std::string refused;
  for (const ComponentType* candidate : types) {
    try {
      if (fits(ConfigNode::text(candidate->type))) return candidate->type;
    } catch (const InputError&) {
      if (refused.empty()) refused = candidate->type;
    }
  }
  return refused;
}

/// Whether some planner that accepts `world` has the type that is `written`, or else its options.
bool may_plan(const Registry& registry, const ConfigNode& written, const World& world) {
  const auto& planners = registry.catalogs().planners;
  const ConfigNode node = component_node(written);
  const ConfigNode* named = node.find("type");
  return std::ranges::any_of(planners.entries(), [&](const ComponentType& type) {
    const auto has = [&](const ConfigNode& option) { return type.has_option(option.key); };
    if (named != nullptr ? &type != &planners.find(node) : !std::ranges::all_of(node.children, has))
      return false;
    return planners.prepare(named != nullptr ? node : ConfigNode::text(type.type), registry)
        .example->accepts(world);
  });
}

}  // namespace

std::string default_model(const Registry& registry, const EnvSpec& spec, bool exact,
                          const ConfigNode& options, const ConfigNode* planner) {
  const auto& models = registry.catalogs().models;
  Candidates types = ranked(models, spec, options);
  std::erase_if(types, [&](const ComponentType* type) { return !type->suits(spec); });
  if (types.empty()) return {};
  if ((!exact && planner == nullptr) || types.size() == 1) return types.front()->type;
  const std::string found = first_fit(types, [&](const ConfigNode& type) {
    Owned<Model> model = models.prepare(type, registry, spec).example;
    if (exact && !model->has_exact_posterior()) return false;
    return planner == nullptr || may_plan(registry, *planner, model->example_world());
  });
  return found.empty() ? types.front()->type : found;
}

std::string default_planner(const Registry& registry, const World& world, const EnvSpec& spec,
                            bool has_model, const ConfigNode& options) {
  const auto& planners = registry.catalogs().planners;
  return first_fit(ranked(planners, spec, options), [&](const ConfigNode& type) {
    const Owned<Planner> planner = planners.prepare(type, registry).example;
    if (!planner->accepts(world)) return false;
    if (!has_model && dynamic_cast<const LearningPlanner*>(&*planner) != nullptr) return false;
    planner->check_spec(spec);
    return true;
  });
}

ConfigNode typed_or_first(const ConfigNode* written, const TypeIndex& catalog) {
  ConfigNode node = written != nullptr ? component_node(*written) : ConfigNode::map();
  if (node.find("type") == nullptr && !catalog.types().empty())
    node.set("type", ConfigNode::text(catalog.types().front()));
  return node;
}

}  // namespace lapsrl::detail
