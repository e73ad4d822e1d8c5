#pragma once

// What the text of one CSV cell means.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <lapsrl/core/data/table.hpp>

namespace lapsrl::detail {

/// As parse_cell(), for any spelling.
std::optional<double> parse_unusual_cell(std::string_view cell, std::optional<DecimalMark> mark);

/// The finite number in `cell`. With no `mark` given, either is the decimal mark. With one, the
/// other may group thousands, as may a space or an apostrophe.
inline std::optional<double> parse_cell(std::string_view cell, std::optional<DecimalMark> mark) {
  // Most cells are a few digits and a mark. Those digits and a small power of ten are both exact
  // doubles, so their quotient is correctly rounded.
  static constexpr std::array powers = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const std::string_view body = cell.substr(cell.starts_with('-') ? 1 : 0);
  if (body.empty() || body.size() > powers.size()) return parse_unusual_cell(cell, mark);
  std::int64_t digits = 0;
  std::size_t decimals = 0;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] >= '0' && body[i] <= '9') {
      digits = 10 * digits + (body[i] - '0');
      continue;
    }
    const bool is_mark = (body[i] == '.' && mark != DecimalMark::comma) ||
                         (body[i] == ',' && mark != DecimalMark::point);
    if (!is_mark || decimals > 0 || i + 1 == body.size()) return parse_unusual_cell(cell, mark);
    decimals = body.size() - i - 1;
  }
  return static_cast<double>(digits) / powers[decimals] * (body.size() < cell.size() ? -1 : 1);
}

/// Whether the one mark in a number could as well group thousands, as in 1,234 but not in 0,123.
bool could_be_grouped(std::string_view number);

/// Whether `cell` is meant as a number, readable or not: 1.5, but also $1,200, (3) or 45%.
bool resembles_number(std::string_view cell);

/// Throws the InputError for a word in a column of numbers.
[[noreturn]] void refuse_stray_word(std::string_view place, std::string_view cell);

}  // namespace lapsrl::detail
