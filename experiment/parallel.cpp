#include <algorithm>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include <sched.h>

#include <lapsrl/experiment/parallel.hpp>
#include <lapsrl/experiment/threads/cpu_quota.hpp>
#include <lapsrl/experiment/threads/parallel_for.hpp>

namespace lapsrl {

Index ParallelOptions::threads() const {
  if (jobs < 0) throw OptionError("jobs", "must not be negative");
  if (jobs > 0) return jobs;
  Index processors = std::max<Index>(1, std::thread::hardware_concurrency());
#ifdef __linux__
  // A scheduler binds a task to its share of the node, which hardware_concurrency() may ignore.
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    processors = CPU_COUNT(&allowed);
#endif
  return std::min(processors, detail::cpu_quota().value_or(processors));
}

void detail::parallel_for(Index count, const ParallelOptions& options,
                          const std::function<void(Index)>& task) {
  std::atomic<Index> next = 0;
  std::mutex mutex;
  std::exception_ptr error;
  Index error_index = count;
  const auto work = [&] {
    for (Index index = next++; index < count; index = next++) {
      try {
        options.check_stop();
        task(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(mutex);
        if (index < error_index) {
          error_index = index;
          error = std::current_exception();
        }
      }
    }
  };

  const Index threads = std::min(options.threads(), count);
  std::vector<std::thread> others;
  others.reserve(std::max<Index>(threads, 0));
  try {
    for (Index i = 1; i < threads; ++i) others.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The system allows no more threads. Those that it gave do the same work.
  }
  work();
  for (std::thread& thread : others) thread.join();
  if (error) std::rethrow_exception(error);
}

}  // namespace lapsrl
