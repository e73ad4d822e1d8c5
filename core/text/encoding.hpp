#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lapsrl {

struct Decoding {
  /// A name that iconv knows. By default that of the byte-order mark, or else UTF-8.
  std::optional<std::string> encoding{};
  /// What a message calls a line, and what it advises for one that cannot be decoded.
  std::string_view line = "line";
  std::string_view remedy = "Save the file as UTF-8";
};

/// `bytes` as UTF-8 with "\n" line ends and no byte-order mark. Throws InputError for binary data,
/// and for text that is not in the encoding.
std::string decode_text(std::string bytes, const Decoding& decoding = {});

namespace detail {

[[noreturn]] void refuse_binary(const Decoding& decoding);

}  // namespace detail

}  // namespace lapsrl
