#pragma once

// Runs that are kept on disk, so that they can be resumed, extended and shared out over a cluster.
// docs/results.md has the format.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <lapsrl/experiment/folder/shard.hpp>
#include <lapsrl/experiment/run/sweep.hpp>

namespace lapsrl {

/// The runs that a program is about to play.
struct Workload {
  /// Those of the tuning come first, and a shard may have several lots of them.
  bool is_tuning = false;
  Index to_play = 0;
  /// In all of those.
  Index episodes = 0;
  /// The runs that the folder has.
  Index kept = 0;
  /// Those that are the same as another point's, and are copied from it.
  Index shared = 0;
};

struct FolderOptions {
  RunnerOptions runner{};
  Shard shard{};
  /// Discards the folder's results first. Files that this library does not write are left alone.
  bool overwrite = false;
  /// Keeps the folder's runs although an option, a data file or the program is not the same.
  bool allow_changes = false;
  /// Plays failed runs again. Without a change they mostly fail the same way.
  bool retry_failed = false;
  /// The agents to play again as the config now has them. The others' runs are kept, also if the
  /// program has changed. A redo that has begun is taken up, so that it can be resumed and sharded.
  std::vector<std::string> redo{};
  /// The file that the config came from, which must not be replaced by a result.
  std::filesystem::path config_file{};
  /// For components that cannot work in two threads at once. With this, and `jobs` set above 1,
  /// each job is a process that it makes. It returns as fork(2) does, and -1 leaves the threads.
  std::function<int()> fork{};
  /// Told before each lot of runs.
  std::function<void(const Workload& workload)> on_start{};
  /// Told of waits, of damaged rows and of each failure, from any of the threads.
  std::function<void(const std::string& message)> on_notice{};
};

struct RunId {
  Index entrant = 0;  ///< A place in Design::entrants.
  Index run = 0;
  Index setting = 0;  ///< The one that was chosen, if it is tuned.

  friend auto operator<=>(const RunId&, const RunId&) = default;
};

/// Plays the shard's runs that `folder` lacks, and stores each as it ends. Waits while another
/// program plays the same ones. Returns the shard's failed runs of the comparison, old and new, in
/// order.
///
/// Throws InputError, having changed nothing, if the folder holds something else. Throws
/// Interrupted, or Error if a write fails; the finished runs are then kept.
std::vector<RunId> run_in_folder(const LoadedSweep& sweep, const std::filesystem::path& folder,
                                 const FolderOptions& options = {});

/// The results of the runs that are in `folder` now, whichever version or program made them.
/// Writes nothing. Throws InputError if it is not a results folder.
Results read_results(const std::filesystem::path& folder, const ParallelOptions& parallel = {});

/// As read_results(), and writes the tables, the figures and report.html into the folder.
Results report_folder(const std::filesystem::path& folder, const ParallelOptions& parallel = {});

}  // namespace lapsrl
