#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/storage/file.hpp>
#include <lapsrl/experiment/output/output_folder.hpp>

namespace lapsrl {

namespace fs = std::filesystem;

void check_writable_folder(const fs::path& folder) {
  if (folder.empty()) throw InputError("the output folder's name is empty");
  std::error_code error;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(fs::symlink_status(existing, error)) && existing.has_relative_path()) {
    existing = existing.parent_path();
  }
  const char* problem = !fs::is_directory(existing, error)             ? "is not a folder"
                        : ::access(existing.c_str(), W_OK | X_OK) != 0 ? "is not writable"
                                                                       : nullptr;
  if (problem == nullptr) return;
  throw InputError(
      fmt::format("cannot put results in {}: {} {}", folder.string(), existing.string(), problem));
}

OutputFolder::OutputFolder(fs::path path, OutputOptions options)
    : path_(std::move(path)), stale_(std::move(options.files)) {
  check_writable_folder(path_);
  for (const std::string& name : stale_) {
    for (const fs::path& input : options.inputs) {
      if (std::error_code error; fs::equivalent(path_ / name, input, error)) {
        throw InputError(fmt::format("the results would replace the input {}; choose another --out",
                                     input.string()));
      }
    }
  }
  if (!options.overwrite && fs::exists(path_) && !fs::is_empty(path_)) {
    throw InputError(fmt::format(
        "{} is not empty. Choose another --out, or add --overwrite to replace the results in it",
        path_.string()));
  }
}

fs::path OutputFolder::write(std::string_view name, std::string_view bytes) {
  detail::make_folder(path_);
  write_atomically(path_ / name, bytes);
  for (const std::string& old : std::exchange(stale_, {})) {
    if (old != name) fs::remove(path_ / old);
  }
  return path_ / name;
}

}  // namespace lapsrl
