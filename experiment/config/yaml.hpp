#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <lapsrl/experiment/config/node.hpp>

namespace lapsrl {

namespace limits {
/// Of a config file, and of a config once its defaults are written out.
inline constexpr std::size_t config_bytes = 4'000'000;
}  // namespace limits

/// Parses one YAML document. `file` names it in messages and anchors its relative paths.
/// Throws ConfigError for bad syntax, a duplicate key, a second document, or a limit passed.
ConfigNode parse_yaml(const std::string& text, const std::filesystem::path& file = "config");

/// Reads a file in any common encoding and parses it. Throws InputError.
ConfigNode read_yaml(const std::filesystem::path& file);

/// Applies "KEY=VALUE" from the command line: VALUE is YAML, and KEY a dotted path such as
/// "env.noise_std" or "agents.cold.sampler.steps", where a list's entries go by index or name.
void apply_override(ConfigNode& root, std::string_view assignment);

/// YAML that reads back as `root`, here and in YAML 1.1 readers such as PyYAML.
std::string write_yaml(const ConfigNode& root);
/// The same on one line, with no line end.
std::string write_flow(const ConfigNode& node);
/// Indented JSON. Plain scalars are written as they are, so must be numbers or booleans.
std::string write_json(const ConfigNode& root);

}  // namespace lapsrl
