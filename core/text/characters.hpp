#pragma once

#include <string>
#include <string_view>

namespace lapsrl::detail {

inline constexpr char32_t replacement_character = 0xFFFD;

struct Character {
  char32_t code;
  std::string_view bytes;
  /// False for a byte that begins no character. Its code is then replacement_character.
  bool is_valid = true;
};

/// Removes the first character from UTF-8 `text`, which is not empty.
Character take_character(std::string_view& text);

/// `text` with its ASCII letters in lower case, in any locale.
std::string lower_case(std::string_view text);

}  // namespace lapsrl::detail
