#include <initializer_list>
#include <span>
#include <utility>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/loader/sections.hpp>

namespace lapsrl::detail {
namespace {

using Json = ConfigNode;
using Kind = FieldDescription::Kind;
using Components = std::vector<ComponentDescription>;

Json text(std::string value) { return Json::text(std::move(value)); }
Json literal(std::string value) { return {.kind = Json::Kind::plain, .value = std::move(value)}; }
Json array(std::vector<Json> items) {
  return {.kind = Json::Kind::list, .children = std::move(items)};
}

Json texts(const std::vector<std::string>& values) {
  Json list = Json::list();
  for (const std::string& value : values) list.children.push_back(text(value));
  return list;
}

Json object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json map = Json::map();
  for (const auto& [key, value] : members) map.set(key, value);
  return map;
}

Json of_type(const char* type) { return object({{"type", text(type)}}); }
Json having(const std::vector<std::string>& keys) { return object({{"required", texts(keys)}}); }
Json any_of(std::vector<Json> forms) { return object({{"anyOf", array(std::move(forms))}}); }
Json array_of(Json item) { return object({{"type", text("array")}, {"items", std::move(item)}}); }
Json reference(const std::string& name) {
  return object({{"$ref", text("#/definitions/" + name)}});
}

/// Editors report the faults of the chosen branch, where under anyOf they would have to guess.
Json branch(Json condition, Json then, Json otherwise) {
  return object(
      {{"if", std::move(condition)}, {"then", std::move(then)}, {"else", std::move(otherwise)}});
}

/// The program also reads a number that is in quotes, or that an editor takes for text: 10_000.
Json number(const char* type, Range range) {
  Json schema = object({{"type", texts({type, "string"})},
                        {"pattern", text(R"(^ *[-+]?\.?[0-9][0-9_.]*([eE][-+]?[0-9]+)? *$)")}});
  if (range.low > any_value.low) schema.set("minimum", literal(format_number(range.low)));
  if (range.high < any_value.high) schema.set("maximum", literal(format_number(range.high)));
  return schema;
}

Json map_of(std::span<const FieldDescription> fields, const std::string& type);

Json form_of(const FieldDescription& field) {
  switch (field.kind) {
    case Kind::boolean:
      return reference("boolean");
    case Kind::integer:
      return number("integer", field.range);
    case Kind::number:
      return number("number", field.range);
    case Kind::text:
    case Kind::path:
      return object({{"type", texts({"string", "number", "boolean"})}});
    case Kind::choice:
      return object({{"enum", texts(field.choices)}});
    case Kind::matrix: {
      const Json entry = number("number", field.range);
      return any_of({entry, array_of(any_of({entry, array_of(entry)}))});
    }
    case Kind::component:
      return reference(field.type);
    case Kind::list:
      return array_of(form_of(field.fields[0]));
    case Kind::map:
      if (field.type.empty()) return map_of(field.fields, "");
      return branch(of_type("string"), object({{"const", text(field.type)}}),
                    map_of(field.fields, field.type));
    case Kind::either:
      return branch(having({"type"}), map_of(field.fields[1].fields, field.fields[1].type),
                    form_of(field.fields[0]));
    case Kind::anything:
      break;
  }
  return Json::map();
}

Json property(const FieldDescription& field) {
  Json schema = form_of(field);
  if (field.nullable) schema = object({{"if", of_type("null")}, {"else", schema}});
  // Draft 7 passes over whatever stands beside a reference.
  if (schema.find("$ref") != nullptr) schema = object({{"allOf", array({schema})}});
  if (!field.help.empty()) schema.set("description", text(field.help));
  if (!field.fallback.is_null() && field.fallback.kind != Json::Kind::file) {
    schema.set("default", field.fallback);
  }
  return schema;
}

Json map_of(std::span<const FieldDescription> fields, const std::string& type) {
  Json properties = Json::map();
  if (!type.empty()) properties.set("type", object({{"const", text(type)}}));
  for (const FieldDescription& field : fields) properties.set(field.key, property(field));
  return object({{"type", text("object")},
                 {"properties", properties},
                 {"additionalProperties", literal("false")}});
}

/// Those of an entry of `envs`, beside its environment's.
Json suite_entry_keys() {
  return object({{"name", reference("suite.name")},
                 {"episodes", reference("suite.episodes")},
                 {"best_return", reference("suite.best_return")}});
}

Json map_of(ComponentDescription component) {
  if (component.kind == "env") component.other_keys.emplace_back("reference_planner");
  for (const std::string& key : component.other_keys) {
    if (key == "type") continue;
    component.fields.push_back({.key = key,
                                .kind = key == "name" ? Kind::text : Kind::component,
                                .type = key == "reference_planner" ? "planner" : key});
  }
  Json schema = map_of(component.fields, component.type);
  Json& properties = *schema.find("properties");
  const Json beside_options = component.kind == "agent" ? object({{"tune", reference("tune")}})
                              : component.kind == "env" ? suite_entry_keys()
                                                        : Json::map();
  for (const Json& key : beside_options.children) {
    if (properties.find(key.key) == nullptr) properties.set(key.key, key);
  }
  return schema;
}

/// Defines each type of one kind, and the kind as a type's name or a map that has one.
void define_kind(const std::string& kind, const Components& components, Json& definitions) {
  std::vector<Json> names;
  std::vector<Json> cases;
  std::vector<Json> maps;
  for (const ComponentDescription& component : components) {
    // A prior of several parameters has no `type` among these keys, and fits only its own options.
    if (component.kind != kind || component.other_keys.empty()) continue;
    const Json name = object({{"const", text(component.type)}});
    names.emplace_back(name).set("description", text(component.summary));
    Json named = having({"type"});
    named.set("properties", object({{"type", name}}));
    maps.push_back(reference(kind + "." + component.type));
    cases.push_back(object({{"if", named}, {"then", maps.back()}}));
    definitions.set(kind + "." + component.type, map_of(component));
  }
  if (names.empty()) return static_cast<void>(definitions.set(kind, literal("false")));
  definitions.set(kind + "-type", any_of(names));
  Json typed = object({{"required", texts({"type"})},
                       {"properties", object({{"type", reference(kind + "-type")}})},
                       {"allOf", array(cases)}});
  if (kind == "model" || kind == "planner" || kind == "sampler") {
    typed = branch(having({"type"}), typed, any_of(maps));  // Without one, it is the default type.
  }
  definitions.set(kind, branch(of_type("object"), typed, reference(kind + "-type")));
}

/// A map of paths to lists, or a list of maps that each have `at`.
Json variants_of(Json entry) {
  entry.set("required", texts({"at"}));
  return branch(of_type("array"), array_of(std::move(entry)),
                object({{"type", text("object")}, {"additionalProperties", of_type("array")}}));
}

Json sweep_schema(const Json& run_properties) {
  Json point = without(suite_entry_keys(), "name");
  point.set("at", of_type("object"));
  for (const char* key : {"env", "agents", "model", "planner", "sampler"}) {
    point.set(key, run_properties.at(key));
  }
  Json schema =
      variants_of(object({{"properties", point}, {"additionalProperties", literal("false")}}));
  schema.set("description", run_properties.at("sweep").at("description"));
  return schema;
}

Json config_of(const ComponentDescription& config) {
  Json schema = map_of(config.fields, "");
  if (config.type == "run") {
    Json& properties = *schema.find("properties");
    properties.set("sweep", sweep_schema(properties));
    schema.set("if", having({"sweep"}));
    schema.set("else", branch(having({"envs"}), having({"agents"}), having({"env", "agents"})));
  } else if (config.type == "evaluate") {
    schema.set("required", texts({"log"}));
    schema.set("if", object({{"properties", object({{"log", having({"policies"})}})}}));
    schema.set("else", branch(having({"trained"}), having({"trained"}), having({"agents"})));
  } else {
    schema.set("required",
               config.type == "sample" ? texts({"data", "model"}) : texts({"objective"}));
  }
  return schema;
}

}  // namespace

