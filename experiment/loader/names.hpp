#pragma once

#include <map>
#include <string>

#include <lapsrl/experiment/config/node.hpp>

namespace lapsrl::detail {

/// The entries of `list`. `what` is what they are, in the plural. Throws ConfigError unless it is a
/// list with some, and not too many.
const std::vector<ConfigNode>& entries_of(const ConfigNode& list, std::string_view what);

/// `map` with this name as its first key.
ConfigNode with_name(const std::string& name, ConfigNode map);

/// Reads the names of the entries of one list, such as the agents.
class UniqueNames {
 public:
  /// `entries` is what they are, in the plural, for messages.
  explicit UniqueNames(std::string entries) : entries_(std::move(entries)) {}

  /// The `name` in the map `entry`, or else its `type`. Throws ConfigError if it was read before,
  /// or is not one short line.
  std::string read(const ConfigNode& entry);

 private:
  std::string entries_;
  std::map<std::string, int> lines_;
};

}  // namespace lapsrl::detail
