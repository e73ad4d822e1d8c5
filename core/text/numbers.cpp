#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/text/numbers.hpp>

namespace lapsrl {

std::string format_number(double value) { return fmt::format("{}", value); }

std::optional<double> parse_number(std::string_view text) {
  const std::optional<double> value = parse_as<double>(without_plus(text));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace lapsrl
