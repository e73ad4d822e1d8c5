#include <initializer_list>

#include <fmt/format.h>

#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

using Words = std::initializer_list<std::string_view>;

constexpr std::string_view digits = "0123456789";
constexpr std::string_view minus_sign = "\u2212";

/// Removes whichever of `words` begins `text`, if one does.
bool take(std::string_view& text, Words words) {
  for (const std::string_view word : words) {
    if (!text.starts_with(word)) continue;
    text.remove_prefix(word.size());
    return true;
  }
  return false;
}

bool take_spacer(std::string_view& text) {
  return take(text, {" ", "'", "\u00A0", "\u202F", "\u2019"});
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(taken.size());
  return taken;
}

bool is_leading_group(std::string_view group) {
  return !group.empty() && group.size() <= 3 && group.front() != '0';
}

}  // namespace

std::optional<double> parse_unusual_cell(std::string_view cell, std::optional<DecimalMark> mark) {
  if (mark != DecimalMark::comma) {
    if (const auto value = parse_number(cell)) return value;
  }
  std::string plain = take(cell, {"-", minus_sign}) ? "-" : "";
  if (plain.empty()) take(cell, {"+"});
  const std::string_view leading = take_digits(cell);
  plain += leading;
  const std::string_view other_mark = mark == DecimalMark::comma ? "." : ",";
  while (mark && (take(cell, {other_mark}) || take_spacer(cell))) {
    const std::string_view group = take_digits(cell);
    if (!is_leading_group(leading) || group.size() != 3) return {};
    plain += group;
  }
  if (take(cell, {".", ","})) {
    plain += '.';
  } else if (leading.empty()) {
    return {};
  }
  return parse_number(plain.append(cell));
}

bool could_be_grouped(std::string_view number) {
  take(number, {"+", "-", minus_sign});
  return is_leading_group(take_digits(number)) && take(number, {".", ","}) &&
         take_digits(number).size() == 3 && number.empty();
}

bool resembles_number(std::string_view cell) {
  if (parse_cell(cell, {})) return true;
  const auto take_ornaments = [&] {
    while (take(cell, {"+", "-", minus_sign, "(", ")", "%", "$", "€", "£", "¥"}) ||
           take_spacer(cell)) {
    }
  };
  take_ornaments();
  bool has_digit = false;
  do {
    has_digit = !take_digits(cell).empty() || has_digit;
  } while (take(cell, {".", ","}) || take_spacer(cell));
  take_ornaments();
  return has_digit && cell.empty();
}

void refuse_stray_word(std::string_view place, std::string_view cell) {
  throw InputError(
      fmt::format("{}: {} is not a number. Correct it, add it to `missing_values`, or list the "
                  "column under `categorical` or `ignore`",
                  place, quote(cell)));
}

}  // namespace lapsrl::detail