std::string config_schema(const Registry& registry) {
  const Components components = describe_all(registry);
  Json definitions = Json::map();
  definitions.set("boolean",
                  object({{"type", texts({"boolean", "string"})},
                          {"pattern", text("^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o|[Oo]n|[Oo]ff|"
                                           "TRUE|FALSE|YES|NO|ON|OFF)$")}}));
  definitions
      .set("tune", object({{"if", of_type("null")}, {"else", variants_of(of_type("object"))}}))
      .set("description", text("A list of values for each option, of which the best is chosen."));
  for (const FieldDescription& field : std::initializer_list<FieldDescription>{
           {"name", Kind::text, "", "In `envs`: what the results call it."},
           {.key = "episodes",
            .kind = Kind::integer,
            .help = "In `envs`: its own episodes in a run.",
            .range = limits::episodes},
           {"best_return", Kind::number, "", "In `envs`: the return of an episode that scores 1."}})
    definitions.set("suite." + field.key, property(field));
  for (const ComponentDescription& component : components) {
    if (component.kind == "config") definitions.set(component.type, config_of(component));
  }
  for (const char* kind : {"env", "agent", "model", "regression", "prior", "sampler", "planner",
                           "objective", "domain", "optimizer"}) {
    define_kind(kind, components, definitions);
  }
  Json choice = reference("run");
  for (const auto& [key, command] :
       {std::pair("data", "sample"), {"log", "evaluate"}, {"objective", "optimize"}}) {
    choice = branch(having({key}), reference(command), choice);
  }
  return write_json(object({{"$schema", text("http://json-schema.org/draft-07/schema#")},
                            {"title", text("A config of lapsrl")},
                            {"type", text("object")},
                            {"allOf", array({choice})},
                            {"definitions", definitions}}));
}

}  // namespace lapsrl::detail
