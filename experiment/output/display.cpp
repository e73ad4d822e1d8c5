#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl {
namespace {

Index width_of(char32_t code) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> wide = {{{0x1100, 0x115F},
                                                                  {0x2E80, 0xA4CF},
                                                                  {0xAC00, 0xD7A3},
                                                                  {0xF900, 0xFAFF},
                                                                  {0xFF00, 0xFF60},
                                                                  {0x1F300, 0x1FAFF},
                                                                  {0x20000, 0x3FFFD}}};
  if (code >= 0x300 && code <= 0x36F) return 0;  // Combining accents.
  const auto holds = [&](auto range) { return code >= range.first && code <= range.second; };
  return std::ranges::any_of(wide, holds) ? 2 : 1;
}

}  // namespace

std::string format_rounded(double value, int digits) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (!(size >= 1e-3 && size < 1e7)) return fmt::format("{:.{}g}", value, digits);
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(size)));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

Index display_width(std::string_view text) {
  Index width = 0;
  while (!text.empty()) width += width_of(detail::take_character(text).code);
  return width;
}

std::string shorten(std::string_view text, Index width) {
  Index rest = display_width(text);
  if (rest <= width) return std::string(text);
  std::string head;
  Index used = 0;
  for (bool in_head = true; !text.empty() && (in_head || used + 1 + rest > width);) {
    const detail::Character character = detail::take_character(text);
    const Index columns = width_of(character.code);
    rest -= columns;
    in_head = in_head && used + columns <= width / 2;
    if (in_head) {
      head += character.bytes;
      used += columns;
    }
  }
  return fmt::format("{}…{}", head, text);
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [code, bytes, is_valid] = detail::take_character(text);
    const bool allowed = (code >= 0x20 || code == '\n' || code == '\t') &&
                         (code < detail::replacement_character || code > 0xFFFF);
    escaped += code == '<'    ? "&lt;"
               : code == '>'  ? "&gt;"
               : code == '&'  ? "&amp;"
               : code == '"'  ? "&quot;"
               : code == '\'' ? "&#39;"
               : allowed      ? bytes
                              : "\uFFFD";
  }
  return escaped;
}

}  // namespace lapsrl
