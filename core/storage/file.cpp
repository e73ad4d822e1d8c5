#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/storage/file.hpp>

namespace lapsrl::detail {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0 && errno == EEXIST) throw FileExists(path_.string() + " exists");
  if (descriptor_ < 0) fail("open");
}

File::~File() { ::close(descriptor_); }

std::size_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail("write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string File::read(std::int64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got =
        ::pread(descriptor_, &bytes[filled], size - filled, offset + static_cast<off_t>(filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) fail("read");
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

void File::sync() {
  // EINVAL is from a file system that has nothing to flush to.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

void File::fail(std::string_view verb) const {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("could not {} {}: {}", verb, path_.string(), reason));
}

}  // namespace lapsrl::detail
