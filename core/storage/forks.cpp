#include <mutex>

#include <pthread.h>

#include <lapsrl/core/storage/forks.hpp>

namespace lapsrl::detail {

std::uint64_t count_forks() {
  static std::uint64_t forks = 0;
  static std::once_flag registered;
  std::call_once(registered, ::pthread_atfork, nullptr, nullptr, +[] { ++forks; });
  return forks;
}

}  // namespace lapsrl::detail
