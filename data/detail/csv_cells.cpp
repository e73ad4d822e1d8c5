#include <algorithm>
#include <initializer_list>

#include <lapsrl/core/detail/numbers.hpp>
#include <lapsrl/data/detail/csv_cells.hpp>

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

std::string skeleton(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  std::string bones;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // U+FF00 to U+FF5F are ASCII at full width.
    if (const std::string_view start = text.substr(i, 2);
        (start == "\xEF\xBC" || start == "\xEF\xBD") && i + 2 < text.size()) {
      const int ascii = ' ' + (start[1] == '\xBD' ? 0x40 : 0) + (text[i + 2] & 0x3F);
      if (ascii <= '~') {
        bones += static_cast<char>(ascii);
        i += 2;
        continue;
      }
    }
    const bool is_letter = text[i] == '\xC3' || text[i] == '\xC4' || text[i] == '\xC5';
    const bool is_accent = text[i] == '\xCC' && !bones.empty();  // U+0300 to U+033F
    if (is_accent) bones.pop_back();
    bones += is_letter || is_accent ? '*' : text[i];
    if (is_letter || is_accent) ++i;
  }
  return lower_case(bones);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

}  // namespace lapsrl::detail
