#include <fmt/format.h>

#include <lapsrl/experiment/config/detail/json.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::size_t line_width = 200;

std::string json_string(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') out += '\\';
    out += byte < 0x20 ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
  }
  return out + '"';
}

/// A collection takes one line if that fits, and else a line for each child.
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
  if (indent + line.size() > line_width) line = lines + '\n' + std::string(indent, ' ');
  return node.is_map() ? fmt::format("{{{}}}", line) : fmt::format("[{}]", line);
}

}  // namespace

std::string write_json(const ConfigNode& root) { return json(root, 0) + '\n'; }

}  // namespace lapsrl::detail
