#pragma once

// The top level of each command's config: its options, and the sections that hold components.

#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/experiment/config/codec.hpp>

namespace lapsrl::detail {

/// The keys, other than its options, of the config of "run", "sample", "optimize" or "evaluate".
std::vector<std::string> section_keys(std::string_view command);

/// The configs of those commands, whose kind is "config", and then every registered component,
/// kind by kind. The models for `sample` are of kind "regression".
std::vector<ComponentDescription> describe_all(const Registry& registry);

/// A JSON Schema (draft 7) of the configs of every command, for editors. It knows each key, type
/// and range of the registry's components, but not how options depend on each other, so a config
/// that passes may still fail `lapsrl check`.
std::string config_schema(const Registry& registry);

}  // namespace lapsrl::detail
