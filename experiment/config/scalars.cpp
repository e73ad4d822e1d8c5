#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include <fmt/format.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/config/scalars.hpp>

namespace lapsrl::detail {
namespace {

/// `text` without outer spaces, and without underscores between digits.
std::string digits(const std::string& text) {
  const auto is_digit = [&](std::size_t i) { return text[i] >= '0' && text[i] <= '9'; };
  std::string kept;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || i == 0 || !is_digit(i - 1) || !is_digit(i + 1)) kept += text[i];
  }
  kept.erase(kept.find_last_not_of(' ') + 1);
  return kept.erase(0, kept.find_first_not_of(' '));
}

/// `text` in decimal, if it is a whole number as YAML also writes one: 0x2A, 0o52 or 0b101010.
std::string in_decimal(std::string text) {
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::string_view prefix = std::string_view(text).substr(sign, 2);
  const int base = prefix == "0x" || prefix == "0X" ? 16
                   : prefix == "0o"                 ? 8
                   : prefix == "0b"                 ? 2
                                                    : 10;
  if (base == 10) return text;
  std::string body = text.substr(sign + 2);
  std::erase(body, '_');
  const auto value = parse_as<std::uint64_t>(body, base);
  return value ? text.substr(0, sign) + std::to_string(*value) : text;
}

/// The node's text as parse_number() takes it.
std::string numeral(const ConfigNode& node, std::string_view expected) {
  if (!node.is_scalar()) refuse_kind(node, expected);
  return in_decimal(digits(node.value));
}

std::optional<bool> parse_bool(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return {};
}

template <class Integer>
Integer read_whole(const ConfigNode& node, std::string_view expected) {
  const std::string text = numeral(node, expected);
  if (const auto exact = parse_as<Integer>(without_plus(text))) return *exact;

  const std::optional<double> value = parse_number(text);
  using Limits = std::numeric_limits<Integer>;
  if (!value || *value != std::floor(*value) || (*value < 0 && !Limits::is_signed)) {
    refuse_kind(node, expected);
  }
  if (std::abs(*value) >= static_cast<double>(Limits::max())) {
    throw ConfigError(node, quote(node.value) + " is too large");
  }
  return static_cast<Integer>(*value);
}

}  // namespace

void refuse_kind(const ConfigNode& node, std::string_view expected) {
  const std::string found = node.is_scalar() ? quote(node.value)
                            : node.is_list() ? "a list"
                            : node.is_map()  ? "a map"
                                             : "no value";
  throw ConfigError(node, fmt::format("expected {}, but found {}", expected, found));
}

bool read_bool(const ConfigNode& node) {
  if (const auto flag = parse_bool(node.value)) return *flag;
  refuse_kind(node, "true or false");
}

double read_double(const ConfigNode& node) {
  if (const auto value = parse_number(numeral(node, "a number"))) return *value;
  const bool has_comma = node.value.find(',') != std::string::npos;
  refuse_kind(node, has_comma ? "a number with a decimal point, not a comma" : "a finite number");
}

std::int64_t read_integer(const ConfigNode& node) {
  return read_whole<std::int64_t>(node, "a whole number");
}

std::uint64_t read_unsigned(const ConfigNode& node) {
  return read_whole<std::uint64_t>(node, "a whole number that is not negative");
}

std::string read_string(const ConfigNode& node) {
  if (!node.is_scalar()) refuse_kind(node, "text");
  return node.value;
}

std::filesystem::path read_path(const ConfigNode& node) {
  if (!node.is_scalar() || node.value.empty() || node.value.find('\0') != std::string::npos) {
    refuse_kind(node, "a path");
  }
  const auto folder = node.origin.file ? node.origin.file->parent_path() : "";
  const auto path = std::filesystem::absolute(folder / node.value);
  std::error_code error;
  const auto canonical = std::filesystem::weakly_canonical(path, error);
  return error ? path : canonical;
}

std::size_t read_choice(const ConfigNode& node, std::span<const std::string> valid,
                        std::string_view what) {
  if (!node.is_scalar()) refuse_kind(node, "one of " + join(valid));
  const auto found = std::ranges::find(valid, node.value);
  if (found != valid.end()) return found - valid.begin();
  throw ConfigError(
      node, fmt::format("unknown {} {}. {}", what, quote(node.value), suggest(node.value, valid)));
}

std::optional<Literal> literal_of(const std::string& text) {
  using Limits = std::numeric_limits<double>;
  if (const auto flag = parse_bool(text)) return *flag;
  const std::string word = lower_case(text);
  if (word == ".inf" || word == "+.inf") return Limits::infinity();
  if (word == "-.inf") return -Limits::infinity();
  if (word == ".nan") return Limits::quiet_NaN();
  if (text.find(' ') != std::string::npos) return {};
  const std::string decimal = in_decimal(digits(text));
  if (const auto whole = parse_as<std::int64_t>(without_plus(decimal))) return *whole;
  if (const auto whole = parse_as<std::uint64_t>(without_plus(decimal))) return *whole;
  if (const auto number = parse_number(decimal)) return *number;
  return {};
}

ConfigNode number_node(double value) {
  std::string text = format_number(value);
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");
  }
  return {.kind = ConfigNode::Kind::plain, .value = text};
}

}  // namespace lapsrl::detail
