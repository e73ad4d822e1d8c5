#include <algorithm>
#include <cstdint>
#include <optional>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

#include <lapsrl/core/text/lookalikes.hpp>

namespace lapsrl::detail {
namespace {

struct CodeRange {
  char32_t first;
  char32_t last;

  bool has(char32_t c) const { return first <= c && c <= last; }
  char32_t size() const { return last - first + 1; }
};

bool is_within(char32_t c, std::initializer_list<CodeRange> ranges) {
  return std::ranges::any_of(ranges, [&](CodeRange range) { return range.has(c); });
}

constexpr CodeRange printed_ascii{U'!', U'~'};
constexpr CodeRange full_width_ascii{0xFF01, 0xFF5E};
constexpr CodeRange combining_accents{0x300, 0x36F};
constexpr CodeRange kana_voicing_marks{0x3099, 0x309A};
constexpr CodeRange hangul_initials{0x1100, 0x1112};
constexpr CodeRange hangul_vowels{0x1161, 0x1175};
constexpr CodeRange hangul_finals{0x11A8, 0x11C2};
constexpr CodeRange hangul_syllables{0xAC00, 0xD7A3};
/// Stands for any accented letter, as telling them apart would take Unicode's tables.
constexpr char32_t accented_letter = U'é';

bool is_blank(char32_t c) {
  return is_within(c, {{U'\t', U'\r'},
                       {U' ', U' '},
                       {0xA0, 0xA0},
                       {0x2000, 0x200A},
                       {0x202F, 0x202F},
                       {0x3000, 0x3000}});
}

/// Control characters, the soft hyphen, joiners, marks of direction and variation selectors.
bool is_invisible(char32_t c) {
  return !is_blank(c) && is_within(c, {{0, 0x1F},
                                       {0x7F, 0x9F},
                                       {0xAD, 0xAD},
                                       {0x200B, 0x200F},
                                       {0x202A, 0x202E},
                                       {0x2060, 0x206F},
                                       {0xFE00, 0xFE0F},
                                       {0xFEFF, 0xFEFF}});
}

/// Whether it is part of a character that decomposition (NFD) has split.
bool is_combining(char32_t c) {
  return is_within(c, {combining_accents, kana_voicing_marks, hangul_vowels, hangul_finals});
}

/// The one character that `base` and `next` make, if they do.
std::optional<char32_t> composed(char32_t base, char32_t next) {
  if (combining_accents.has(next)) return accented_letter;
  if (kana_voicing_marks.has(next)) return base + 1 + (next - kana_voicing_marks.first);
  // Syllables are numbered by their initial, their vowel and their final, which may be none.
  if (hangul_initials.has(base) && hangul_vowels.has(next)) {
    const char32_t open =
        (base - hangul_initials.first) * hangul_vowels.size() + (next - hangul_vowels.first);
    return hangul_syllables.first + open * (hangul_finals.size() + 1);
  }
  if (hangul_syllables.has(base) && hangul_finals.has(next))
    return base + 1 + (next - hangul_finals.first);
  return {};
}

char32_t plain_form(char32_t c) {
  if (is_blank(c)) return U' ';
  if (is_within(c, {{0xC0, 0x24F}, {0x1E00, 0x1EFF}})) return accented_letter;
  if (full_width_ascii.has(c)) c -= full_width_ascii.first - printed_ascii.first;
  return CodeRange{U'A', U'Z'}.has(c) ? c - U'A' + U'a' : c;
}

std::u32string code_points(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
}

std::string spelt_out(std::u32string_view points) {
  constexpr std::size_t most_shown = 4;
  if (points.empty()) return "nothing";
  std::string text;
  for (const char32_t c : points.substr(0, most_shown))
    text += fmt::format("{}U+{:04X}", text.empty() ? "" : " ", static_cast<std::uint32_t>(c));
  return points.size() > most_shown ? text + " ..." : text;
}

}  // namespace

std::u32string appearance(std::string_view text) {
  std::u32string seen;
  for (const char32_t c : code_points(text)) {
    if (is_invisible(c) || (is_blank(c) && (seen.empty() || seen.back() == U' '))) continue;
    if (const auto both = seen.empty() ? std::nullopt : composed(seen.back(), c)) {
      seen.back() = *both;
    } else {
      seen += plain_form(c);
    }
  }
  if (seen.ends_with(U' ')) seen.pop_back();
  return seen;
}

std::string hidden_difference(std::string_view a, std::string_view b) {
  std::u32string first = code_points(a);
  std::u32string second = code_points(b);
  const auto shared = std::ranges::mismatch(first, second).in1 - first.begin();
  first.erase(0, shared);
  second.erase(0, shared);
  while (!first.empty() && second.ends_with(first.back())) {
    first.pop_back();
    second.pop_back();
  }
  const auto are_unequal_in = [&](auto kind) {
    return std::ranges::count_if(first, kind) != std::ranges::count_if(second, kind);
  };
  const std::u32string both = first + second;
  std::string_view cause;
  if (are_unequal_in(is_combining)) {
    cause = "in Unicode normalisation, as one is decomposed (NFD) and the other composed (NFC)";
  } else if (are_unequal_in(is_invisible)) {
    cause = "by an invisible character";
  } else if (!both.empty() && std::ranges::all_of(both, is_blank)) {
    cause = "in white space";
  } else if (std::ranges::any_of(both, [](char32_t c) { return c > printed_ascii.last; })) {
    cause = "in Unicode characters that may look alike";
  } else {
    return {};
  }
  return fmt::format(" They differ {}: at character {}, the first has {} and the second {}.", cause,
                     shared + 1, spelt_out(first), spelt_out(second));
}

}  // namespace lapsrl::detail
