#pragma once

#include <cstdint>

namespace lapsrl::detail {

/// A number that changes in the child of each fork. getpid() would cost a system call.
std::uint64_t count_forks();

}  // namespace lapsrl::detail
