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

struct FolderOptions {
  RunnerOptions runner{};
  Shard shard{};
  /// Discards the folder's results first. Files that this library does not write are left alone.
  bool overwrite = false;
  /// Keeps the folder's runs although an option, a data file or the program is not the same.
  bool allow_changes = false;
  /// Plays failed runs again. Without a change they mostly fail the same way.
  bool retry_failed = false;
  /// The file that the config came from, which must not be replaced by a result.
  std::filesystem::path config_file{};
  /// Told, before the first run, how many of the shard's runs are to be played and how many kept.
  std::function<void(Index to_play, Index kept)> on_start{};
  /// Told of waits, of damaged rows and of each failure, from any of the threads.
  std::function<void(const std::string& message)> on_notice{};
};

struct RunId {
  Index entrant = 0;  ///< A place in Design::entrants.
  Index run = 0;

  friend auto operator<=>(const RunId&, const RunId&) = default;
};

/// Plays the shard's runs that `folder` lacks, and stores each as it ends. Waits while another
/// program plays the same ones. Returns the shard's failed runs, old and new, in order.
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
