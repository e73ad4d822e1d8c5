#pragma once

// Options structs (see core/options.hpp) to and from nodes.
// A nested struct that has a `static constexpr std::string_view type` takes and writes that key.
// A std::variant of two such structs is the second if the node has a `type`, and else the first.
// A field that is a ConfigNode takes whatever is written.

#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/options.hpp>
#include <lapsrl/experiment/config/description.hpp>
#include <lapsrl/experiment/config/scalars.hpp>

namespace lapsrl {
class Registry;
}

namespace lapsrl::detail {

Distribution read_distribution(const ConfigNode& node, const Registry& registry);
ConfigNode distribution_node(const Distribution& distribution, const Registry& registry);

/// Throws ConfigError, with the nearest spelling, unless `node` is a map of `valid` keys only.
void check_keys(const ConfigNode& node, std::span<const std::string> valid);

/// The rows of a list of lists of numbers. A flat list is a column, and a number is 1 by 1.
std::vector<std::vector<double>> read_rows(const ConfigNode& node);

template <class T>
concept VariantField = std::variant_size<T>::value == 2;

template <class T>
concept TypedField = std::same_as<decltype(&T::type), const std::string_view*>;

template <class Enum>
std::vector<std::string> choice_names() {
  const auto names = choices(Enum{});
  return {names.begin(), names.end()};
}

/// What can be done with a field, for each type that one may have.
struct FieldType {
  void (*read)(const ConfigNode& node, void* value, const Registry& registry);
  ConfigNode (*write)(const void* value, const Registry& registry);
  FieldDescription (*describe)(const void* value, Range range, const Registry& registry);
  void (*check)(std::string_view key, void* value, Range range);
};

struct Field {
  std::string_view key;
  void* value;
  const FieldType& type;
  Range range;
  std::string_view help;
};

/// Refers to an options struct of any type. Everything that visits options for a config does so
/// through this, so each `fields` function is compiled once.
class AnyOptions {
 public:
  using Action = std::function<void(const Field&)>;

  template <class Options>
    requires(!std::same_as<Options, AnyOptions>)
  AnyOptions(Options& options) : options_(&options), visit_(&visit<Options>) {}

  void for_each_field(const Action& action) const { visit_(options_, action); }
  /// Requires the type that it was made from.
  template <class Options>
  Options& as() const {
    return *static_cast<Options*>(options_);
  }

 private:
  struct Eraser {
    template <class T>
    void operator()(std::string_view key, T& value, Range range, std::string_view help) const;

    const Action& action;
  };

  template <class Options>
  static void visit(void* options, const Action& action) {
    visit_fields(*static_cast<Options*>(options), Eraser{action});
  }

