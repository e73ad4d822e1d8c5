#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/experiment/config/scalars.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/config/yaml_quirks.hpp>

namespace lapsrl {
namespace {

constexpr std::size_t yaml_line_width = 100;
constexpr std::size_t json_line_width = 200;

/// Whether every YAML reader takes `text` as that text when it has no quotes.
bool is_bare_word(std::string_view text) {
  constexpr std::array<std::string_view, 9> special = {"null", "true", "false", "yes", "no",
                                                       "on",   "off",  "y",     "n"};
  const std::string lower = detail::lower_case(text);
  return !lower.empty() && lower[0] >= 'a' && lower[0] <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string::npos &&
         std::ranges::find(special, lower) == special.end();
}

bool is_bare(const std::string& text, ConfigNode::Kind kind) {
  return (kind == ConfigNode::Kind::plain && detail::literal_of(text)) || is_bare_word(text);
}

/// About how long `node` is on one line, with its key.
std::size_t flow_width(const ConfigNode& node) {
  std::size_t width = node.key.empty() ? 0 : node.key.size() + 2;
  if (node.is_null()) return width + 4;
  if (node.is_scalar()) return width + node.value.size() + (is_bare(node.value, node.kind) ? 0 : 2);
  for (const ConfigNode& child : node.children) width += flow_width(child) + 2;
  return width;
}

/// A collection takes one line if it fits or is a row of scalars, and else a line for each child.
bool fits_line(const ConfigNode& node, std::size_t indent) {
  return node.children.empty() || indent + flow_width(node) < yaml_line_width ||
         (node.is_list() && std::ranges::all_of(node.children, &ConfigNode::is_scalar));
}

void emit_text(YAML::Emitter& out, std::string_view text, bool bare) {
  out << (bare ? YAML::Auto : YAML::DoubleQuoted) << detail::with_noncharacters_marked(text);
}

void emit(YAML::Emitter& out, const ConfigNode& node, bool one_line, std::size_t indent) {
  if (node.is_null()) {
    out << YAML::LowerNull << YAML::Null;
  } else if (node.is_scalar()) {
    emit_text(out, node.value, is_bare(node.value, node.kind));
  } else {
    out << (one_line ? YAML::Flow : YAML::Block)
        << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const ConfigNode& child : node.children) {
      if (node.is_map()) emit_text(out, child.key, is_bare(child.key, child.key_kind));
      emit(out, child, one_line || fits_line(child, indent), indent + 2);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string emitted(const ConfigNode& root, bool one_line) {
  YAML::Emitter out;
  emit(out, root, one_line, 0);
  return detail::with_marks_as_escapes({out.c_str(), out.size()});
}

std::string json_string(const std::string& text) {
  YAML::Emitter out;
  out.SetOutputCharset(YAML::EscapeAsJson);
  out << YAML::DoubleQuoted << text;
  return out.c_str();
}

/// A collection takes one line if that fits, and else a line for each child. The emitter has no
/// such layout in its flow style.
std::string json(const ConfigNode& node, std::size_t indent) {
  if (node.is_null()) return "null";
  if (node.kind == ConfigNode::Kind::plain) return node.value;
  if (node.is_scalar()) return json_string(node.value);
  std::string line;
  std::string lines;
  for (const ConfigNode& child : node.children) {
    const std::string key = node.is_map() ? json_string(child.key) + ": " : "";
    const std::string entry = key + json(child, indent + 2);
    line += fmt::format("{}{}", line.empty() ? "" : ", ", entry);
    lines += fmt::format("{}\n{:{}}{}", lines.empty() ? "" : ",", "", indent + 2, entry);
  }
  if (indent + line.size() > json_line_width) line = lines + '\n' + std::string(indent, ' ');
  return node.is_map() ? fmt::format("{{{}}}", line) : fmt::format("[{}]", line);
}

}  // namespace

std::string write_flow(const ConfigNode& node) { return emitted(node, true); }

std::string write_yaml(const ConfigNode& root) {
  return emitted(root, root.children.empty()) + "\n";
}

std::string write_json(const ConfigNode& root) { return json(root, 0) + '\n'; }

}  // namespace lapsrl
