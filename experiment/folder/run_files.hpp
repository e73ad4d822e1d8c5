#pragma once

// A folder's runs are in runs/SETUP-WRITER.csv. Each process appends to a file of its own, so no
// two ever write to one, even on a network file system. SETUP is a fingerprint of the manifest.

#include <chrono>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/storage/file.hpp>
#include <lapsrl/experiment/folder/run_format.hpp>

namespace lapsrl::detail {

/// The files of runs in a results folder, sorted. Files of other names are not ours.
std::vector<std::filesystem::path> run_files(const std::filesystem::path& folder);

/// Appends runs to a new file, which is made with the first. Threads may share it.
class RunWriter {
 public:
  RunWriter(const std::filesystem::path& folder, std::string_view setup, const Design& design);

  /// Once this returns, the run survives a kill. Throws Error, and then takes no more runs.
  void append(const RunKey& key, const RunResult& result);
  /// Makes every run survive a power cut, as append() does about once a second.
  void sync();

 private:
  std::filesystem::path path_;
  RunFormat format_;
  std::mutex mutex_;
  std::optional<File> file_;
  std::uintmax_t size_ = 0;
  std::exception_ptr error_;
  std::chrono::steady_clock::time_point synced_;
};

/// Where each stored run of a design is. Of two rows for one run, one that did not fail counts.
class RunIndex {
 public:
  RunIndex(const std::filesystem::path& folder, const Design& design,
           const ParallelOptions& parallel);

  enum class State { missing, failed, finished };
  State state(Index entrant, Index run) const;
  /// Nothing if it is missing. Threads may call it at once. Throws Error.
  std::optional<RunResult> read(Index entrant, Index run) const;

  /// A sentence for each file with rows that are damaged, and so count as missing.
  std::vector<std::string> damage() const;
  /// Cuts off half-written last rows, which other readers would trip over. Requires that no
  /// process is writing.
  void cut_torn_rows() const;

 private:
  struct Source {
    std::filesystem::path path;
    std::size_t format = 0;
    Index damaged_rows = 0;
    std::optional<std::int64_t> torn_at;
  };
  struct Row {
    Index run;
    std::int64_t offset;
    std::uint32_t size;
    std::uint32_t source;
    bool failed;
  };
  using EntrantPlaces = std::map<std::pair<std::string, std::string>, Index>;

  void scan(const std::filesystem::path& path, const Design& design, const EntrantPlaces& places,
            const ParallelOptions& parallel);
  const Row* find(Index entrant, Index run) const;

  std::vector<RunFormat> formats_;
  std::vector<Source> sources_;
  std::vector<std::vector<Row>> rows_;  ///< For each entrant, by run.
};

}  // namespace lapsrl::detail
