#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <lapsrl/core/text/encoding.hpp>

namespace lapsrl {

/// The decoded text of a file. Throws InputError if it is unreadable or over `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::uintmax_t max_bytes,
                           const Decoding& decoding = {});

}  // namespace lapsrl
