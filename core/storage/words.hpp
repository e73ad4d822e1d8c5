#pragma once

// Numbers in saved files are words of eight bytes, the least significant first, on any processor.

#include <array>
#include <cstdint>
#include <string>

namespace lapsrl::detail {

inline constexpr std::size_t word_size = 8;

inline void put_word(std::uint64_t word, char* bytes) {
  for (std::size_t k = 0; k < word_size; ++k) bytes[k] = static_cast<char>(word >> (8 * k));
}

inline void append_word(std::uint64_t word, std::string& bytes) {
  std::array<char, word_size> spelled{};
  put_word(word, spelled.data());
  bytes.append(spelled.data(), word_size);
}

inline std::uint64_t word_at(const char* bytes) {
  std::uint64_t word = 0;
  for (std::size_t k = 0; k < word_size; ++k) {
    word |= std::uint64_t{static_cast<unsigned char>(bytes[k])} << (8 * k);
  }
  return word;
}

}  // namespace lapsrl::detail
