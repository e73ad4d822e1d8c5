#include <cstdint>
#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/experiment/config/yaml_quirks.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
/// A mark is this character and a code of eight digits. It is itself marked, to be unambiguous.
constexpr std::string_view mark_start = "\uFFFD";

/// Whether yaml-cpp is within quotes at the end of `text`.
bool ends_in_quotes(std::string_view text) {
  // It notices the end of its input there only on a line that is not blank.
  std::istringstream input(std::string(text) + '#');
  std::ostream discarded(nullptr);
  try {
    YAML::Parser(input).PrintTokens(discarded);
  } catch (const YAML::Exception& error) {
    return error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
  }
  return false;
}

bool looks_like_entry(std::string_view line) {
  const std::size_t end = line.find_first_of(" :");
  return line.starts_with("- ") ||
         (end != nowhere && end > 0 && (line.substr(end) == ":" || line.substr(end, 2) == ": "));
}

/// The code of the escape \uXXXX at the start of `text`, or 0.
unsigned short_escape(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return parse_as<unsigned>(text.substr(2, 4), 16).value_or(0);
}

}  // namespace

void check_lines(const std::string& config, Origin origin) {
  std::istringstream lines(config);
  for (std::string line; std::getline(lines, line);) {
    ++origin.line;
    const std::size_t content = line.find_first_not_of(" \t");
    if (content != std::string::npos && line[content] != '#' && line.find('\t') < content) {
      throw ConfigError(origin, "", "this line is indented with a tab; YAML needs spaces");
    }
    if (line.starts_with("```")) throw ConfigError(origin, "", "remove this Markdown fence");
    // No tag of a user's means anything here, and yaml-cpp would copy the directive's text for
    // every use.
    if (line.starts_with("%TAG")) throw ConfigError(origin, "", "remove this %TAG directive");
    const std::string_view code = std::string_view(line).substr(0, line.find_first_of("#'\""));
    if (code.find("\u00A0") != std::string_view::npos) {
      throw ConfigError(
          origin, "",
          "this line has a no-break space; type a plain one, or put the text in quotes");
    }
  }
}

std::string quote_fault(std::string_view config, std::size_t begin, std::size_t end) {
  const std::string_view span = config.substr(begin, end - begin);
  std::size_t at = span.find('\n');
  if (at == nowhere && end < config.size()) return {};
  // YAML indents the further lines of a text beyond its key, if there is one on this line.
  const std::size_t line_start = config.rfind('\n', begin) + 1;
  const std::size_t indent = config.find_first_not_of(" -", line_start) - line_start;
  const bool has_key = line_start + indent < begin;
  for (int below = 1; has_key && at != nowhere; ++below, at = span.find('\n', at)) {
    ++at;
    const std::string_view line = span.substr(at, span.find('\n', at) - at);
    const std::size_t start = line.find_first_not_of(' ');
    if (start > indent || !looks_like_entry(line.substr(start))) continue;
    if (!ends_in_quotes(span.substr(0, at))) return {};
    return fmt::format(
        "a quote opens here and is still open at the setting {} below. Close it, or indent the "
        "text",
        below == 1 ? "just" : fmt::format("{} lines", below));
  }
  return end == config.size() && ends_in_quotes(span) ? "a quote opens here and is never closed"
                                                      : "";
}

std::string with_joined_surrogates(std::string_view config) {
  std::string joined;
  while (!config.empty()) {
    const unsigned high = short_escape(config) - 0xD800;
    const unsigned low = high < 0x400 ? short_escape(config.substr(6)) - 0xDC00 : 0x400;
    const std::size_t length = low < 0x400 ? 12 : config.starts_with("\\\\") ? 2 : 1;
    joined += low < 0x400 ? fmt::format("\\U{:08x}", 0x10000 + (high << 10 | low))
                          : std::string(config.substr(0, length));
    config.remove_prefix(length);
  }
  return joined;
}

std::string with_whole_characters(std::string_view scalar) {
  std::string text;
  while (!scalar.empty()) {
    const std::string_view bytes = take_character(scalar).bytes;
    text.append(bytes == "\x85" || bytes == "\xA0" ? "\xC2" : "").append(bytes);
  }
  return text;
}

std::string with_noncharacters_marked(std::string_view scalar) {
  std::string marked;
  while (!scalar.empty()) {
    const auto [code, bytes, is_valid] = take_character(scalar);
    const bool is_lost = code == replacement_character || (code & 0xFFFE) == 0xFFFE ||
                         (code >= 0xFDD0 && code <= 0xFDEF);
    marked +=
        is_lost ? fmt::format("{}{:08x}", mark_start, std::uint32_t{code}) : std::string(bytes);
  }
  return marked;
}

std::string with_marks_as_escapes(std::string emitted) {
  boost::replace_all(emitted, mark_start, "\\U");
  return emitted;
}

}  // namespace lapsrl::detail
