#pragma once

#include <string>

namespace lapsrl {

/// `bytes` as UTF-8 with "\n" line ends and no byte-order mark. Reads UTF-8 and UTF-16, and takes
/// anything else as Windows-1252. Throws InputError on binary data.
std::string decode_text(std::string bytes);

namespace detail {

[[noreturn]] void refuse_binary();

}  // namespace detail

}  // namespace lapsrl
