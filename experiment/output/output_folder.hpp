#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/core/files.hpp>

namespace lapsrl {

/// Throws InputError unless `folder` is a folder that can be written to, or could be made.
void check_writable_folder(const std::filesystem::path& folder);

struct OutputOptions {
  /// Whether a folder that is not empty may be used.
  bool overwrite = false;
  /// Every file that the command may write, so that overwriting leaves none from an earlier call.
  std::vector<std::string> files;
  /// What the command reads. Even `overwrite` does not replace these.
  std::vector<std::filesystem::path> inputs;
};

/// Where a command puts its files. It never deletes or replaces a file of another name.
class OutputFolder {
 public:
  /// Changes nothing. Throws InputError if the folder cannot or may not be used.
  OutputFolder(std::filesystem::path path, OutputOptions options);

  /// Writes one file atomically and returns its path. The first call makes the folder and removes
  /// the old `files`. Throws Error.
  std::filesystem::path write(std::string_view name, std::string_view bytes);

 private:
  std::filesystem::path path_;
  std::vector<std::string> stale_;
};

}  // namespace lapsrl
