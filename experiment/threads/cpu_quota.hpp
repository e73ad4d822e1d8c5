#pragma once

#include <filesystem>
#include <optional>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// The processors' worth of time that Linux's control groups allow this process, rounded up. Empty
/// without such a limit. `root` is where /proc and /sys are.
std::optional<Index> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace lapsrl::detail
