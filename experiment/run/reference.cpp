#include <algorithm>

#include <lapsrl/experiment/run/reference.hpp>

namespace lapsrl::detail {

ReferenceReturns::Returns ReferenceReturns::get(const Experiment& experiment, Index run,
                                                const std::function<Returns()>& play) {
  constexpr std::size_t most_kept = 256;
  std::unique_lock lock(mutex_);
  const auto kept = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.experiment == &experiment && entry.run == run;
  });
  if (kept != entries_.end()) {
    const std::shared_future<Returns> returns = kept->returns;
    lock.unlock();
    return returns.get();
  }
  std::packaged_task<Returns()> task(play);
  const std::shared_future<Returns> returns = task.get_future();
  entries_.push_back({&experiment, run, returns});
  if (entries_.size() > most_kept) entries_.pop_front();
  lock.unlock();
  task();
  return returns.get();
}

}  // namespace lapsrl::detail
