#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/scalars.hpp>
#include <lapsrl/experiment/loader/names.hpp>

namespace lapsrl::detail {

const std::vector<ConfigNode>& entries_of(const ConfigNode& list, std::string_view what) {
  constexpr std::size_t most = 1000;
  if (!list.is_list()) refuse_kind(list, fmt::format("a list of {}", what));
  if (list.children.empty() || list.children.size() > most) {
    throw ConfigError(list, fmt::format("needs from 1 to {} {}", most, what));
  }
  return list.children;
}

ConfigNode with_name(const std::string& name, ConfigNode map) {
  map.children.insert(map.children.begin(), ConfigNode::text(name))->key = "name";
  return map;
}

std::string UniqueNames::read(const ConfigNode& entry) {
  constexpr std::size_t max_bytes = 200;
  const ConfigNode& node = entry.find("name") != nullptr ? entry.at("name") : entry.at("type");
  std::string name = read_string(node);
  const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7F; };
  if (name.empty() || name.size() > max_bytes || std::ranges::any_of(name, is_control)) {
    throw ConfigError(node, fmt::format("a name is one line of 1 to {} bytes", max_bytes));
  }
  if (const auto [first, is_new] = lines_.emplace(name, entry.origin.line); !is_new) {
    throw ConfigError(node,
                      fmt::format("two {} are named {}, on lines {} and {}; give each its own name",
                                  entries_, quote(name), first->second, entry.origin.line));
  }
  return name;
}

}  // namespace lapsrl::detail
