#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>

#include <lapsrl/experiment/run/run.hpp>

namespace lapsrl::detail {

/// Forked copies of this process that do numbered tasks for its threads. They serve where a lock,
/// such as Python's, keeps threads from working side by side.
class Workers {
 public:
  /// Runs in a worker, with options that report its progress. It returns its result as text.
  using Task = std::function<std::string(Index number, const RunnerOptions& options)>;

  /// Makes up to `count` by `fork`, which returns as fork(2) does. No other thread may be working.
  Workers(Index count, const std::function<int()>& fork, const Task& task);

  /// Has an idle worker do a task. It gives nothing if none is idle or if the task threw, so that
  /// the caller can do it and meet the error itself. Throws Interrupted, or Error if a signal ended
  /// the worker: a crash would take the caller with it.
  std::optional<std::string> run(Index number, const RunnerOptions& options);

 private:
  /// Ends with this object.
  struct Process {
    int id;
    int socket;

    Process(int process, int own_end) : id(process), socket(own_end) {}
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Gives nothing if the process has ended.
    std::optional<std::string> run(Index number, const RunnerOptions& options) const;
  };

  std::mutex mutex_;
  std::list<Process> idle_;
};

}  // namespace lapsrl::detail
