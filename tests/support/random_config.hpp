#pragma once

// Configs that are drawn from the registry's descriptions, so that a new component or option is
// covered as soon as it is registered.

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <vector>

#include <lapsrl/experiment/loader/sections.hpp>
#include <lapsrl/experiment/registry.hpp>

#include "tests/support/generators.hpp"

namespace lapsrl::testing {

/// What each config reads as data.csv, beside it. It is both a data set and a log of decisions.
inline constexpr std::string_view random_config_data = R"(x,town,action,reward,y
0.5,Oslo,a,1,0
-1,Lund,b,0,1
2,Oslo,b,1,1
0.25,Lund,a,0,0
3,Lund,a,1,1
-2,Oslo,b,0,0
1.5,Oslo,a,0,1
-0.5,Lund,b,1,0
4,Oslo,a,1,0
1,Lund,b,1,1
)";

/// Each value is in its range and all sizes are small, but options may contradict each other, so
/// many of the configs are refused.
class RandomConfig {
 public:
  /// With `extreme`, a number is often an end of its range, or of any size.
  RandomConfig(Rng& rng, bool extreme) : rng_(rng), extreme_(extreme) {}

  /// For "run", "sample", "optimize" or "evaluate".
  ConfigNode draw(std::string_view command) {
    return fill(std::ranges::find(all(), command, &Component::type)->fields, command == "sample");
  }

  /// Draws one option of a component anew. Does nothing if `node` is not one.
  void vary(ConfigNode& node) {
    const ConfigNode* type = node.is_map() ? node.find("type") : nullptr;
    const auto found =
        std::ranges::find(all(), type != nullptr ? type->value : "", &Component::type);
    if (found == all().end() || found->fields.empty()) return;
    const Field& field = pick(found->fields, rng_);
    node.set(field.key, value(field));
  }

 private:
  using Component = detail::ComponentDescription;
  using Field = detail::FieldDescription;

  static const std::vector<Component>& all() {
    static const std::vector<Component> components = detail::describe_all(Registry::builtin());
    return components;
  }

  bool chance(double share) { return rng_.uniform() < share; }

  ConfigNode fill(const std::vector<Field>& fields, bool needs_model = false) {
    // The first are required, and the defaults of the others take long.
    constexpr std::array always = {"env",    "agents",  "log",        "objective",  "data",
                                   "path",   "target",  "components", "episodes",   "horizon",
                                   "hidden", "samples", "max_steps",  "population", "elites"};
    ConfigNode map = ConfigNode::map();
    for (const Field& field : fields) {
      const bool is_fixed = map.find("schedule") != nullptr && map.at("schedule").value == "fixed";
      bool is_set =
          chance(0.15) || (needs_model && field.key == "model") ||
          (std::ranges::count(always, field.key) > 0 && !(field.key == "target" && field.nullable));
      if (is_fixed) is_set = field.key.starts_with("step") || chance(0.15);
      if (is_set && field.kind != Field::Kind::anything) map.set(field.key, value(field));
    }
    if (map.find("env") != nullptr && chance(0.2)) {
      map.set("sweep", ConfigNode::map()).set("env.horizon", ConfigNode::list()).children = {
          detail::number_node(2), detail::number_node(3)};
    }
    return map;
  }

  ConfigNode draw_component(std::string_view kind) {
    std::vector<const Component*> of_kind;
    for (const Component& entry : all()) {
      if (entry.kind == kind) of_kind.push_back(&entry);
    }
    const Component& chosen = *pick(of_kind, rng_);
    ConfigNode map = fill(chosen.fields);
    map.set("type", ConfigNode::text(chosen.type));
    for (const std::string& key : chosen.other_keys) {
      if (key == "name") map.set(key, ConfigNode::text(awkward_text(rng_)));
      if (key == "sampler" || ((key == "model" || key == "planner") && chance(0.3)))
        map.set(key, draw_component(key));
    }
    return map;
  }

  ConfigNode draw_number(Range range) {
    double drawn = range.low < 0 ? rng_.normal() : std::exp(rng_.normal() - 1);
    if (extreme_ && chance(0.3))
      drawn = pick(std::array{range.low, range.high, 0.0, any_number(rng_)}, rng_);
    return detail::number_node(std::clamp(drawn, range.low, range.high));
  }

  ConfigNode draw_list(Index size, auto entry) {
    ConfigNode entries = ConfigNode::list();
    for (Index i = 0; i < size; ++i) entries.children.push_back(entry());
    return entries;
  }

  ConfigNode value(const Field& field) {
    using enum Field::Kind;
    const Index size = 1 + rng_.index(3);
    switch (field.kind) {
      case boolean:
        return {.kind = ConfigNode::Kind::plain, .value = chance(0.5) ? "true" : "false"};
      case integer:
        return detail::number_node(std::max(field.range.low, 0.0) +
                                   static_cast<double>(rng_.index(field.key == "elites" ? 2 : 5)));
      case number:
        return draw_number(field.range);
      case text:
        return ConfigNode::text(field.key == "target" ? "y" : awkward_text(rng_));
      case path:
        return ConfigNode::text("data.csv");
      case choice:
        return ConfigNode::text(pick(field.choices, rng_));
      case matrix:
        return draw_list(size,
                         [&] { return draw_list(size, [&] { return draw_number(field.range); }); });
      case component:
        return draw_component(field.type);
      case list:
        return draw_list(field.key == "agents" ? 1 : size, [&] { return value(field.fields[0]); });
      case either:
        return value(pick(field.fields, rng_));
      default:
        ConfigNode nested = fill(field.fields);
        if (!field.type.empty()) nested.set("type", ConfigNode::text(field.type));
        return nested;
    }
  }

  Rng& rng_;
  bool extreme_;
};

}  // namespace lapsrl::testing
