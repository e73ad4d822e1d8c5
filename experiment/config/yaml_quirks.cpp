#include <algorithm>
#include <charconv>

#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <lapsrl/experiment/config/yaml_quirks.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
/// A mark is this character and a code of eight digits. It is itself marked, to be unambiguous.
constexpr std::string_view replacement_character = "\uFFFD";

std::size_t closing_quote(std::string_view config, std::size_t open) {
  const char mark = config[open];
  for (std::size_t i = open + 1; i < config.size(); ++i) {
    const bool escapes = mark == '"' ? config[i] == '\\' : config.substr(i, 2) == "''";
    if (escapes) {
      ++i;
    } else if (config[i] == mark) {
      return i;
    }
  }
  return nowhere;
}

bool looks_like_entry(std::string_view line) {
  const std::size_t end = line.find_first_of(" :");
  return line.starts_with("- ") ||
         (end != nowhere && end > 0 && (line.substr(end) == ":" || line.substr(end, 2) == ": "));
}

/// The code of the escape \uXXXX at the start of `text`, or 0.
unsigned short_escape(std::string_view text) {
  unsigned code = 0;
  if (text.size() >= 6 && text.starts_with("\\u"))
    std::from_chars(text.data() + 2, text.data() + 6, code, 16);
  return code;
}

}  // namespace

std::string quote_fault(std::string_view config, std::size_t position) {
  while (position < config.size() && (config[position] == '&' || config[position] == '!')) {
    position = config.find_first_not_of(" \t\n", config.find_first_of(" \t\n", position));
  }
  if (position >= config.size() || (config[position] != '"' && config[position] != '\'')) return {};
  const std::size_t close = closing_quote(config, position);
  if (close == nowhere) return "a quote opens here and is never closed";

  std::string_view rest = config.substr(position, close - position);
  if (rest.find('\n') == nowhere) return {};
  // YAML indents the further lines of a text beyond its key.
  const std::string_view before = config.substr(config.rfind('\n', position) + 1);
  const std::size_t indent = before.find_first_not_of(" -");
  if (before.data() + indent == rest.data()) return {};  // There is no key on this line.
  for (int below = 1; rest.find('\n') != nowhere; ++below) {
    rest.remove_prefix(rest.find('\n') + 1);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    const std::size_t start = line.find_first_not_of(' ');
    if (start <= indent && looks_like_entry(line.substr(start))) {
      return fmt::format(
          "a quote opens here and is still open at the setting {} below. Close it, or indent the "
          "text",
          below == 1 ? "just" : fmt::format("{} lines", below));
    }
  }
  return {};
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

std::string with_noncharacters_marked(std::string_view scalar) {
  namespace utf = boost::locale::utf;
  std::string marked;
  for (auto next = scalar.begin(); next != scalar.end();) {
    const auto first = next;
    utf::code_point code = utf::utf_traits<char>::decode(next, scalar.end());
    if (!utf::is_valid_codepoint(code)) {
      code = 0xFFFD;
      next = first + 1;
    }
    if (code == 0xFFFD || (code & 0xFFFE) == 0xFFFE || (code >= 0xFDD0 && code <= 0xFDEF)) {
      marked += fmt::format("{}{:08x}", replacement_character, code);
    } else {
      marked.append(first, next);
    }
  }
  return marked;
}

std::string with_marks_as_escapes(std::string emitted) {
  boost::replace_all(emitted, replacement_character, "\\U");
  return emitted;
}

}  // namespace lapsrl::detail
