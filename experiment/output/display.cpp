#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/experiment/output/display.hpp>

namespace lapsrl {
namespace {

constexpr char32_t replacement = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Removes the first character from `text`. A byte that starts none gives `replacement`.
Character take_character(std::string_view& text) {
  const auto take = [&](char32_t code, std::size_t size) {
    const Character character{code, text.substr(0, size)};
    text.remove_prefix(size);
    return character;
  };
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return take(lead, 1);
  if (size == 1 || size > std::min<std::size_t>(4, text.size())) return take(replacement, 1);
  char32_t code = lead & (0x7FU >> size);
  for (const char c : text.substr(1, size - 1)) {
    if ((c & 0xC0) != 0x80) return take(replacement, 1);
    code = code << 6 | (c & 0x3F);
  }
  constexpr std::array<char32_t, 3> smallest = {0x80, 0x800, 0x10000};
  const bool valid = code >= smallest[size - 2] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11;
  return valid ? take(code, size) : take(replacement, 1);
}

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
  while (!text.empty()) width += width_of(take_character(text).code);
  return width;
}

std::string shorten(std::string_view text, Index width) {
  Index rest = display_width(text);
  if (rest <= width) return std::string(text);
  std::string head;
  Index used = 0;
  for (bool in_head = true; !text.empty() && (in_head || used + 1 + rest > width);) {
    const Character character = take_character(text);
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
    const auto [code, bytes] = take_character(text);
    const bool allowed =
        (code >= 0x20 || code == '\n' || code == '\t') && (code < replacement || code > 0xFFFF);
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