  void* options_;
  void (*visit_)(void*, const Action&);
};

/// Overwrites the fields of `options` that the map `node` names, and checks their ranges. Keys
/// that are neither fields nor `other_keys` are errors.
void read_options(const ConfigNode& node, AnyOptions options, const Registry& registry,
                  std::vector<std::string> other_keys = {});

/// The map {type: TYPE, ...options}, without that key if `type` is empty.
ConfigNode options_node(std::string_view type, AnyOptions options, const Registry& registry);

/// With the values in `options` as the defaults.
std::vector<FieldDescription> describe_fields(AnyOptions options, const Registry& registry);

template <OptionsStruct Options>
std::vector<FieldDescription> describe_options(const Registry& registry, Options options = {}) {
  return describe_fields(options, registry);
}

/// Overwrites `value` with what `node` holds. Throws ConfigError.
template <class T>
void read_value(const ConfigNode& node, T& value, const Registry& registry) {
  if constexpr (std::same_as<T, bool>) {
    value = read_bool(node);
  } else if constexpr (std::same_as<T, double>) {
    value = read_double(node);
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    value = read_unsigned(node);
  } else if constexpr (std::integral<T>) {
    const std::int64_t whole = read_integer(node);
    if (!std::in_range<T>(whole)) throw ConfigError(node, "is out of range");
    value = static_cast<T>(whole);
  } else if constexpr (std::same_as<T, std::string>) {
    value = read_string(node);
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    value = read_path(node);
  } else if constexpr (std::same_as<T, ConfigNode>) {
    value = node;
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(read_choice(node, choice_names<T>(), "choice"));
  } else if constexpr (std::same_as<T, Distribution>) {
    value = read_distribution(node, registry);
  } else if constexpr (OptionalField<T>) {
    value.reset();
    if (!node.is_null()) read_value(node, value.emplace(), registry);
  } else if constexpr (MatrixField<T>) {
    const auto rows = read_rows(node);
    value.resize(std::ssize(rows), std::ssize(rows[0]));
    for (Index i = 0; i < value.rows(); ++i) {
      for (Index j = 0; j < value.cols(); ++j) value(i, j) = rows[i][j];
    }
  } else if constexpr (ListField<T>) {
    if (!node.is_list()) refuse_kind(node, "a list");
    value.clear();
    for (const ConfigNode& entry : node.children) read_value(entry, value.emplace_back(), registry);
  } else if constexpr (VariantField<T>) {
    if (node.is_map() && node.find("type") != nullptr) {
      read_value(node, value.template emplace<1>(), registry);
    } else {
      read_value(node, value.template emplace<0>(), registry);
    }
  } else if constexpr (TypedField<T>) {
    const ConfigNode* type = node.is_map() ? node.find("type") : &node;
    if (type != nullptr) read_choice(*type, std::vector{std::string(T::type)}, "type");
    if (node.is_map()) read_options(node, value, registry, {"type"});
  } else {
    read_options(node, value, registry);
  }
}

/// A node that read_value() reads back as `value`. An empty std::optional is null.
template <class T>
ConfigNode value_node(const T& value, const Registry& registry) {
  if constexpr (std::same_as<T, bool>) {
    return {.kind = ConfigNode::Kind::plain, .value = value ? "true" : "false"};
  } else if constexpr (std::same_as<T, double>) {
    return number_node(value);
  } else if constexpr (std::integral<T>) {
    return {.kind = ConfigNode::Kind::plain, .value = std::to_string(value)};
  } else if constexpr (std::same_as<T, std::string>) {
    return ConfigNode::text(value);
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    return {.kind = ConfigNode::Kind::file, .value = value.string()};
  } else if constexpr (std::same_as<T, ConfigNode>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return ConfigNode::text(choice_names<T>().at(static_cast<std::size_t>(value)));
  } else if constexpr (std::same_as<T, Distribution>) {
    return distribution_node(value, registry);
  } else if constexpr (OptionalField<T>) {
    return value ? value_node(*value, registry) : ConfigNode();
  } else if constexpr (MatrixField<T>) {
    ConfigNode rows = ConfigNode::list();
    for (Index i = 0; i < value.rows(); ++i) {
      ConfigNode& row = rows.children.emplace_back(ConfigNode::list());
      for (Index j = 0; j < value.cols(); ++j) row.children.push_back(number_node(value(i, j)));
    }
    return rows;
  } else if constexpr (ListField<T>) {
    ConfigNode list = ConfigNode::list();
    for (const auto& entry : value) list.children.push_back(value_node(entry, registry));
    return list;
  } else if constexpr (VariantField<T>) {
    return std::visit([&](const auto& held) { return value_node(held, registry); }, value);
  } else {
    std::string_view type;
    if constexpr (TypedField<T>) type = T::type;
    T copy = value;  // As `fields` is not const.
    return options_node(type, copy, registry);
  }
}

/// All but the key, the help and the default.
template <class T>
FieldDescription describe_value(const Registry& registry, const T& value, Range range) {
  using enum FieldDescription::Kind;
  if constexpr (std::same_as<T, bool>) {
    return {.kind = boolean};
  } else if constexpr (std::is_arithmetic_v<T>) {
    if (std::is_unsigned_v<T> && range.low < 0) range.low = 0;
    return {.kind = std::integral<T> ? integer : number, .range = range};
  } else if constexpr (std::same_as<T, std::string>) {
    return {.kind = text};
  } else if constexpr (std::same_as<T, std::filesystem::path>) {
    return {.kind = path};
  } else if constexpr (std::same_as<T, ConfigNode>) {
    return {.kind = anything};
  } else if constexpr (std::is_enum_v<T>) {
    return {.kind = choice, .choices = choice_names<T>()};
  } else if constexpr (std::same_as<T, Distribution>) {
    return {.kind = component, .type = "prior"};
  } else if constexpr (OptionalField<T>) {
    FieldDescription held = describe_value(registry, typename T::value_type{}, range);
    held.nullable = true;
    return held;
  } else if constexpr (MatrixField<T>) {
    return {.kind = matrix, .range = range};
  } else if constexpr (ListField<T>) {
    return {.kind = list, .fields = {describe_value(registry, typename T::value_type{}, range)}};
  } else if constexpr (VariantField<T>) {
    return {.kind = either,
            .fields = {describe_value(registry, std::variant_alternative_t<0, T>{}, range),
                       describe_value(registry, std::variant_alternative_t<1, T>{}, range)}};
  } else {
    FieldDescription nested{.fields = describe_options(registry, value)};
    if constexpr (TypedField<T>) nested.type = T::type;
    return nested;
  }
}

template <class T>
void AnyOptions::Eraser::operator()(std::string_view key, T& value, Range range,
                                    std::string_view help) const {
  static constexpr FieldType type{
      .read = [](const ConfigNode& node, void* field,
                 const Registry& registry) { read_value(node, *static_cast<T*>(field), registry); },
      .write =
          [](const void* field, const Registry& registry) {
            return value_node(*static_cast<const T*>(field), registry);
          },
      .describe =
          [](const void* field, Range bounds, const Registry& registry) {
            return describe_value(registry, *static_cast<const T*>(field), bounds);
          },
      .check = [](std::string_view name, void* field,
                  Range bounds) { Validator()(name, *static_cast<T*>(field), bounds, {}); }};
  action({key, &value, type, range, help});
}

}  // namespace lapsrl::detail
