#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/catalog.hpp>

namespace lapsrl::detail {
namespace {

void require_distinct_keys(std::string_view type, std::vector<std::string> keys) {
  std::ranges::sort(keys);
  const auto twice = std::ranges::adjacent_find(keys);
  if (twice == keys.end()) return;
  throw InputError(
      fmt::format("{} has an option {}, but that key is taken", quote(type), quote(*twice)));
}

[[noreturn]] void refuse_untyped(const ConfigNode& node, std::string_view kind,
                                 std::span<const std::string> types) {
  std::vector<std::string> keys;
  keys.reserve(node.children.size());
  for (const ConfigNode& child : node.children) keys.push_back(child.key);
  throw ConfigError(
      node, fmt::format("the key 'type' is required{}. The {} types are: {}.",
                        keys.empty() ? "" : ", but the keys here are " + quote(join(keys)), kind,
                        join(types)));
}

template <class Entry>
void drop_refused(const ComponentType& type, std::vector<Entry>& entries) {
  std::erase_if(entries, [&](const Entry& entry) { return !type.takes(entry.key); });
}

}  // namespace

ConfigNode component_node(const ConfigNode& node) {
  if (node.is_map()) return node;
  ConfigNode map = {
      .kind = ConfigNode::Kind::map, .key = node.key, .place = node.place, .origin = node.origin};
  map.set("type", node);
  return map;
}

SharedOptions::SharedOptions(AnyOptions options, void* owned, void (*destroy)(void*))
    : options_(options), owner_(owned, destroy) {}

SharedOptions ComponentType::read(const ConfigNode& node, const Registry& registry) const {
  SharedOptions options = defaults();
  read_options(node, *options, registry, other_keys);
  return options;
}

ConfigNode ComponentType::write(AnyOptions options, const ConfigNode& node,
                                const Registry& registry) const {
  options.for_each_field([&](const Field& field) {
    at_node(node, [&] { field.type.check(field.key, field.value, field.range); });
  });
  ConfigNode written = options_node(type, options, registry);
  drop_refused(*this, written.children);
  return written;
}

bool ComponentType::has_option(std::string_view key) const {
  bool found = false;
  (*defaults()).for_each_field([&](const Field& field) { found = found || field.key == key; });
  return found && takes(key);
}

bool ComponentType::has_other_key(std::string_view key) const {
  return std::ranges::count(other_keys, key) > 0;
}

TypeIndex::TypeIndex(std::string kind) : kind_(std::move(kind)) {}

ComponentType& TypeIndex::add_type(const std::string& type, const std::string& summary,
                                   std::initializer_list<std::string_view> other_keys,
                                   SharedOptions (*defaults)()) {
  if (std::ranges::find(names_, type) != names_.end()) {
    throw InputError(fmt::format("the {} '{}' is already registered", kind_, type));
  }
  ComponentType added{type, summary, {"type"}, defaults};
  for (const std::string_view key : other_keys) {
    if (!key.empty()) added.other_keys.emplace_back(key);
  }
  std::vector<std::string> keys = added.other_keys;
  (*defaults()).for_each_field([&](const Field& field) { keys.emplace_back(field.key); });
  require_distinct_keys(type, std::move(keys));
  names_.push_back(type);
  return types_.emplace_back(std::move(added));
}

std::size_t TypeIndex::position(const ConfigNode& node) const {
  const ConfigNode* type = node.is_map() ? node.find("type") : &node;
  if (type == nullptr) refuse_untyped(node, kind_, names_);
  return read_choice(*type, names_, kind_ + " type");
}

void TypeIndex::proofread(const ConfigNode& node, const Registry& registry) const {
  find(node).read(component_node(node), registry);
}

void TypeIndex::describe(const Registry& registry, std::vector<ComponentDescription>& out) const {
  for (const ComponentType& type : types_) {
    std::vector<FieldDescription> fields = describe_fields(*type.defaults(), registry);
    drop_refused(type, fields);
    out.push_back({kind_, type.type, type.summary, std::move(fields), type.other_keys});
  }
}

}  // namespace lapsrl::detail
