#pragma once

#include <string>

#include <lapsrl/experiment/registry.hpp>

namespace lapsrl {

/// A JSON Schema (draft 7) of the configs of every command, for editors. It knows each key, type
/// and range of the registry's components, but not how options depend on each other, so a config
/// that passes may still fail `lapsrl check`.
std::string config_schema(const Registry& registry = Registry::builtin());

}  // namespace lapsrl
