#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/options.hpp>

namespace lapsrl {

std::string Range::describe() const {
  if (high == largest_option) {
    if (low == -largest_option) return "finite";
    return low == positive.low ? "positive" : fmt::format("at least {}", low);
  }
  if (low == positive.low) return fmt::format("positive and at most {}", high);
  return fmt::format("from {} to {}", low, high);
}

void Range::check(std::string_view key, double value) const {
  if (value >= low && value <= high) return;
  // A chance that was computed may be out by its last digits.
  if (low == 0 && high == 1 && std::abs(value - 0.5) <= 0.5 + 1e-15) return;
  const bool extreme = std::isfinite(value) && ((value > high && high == largest_option) ||
                                                (value < low && low == -largest_option) ||
                                                (value < low && value > 0 && low == positive.low));
  const std::string rule = extreme ? fmt::format("from {} to {}", low, high) : describe();
  throw OptionError(std::string(key), fmt::format("must be {}, but is {}", rule, value));
}

}  // namespace lapsrl
