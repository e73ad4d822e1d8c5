// What surrounds an archive's entries: the magic bytes, the format's version, the length of the
// file, and at the end a checksum of all before it. Every version of the format keeps these four.

#include <fcntl.h>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/files.hpp>
#include <lapsrl/core/storage/file.hpp>
#include <lapsrl/core/storage/words.hpp>
#include <lapsrl/core/version.hpp>

namespace lapsrl {
namespace {

namespace fs = std::filesystem;
using detail::word_at;
using detail::word_size;

constexpr std::string_view magic = "\x89LAPSRL\n";
constexpr std::uint64_t format_version = 1;
constexpr std::size_t version_offset = magic.size();
constexpr std::size_t length_offset = version_offset + word_size;
constexpr std::size_t header_size = length_offset + word_size;

std::uint64_t checksum(std::string_view bytes) { return XXH64(bytes.data(), bytes.size(), 0); }

/// Checks all that the first bytes of a file of this `size` can tell.
void check_header(std::string_view start, std::uint64_t size) {
  if (start.empty()) throw InputError("the file is empty");
  if (!start.starts_with(magic.substr(0, start.size()))) {
    throw InputError("it is not a file that lapsrl saved");
  }
  if (start.size() < header_size || size < header_size + word_size) {
    throw InputError(fmt::format("the file is truncated: it ends after {} bytes", size));
  }
  const std::uint64_t length = word_at(&start[length_offset]);
  if (size < length) {
    throw InputError(fmt::format("the file is truncated: it has {} of its {} bytes", size, length));
  }
  if (size > length) {
    throw InputError(
        fmt::format("the file was altered: it has {} bytes, and was saved with {}", size, length));
  }
}

/// The entries, once all around them is checked.
std::string_view unwrap(std::string_view bytes) {
  check_header(bytes, bytes.size());
  const std::string_view covered = bytes.substr(0, bytes.size() - word_size);
  const bool whole = checksum(covered) == word_at(&bytes[covered.size()]);
  const std::uint64_t format = word_at(&bytes[version_offset]);
  if (format > format_version) {
    throw InputError(fmt::format(
        "the file {}needs a newer lapsrl: its format is version {}, and lapsrl {} reads up to {}",
        whole ? "" : "was altered, or ", format, version(), format_version));
  }
  if (!whole) throw InputError("the file was altered or damaged: its checksum does not match");
  if (format == 0) throw InputError("the file was altered: there is no format version 0");
  return covered.substr(header_size);
}

std::string read_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw InputError(error.message());
  if (fs::is_directory(status)) throw InputError("it is a folder");
  if (!fs::is_regular_file(status)) throw InputError("it is not a regular file");
  // The size is that of the open file, as a save may replace the path at any time.
  const detail::File file(path, O_RDONLY);
  const std::size_t size = file.size();
  check_header(file.read(0, header_size), size);
  return file.read(0, size);
}

}  // namespace

std::string Archive::to_bytes(std::string_view kind, const Body& body) {
  std::string bytes(magic);
  detail::append_word(format_version, bytes);
  detail::append_word(0, bytes);
  Archive archive(nullptr, "", &bytes);
  archive.same("object", kind);
  body(archive);
  archive.index(std::string_view(bytes).substr(header_size));
  detail::put_word(bytes.size() + word_size, &bytes[length_offset]);
  detail::append_word(checksum(bytes), bytes);
  return bytes;
}

void Archive::from_bytes(std::string_view bytes, std::string_view kind, const Body& body) {
  Archive archive(nullptr, "", nullptr);
  archive.index(unwrap(bytes));
  archive.same("object", kind);
  body(archive);
}

void Archive::save(const fs::path& path, std::string_view kind, const Body& body) {
  std::string bytes;
  try {
    if (!path.has_filename()) throw InputError("the path has no file name");
    bytes = to_bytes(kind, body);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot save {}: {}", path.string(), error.what()));
  }
  write_atomically(path, bytes);
}

void Archive::load(const fs::path& path, std::string_view kind, const Body& body) {
  try {
    from_bytes(read_file(path), kind, body);
  } catch (const Error& error) {
    throw InputError(fmt::format("cannot load {}: {}", path.string(), error.what()));
  }
}

}  // namespace lapsrl
