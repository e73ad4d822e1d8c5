#pragma once

// A folder's runs are in runs/SETUP-WRITER.csv. Each process appends to files of its own, so no
// two ever write to one, even on a network file system. SETUP is a fingerprint of the manifest.

#include <chrono>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <span>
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
  RunWriter(const std::filesystem::path& folder, std::string_view setup, const RunShape& shape);

  /// Once this returns, the run survives a kill. Throws Error, and then takes no more runs.
  void append(const RunKey& key, const RunResult& result);
  /// Makes every run survive a power cut, as append() does about once a second.
  void sync();

  const RunFormat& format() const { return format_; }

 private:
  std::filesystem::path path_;
  RunFormat format_;
  std::mutex mutex_;
  std::optional<File> file_;
  std::uintmax_t size_ = 0;
  std::exception_ptr error_;
  std::chrono::steady_clock::time_point synced_;
};

/// Rewrites a file of runs without those of these agents, or removes it if it has no others.
/// Requires that no process is writing it. Throws Error, and then leaves it as it was.
void drop_runs(const std::filesystem::path& path, std::span<const std::string> agents);

/// Names a file of runs after another manifest, if it is still there.
void rename_runs(const std::filesystem::path& path, std::string_view setup);

/// Whether this machine wrote that file of runs.
bool is_from_this_host(const std::filesystem::path& path);

/// The lines of a file of runs. Its functions throw Error.
class RunLines {
 public:
  explicit RunLines(std::filesystem::path path);

  const std::string& header() const { return header_; }
  /// The next line is the one that begins there.
  void seek(std::int64_t offset);
  /// Moves to the next line, if there is one.
  bool next();
  /// As it was written, should its file have passed through Windows.
  std::string_view line() const;
  std::int64_t offset() const { return offset_; }
  std::int64_t next_offset() const { return next_offset_; }
  bool has_line_end() const { return !file_.eof(); }

 private:
  std::filesystem::path path_;
  std::vector<char> buffer_ = std::vector<char>(1 << 18);
  std::ifstream file_;
  std::string header_;
  std::string line_;
  std::int64_t offset_ = 0;
  std::int64_t next_offset_ = 0;
};

}  // namespace lapsrl::detail
