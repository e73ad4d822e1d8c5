#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/codec.hpp>

namespace lapsrl::detail {

void check_keys(const ConfigNode& node, std::span<const std::string> valid) {
  if (!node.is_map()) refuse_kind(node, "a map with the keys " + join(valid));
  for (const ConfigNode& child : node.children) {
    if (std::ranges::find(valid, child.key) != valid.end()) continue;
    // Between braces, YAML splits `noise_std: 0,5` into that key with 0, and a key 5.
    if (&child != node.children.data() && child.is_null() && parse_number(child.key)) {
      const ConfigNode& before = *(&child - 1);
      throw ConfigError(before, fmt::format("{} has a comma; write numbers with a decimal point",
                                            quote(before.value + "," + child.key)));
    }
    const bool glued = child.is_null() && child.key.find(':') != std::string::npos;
    throw ConfigError(
        child.origin, node.place,
        fmt::format("unknown key {}. {}", quote(child.key),
                    glued ? "Put a space after the colon." : suggest(child.key, valid)));
  }
}

void read_options(const ConfigNode& node, AnyOptions options, const Registry& registry,
                  std::vector<std::string> other_keys) {
  options.for_each_field([&](const Field& field) { other_keys.emplace_back(field.key); });
  check_keys(node, other_keys);
  options.for_each_field([&](const Field& field) {
    const ConfigNode* child = node.find(field.key);
    if (child == nullptr) return;
    field.type.read(*child, field.value, registry);
    at_node(node, [&] { field.type.check(field.key, field.value, field.range); });
  });
}

ConfigNode options_node(std::string_view type, AnyOptions options, const Registry& registry) {
  ConfigNode map = ConfigNode::map();
  if (!type.empty()) map.set("type", ConfigNode::text(std::string(type)));
  options.for_each_field(
      [&](const Field& field) { map.set(field.key, field.type.write(field.value, registry)); });
  return map;
}

std::vector<FieldDescription> describe_fields(AnyOptions options, const Registry& registry) {
  using enum FieldDescription::Kind;
  std::vector<FieldDescription> all;
  options.for_each_field([&](const Field& field) {
    FieldDescription& described =
        all.emplace_back(field.type.describe(field.value, field.range, registry));
    described.key = field.key;
    described.help = field.help;
    // A nested struct has its defaults in its own fields.
    if ((described.kind == map || described.kind == either) && !described.nullable) return;
    try {
      described.fallback = field.type.write(field.value, registry);
    } catch (const InputError& error) {
      throw OptionError(described.key, error.what());
    }
  });
  return all;
}

std::vector<std::vector<double>> read_rows(const ConfigNode& node) {
  if (node.is_scalar()) return {{read_double(node)}};
  if (!node.is_list()) refuse_kind(node, "a matrix, as a list of rows");
  std::vector<std::vector<double>> rows;
  for (const ConfigNode& entry : node.children) {
    std::vector<double>& row = rows.emplace_back();
    if (!entry.is_list()) row.push_back(read_double(entry));
    for (const ConfigNode& cell : entry.children) row.push_back(read_double(cell));
    if (row.size() != rows[0].size()) {
      throw ConfigError(entry, fmt::format("this row has {} entries, but the first has {}",
                                           row.size(), rows[0].size()));
    }
  }
  if (rows.empty() || rows[0].empty()) throw ConfigError(node, "the matrix is empty");
  return rows;
}

}  // namespace lapsrl::detail
