#pragma once

// Numbers in saved files are words of eight bytes, the least significant first, on any processor.

#include <array>
#include <cstdint>
#include <string>

#include <boost/endian/conversion.hpp>

namespace lapsrl::detail {

inline constexpr std::size_t word_size = 8;

inline void put_word(std::uint64_t word, char* bytes) {
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(bytes), word);
}

inline void append_word(std::uint64_t word, std::string& bytes) {
  std::array<char, word_size> spelled{};
  put_word(word, spelled.data());
  bytes.append(spelled.data(), word_size);
}

inline std::uint64_t word_at(const char* bytes) {
  return boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(bytes));
}

}  // namespace lapsrl::detail
