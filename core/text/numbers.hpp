#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace lapsrl {

/// The shortest text that reads back as exactly `value`, in any locale.
std::string format_number(double value);

/// The number that std::from_chars() reads, if that takes the whole of `text`.
template <class Number>
std::optional<Number> parse_as(std::string_view text, auto... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

/// `number` without its plus sign, which std::from_chars() refuses.
inline std::string_view without_plus(std::string_view number) {
  return number.substr(number.starts_with('+') && !number.starts_with("+-") ? 1 : 0);
}

/// A finite decimal number that fills the whole of `text`, in any locale.
std::optional<double> parse_number(std::string_view text);

}  // namespace lapsrl
