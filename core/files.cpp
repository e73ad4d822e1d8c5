#include <random>

#include <fcntl.h>
#include <fmt/format.h>

#include <lapsrl/core/detail/file.hpp>
#include <lapsrl/core/error.hpp>
#include <lapsrl/core/files.hpp>

namespace lapsrl {

namespace fs = std::filesystem;

namespace {
constexpr std::string_view leftover_suffix = ".lapsrl-partial";
}

std::string detail::unique_word() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

bool detail::is_leftover(const fs::path& path) { return path.native().ends_with(leftover_suffix); }

void detail::make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("could not make {}: {}", folder.string(), error.message()));
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const fs::path partial = folder / fmt::format(".{}.{}{}", path.filename().string(),
                                                detail::unique_word(), leftover_suffix);
  std::error_code error;
  const auto failure = [&] {
    return Error(fmt::format("could not write {}: {}", path.string(), error.message()));
  };
  if (!fs::is_directory(folder, error) && error) throw failure();
  try {
    detail::File file(partial, O_WRONLY | O_CREAT | O_EXCL);
    if (const fs::file_status old = fs::status(path, error); fs::is_regular_file(old)) {
      fs::permissions(partial, old.permissions(), error);
    }
    file.write(bytes);
    file.sync();
    fs::rename(partial, path, error);
    if (error) throw failure();
  } catch (const Error&) {
    fs::remove(partial, error);
    throw;
  }
  detail::File(folder, O_RDONLY).sync();
}

}  // namespace lapsrl
