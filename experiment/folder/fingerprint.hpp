#pragma once

// XXH64, as the sixteen digits that `xxhsum` prints. It detects accidents, not forgery.

#include <filesystem>
#include <string>
#include <string_view>

namespace lapsrl::detail {

std::string fingerprint(std::string_view bytes);

/// Throws Error if the file cannot be read.
std::string file_fingerprint(const std::filesystem::path& path);

/// Of the running program, and after a "+" of this library if that is a file of its own.
std::string executable_fingerprint();

}  // namespace lapsrl::detail
