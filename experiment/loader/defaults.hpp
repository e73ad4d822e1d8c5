#pragma once

// The type of a component where a config names none. The candidates are in the order of their
// priority, and then of registration, but those that have all the `options` given come first.

#include <string>

#include <lapsrl/experiment/registry.hpp>

namespace lapsrl::detail {

/// The first model that suits `spec`, or empty. A later one that suits is taken if only it has what
/// is asked for, or if none has and it alone cannot be built. That is an `exact` posterior, and
/// worlds that a `planner` of the config can plan in.
std::string default_model(const Registry& registry, const EnvSpec& spec, bool exact = false,
                          const ConfigNode& options = {}, const ConfigNode* planner = nullptr);

/// The first planner that accepts `world` and `spec` with its default options. Failing that, the
/// first that accepts `world`, whose error then says why; or empty. One that learns needs an agent
/// that has a model.
std::string default_planner(const Registry& registry, const World& world, const EnvSpec& spec,
                            bool has_model, const ConfigNode& options);

/// For where there is no spec to choose by: `written`, or an empty map if that is null, with the
/// first type of `catalog` if it has none.
ConfigNode typed_or_first(const ConfigNode* written, const TypeIndex& catalog);

}  // namespace lapsrl::detail
