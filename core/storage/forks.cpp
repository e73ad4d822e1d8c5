#include <atomic>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include <pthread.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/storage/forks.hpp>

namespace lapsrl::detail {

struct ForkHandlers {
  static ForkHandlers& instance() {
    // It must outlast every static mutex.
    static ForkHandlers* const handlers = [] {
      ::pthread_atfork([] { instance().prepare(); }, [] { instance().finish(/*is_child=*/false); },
                       [] { instance().finish(/*is_child=*/true); });
      return new ForkHandlers;
    }();
    return *handlers;
  }

  void prepare() {
    using namespace std::chrono_literals;
    lock.lock();
    is_forking = true;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    for (ForkSafeMutex* each : mutexes) {
      while (!each->is_abandoned_ && !each->is_held_for_fork_) {
        each->is_held_for_fork_ = each->mutex_.try_lock();
        if (std::chrono::steady_clock::now() > deadline) break;
        if (!each->is_held_for_fork_) std::this_thread::sleep_for(50us);
      }
    }
  }

  void finish(bool is_child) {
    for (ForkSafeMutex* each : mutexes) {
      if (std::exchange(each->is_held_for_fork_, false)) {
        each->mutex_.unlock();
      } else if (is_child) {
        each->is_abandoned_ = true;
      }
    }
    if (is_child) ++forks;
    is_forking = false;
    lock.unlock();
  }

  std::mutex lock;  ///< Of `mutexes`, and held throughout a fork.
  std::set<ForkSafeMutex*> mutexes;
  std::atomic<bool> is_forking = false;
  std::uint64_t forks = 0;
};

std::uint64_t count_forks() { return ForkHandlers::instance().forks; }

ForkSafeMutex::ForkSafeMutex() {
  ForkHandlers& handlers = ForkHandlers::instance();
  const std::scoped_lock held(handlers.lock);
  handlers.mutexes.insert(this);
}

ForkSafeMutex::~ForkSafeMutex() {
  ForkHandlers& handlers = ForkHandlers::instance();
  const std::scoped_lock held(handlers.lock);
  handlers.mutexes.erase(this);
}

void ForkSafeMutex::lock() {
  if (is_abandoned_)
    throw Error("this process was forked during a call of the agent, so it cannot use it");
  // A busy thread would else keep the fork from ever getting its turn.
  if (ForkHandlers& handlers = ForkHandlers::instance(); handlers.is_forking) {
    const std::scoped_lock until_forked(handlers.lock);
  }
  mutex_.lock();
}

}  // namespace lapsrl::detail
