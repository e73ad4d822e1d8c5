#pragma once

// What options take, for `lapsrl list`, the reference page and the JSON Schema.

#include <string>
#include <vector>

#include <lapsrl/core/options.hpp>
#include <lapsrl/experiment/config/node.hpp>

namespace lapsrl::detail {

struct FieldDescription {
  enum class Kind {
    boolean,
    integer,
    number,
    text,
    path,
    choice,
    matrix,
    component,  ///< Any registered type of the kind that `type` names.
    list,       ///< `fields` describes one entry.
    map,        ///< It has the `fields`, and may have the key `type` if that is set.
    either,     ///< One of the two maps in `fields`: the second if it has a `type`.
    anything,
  };

  std::string key{};
  Kind kind = Kind::map;
  std::string type{};
  std::string help{};
  std::vector<FieldDescription> fields{};
  Range range{};
  std::vector<std::string> choices{};
  bool nullable = false;
  ConfigNode fallback{};  ///< The default; null if it is derived.
};

/// A registered type, or the top level of a command's config.
struct ComponentDescription {
  std::string kind;
  std::string type;
  std::string summary;
  std::vector<FieldDescription> fields;
  /// Keys that it takes beside its options, such as an agent's `model`.
  std::vector<std::string> other_keys{};
};

}  // namespace lapsrl::detail
