#pragma once

#include <filesystem>
#include <string_view>

namespace lapsrl {

/// Replaces `path` so that a reader, or a crash, finds the old bytes or the new and never a part.
/// A file that was there passes on its permissions, and a symbolic link keeps leading to it. What a
/// killed write of this path left on this machine is removed. Throws Error, with the system's
/// reason, and then leaves the old file as it was.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace lapsrl
