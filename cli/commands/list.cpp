#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <lapsrl/cli/commands/commands.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/loader/sections.hpp>

namespace lapsrl::detail {
namespace {

using Components = std::vector<ComponentDescription>;
using Kind = FieldDescription::Kind;

/// Such as "number, positive" or "cold or chained".
std::string takes(const FieldDescription& field) {
  const bool bounded = field.range.low != any_value.low || field.range.high != any_value.high;
  const std::string rule = bounded ? ", " + field.range.describe() : "";
  switch (field.kind) {
    case Kind::boolean:
      return "true or false";
    case Kind::integer:
      return "integer" + rule;
    case Kind::number:
      return "number" + rule;
    case Kind::matrix:
      return "matrix" + rule;
    case Kind::text:
      return "text";
    case Kind::path:
      return "path";
    case Kind::choice:
      return join(field.choices, " or ");
    case Kind::component:
      return field.type == "regression" ? "model" : field.type;
    case Kind::list:
      return "list of " + takes(field.fields[0]);
    case Kind::anything:
      return "map or list";
    case Kind::map:
    case Kind::either:
      break;
  }
  return "map";
}

/// Each field followed by those inside it, whose keys become dotted paths.
void flatten(std::span<const FieldDescription> fields, const std::string& path,
             const std::string& condition, std::vector<FieldDescription>& out) {
  for (const FieldDescription& field : fields) {
    // A list's entry and an alternative have no key, and no row of their own.
    if (field.key.empty()) {
      const bool is_alternative = fields.size() > 1 && !field.type.empty();
      flatten(field.fields, path,
              is_alternative ? fmt::format("With `type: {}`. ", field.type) : condition, out);
      continue;
    }
    out.push_back(field);
    out.back().key = path + field.key;
    out.back().help = condition + field.help;
    flatten(field.fields, path + field.key + ".", condition, out);
  }
}

/// The field's default on one line, or empty if it has none of its own.
std::string default_of(const FieldDescription& field) {
  const ConfigNode& value = field.fallback;
  if (value.is_null() || (value.value.empty() && value.children.empty())) return {};
  return write_flow(value);
}

void print_index(const Components& components) {
  std::string kind;
  for (const ComponentDescription& component : components) {
    if (component.kind != kind) fmt::print("{}{}\n", kind.empty() ? "" : "\n", component.kind);
    kind = component.kind;
    fmt::print("  {:<21} {}\n", component.type, component.summary);
  }
  fmt::print("\n`lapsrl list TYPE` shows the options of one.\n");
}

void print_options(const ComponentDescription& component) {
  fmt::print("{} {}: {}\n", component.kind, component.type, component.summary);
  if (component.fields.empty()) fmt::print("\n  It has no options.\n");
  for (const FieldDescription& field : component.fields) {
    const std::string fallback = default_of(field);
    fmt::print("\n  {} ({}){}{}\n      {}\n", field.key, takes(field),
               fallback.empty() ? "" : " = ", fallback, field.help);
  }
}

void print_markdown(const Components& components) {
  fmt::print(
      "# Options\n\nThis page is the output of `lapsrl list --markdown`. In C++, each "
      "component's `Options` struct has\nthe same fields and defaults. Where the default is "
      "blank, the description says how it is derived.\n");
  std::string kind;
  for (const ComponentDescription& component : components) {
    if (component.kind != kind) fmt::print("\n## {}\n", kind = component.kind);
    fmt::print("\n### `{}`\n\n{}\n", component.type, component.summary);
    if (component.fields.empty()) continue;
    fmt::print("\n| Option | Takes | Default | Meaning |\n| --- | --- | --- | --- |\n");
    for (const FieldDescription& field : component.fields) {
      const std::string fallback = default_of(field);
      fmt::print("| `{}` | {} | {} | {} |\n", field.key, takes(field),
                 fallback.empty() ? "" : "`" + fallback + "`",
                 boost::replace_all_copy(field.help, "|", "\\|"));
    }
  }
}

}  // namespace

int list_command(const std::string& subject, bool markdown, const Registry& registry) {
  Components chosen;
  std::vector<std::string> subjects;
  bool is_type = false;
  for (ComponentDescription& component : describe_all(registry)) {
    if (component.kind == "regression") component.kind = "model";
    if (std::ranges::find(subjects, component.kind) == subjects.end()) {
      subjects.push_back(component.kind);
    }
    subjects.push_back(component.type);
    const bool is_kind = subject == component.kind || subject == component.kind + "s";
    is_type = is_type || subject == component.type;
    if (!subject.empty() && !is_kind && subject != component.type) continue;
    chosen.push_back({component.kind, component.type, component.summary, {}});
    flatten(component.fields, "", "", chosen.back().fields);
  }
  if (chosen.empty()) {
    throw InputError(
        fmt::format("no kind or type is named {}. {}", quote(subject), suggest(subject, subjects)));
  }
  if (markdown) {
    print_markdown(chosen);
  } else if (is_type) {
    for (const ComponentDescription& component : chosen) {
      if (&component != chosen.data()) fmt::print("\n");
      print_options(component);
    }
  } else {
    print_index(chosen);
  }
  return exit_done;
}

int schema_command(const Registry& registry) {
  fmt::print("{}", config_schema(registry));
  return exit_done;
}

}  // namespace lapsrl::detail
