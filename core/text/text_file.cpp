#include <array>
#include <cerrno>
#include <span>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/text/encoding.hpp>
#include <lapsrl/core/text/text_file.hpp>

namespace lapsrl {
namespace {

/// A file, a pipe or a device that is open for reading.
class Input {
 public:
  // A blocking open() of a named pipe would wait for a writer for ever.
  explicit Input(const std::filesystem::path& path)
      : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw InputError(std::generic_category().message(errno));
    constexpr int patience_ms = 2000;
    await(patience_ms);
  }
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;
  ~Input() { ::close(descriptor_); }

  /// Fills the start of `room`, and returns that. It is empty at the end.
  std::string_view read(std::span<char> room) const {
    for (;; await(-1)) {
      const ssize_t got = ::read(descriptor_, room.data(), room.size());
      if (got >= 0) return {room.data(), static_cast<std::size_t>(got)};
      if (errno != EAGAIN && errno != EINTR) {
        throw InputError(std::generic_category().message(errno));
      }
    }
  }

 private:
  void await(int milliseconds) const {
    pollfd request{.fd = descriptor_, .events = POLLIN};
    ::poll(&request, 1, milliseconds);
  }

  int descriptor_;
};

std::string read_text_bytes(const std::filesystem::path& path, std::uintmax_t max_bytes,
                            const Decoding& decoding) {
  std::error_code no_size;
  if (std::filesystem::is_directory(path, no_size))
    throw InputError("this is a folder, not a file");
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= max_bytes) return;
    throw InputError(fmt::format("the file is over the limit of {} bytes", max_bytes));
  };
  const Input input(path);
  std::string bytes;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    bytes.reserve(size);
  }
  for (std::array<char, 65536> room{};;) {
    const std::string_view chunk = input.read(room);
    if (chunk.empty()) break;
    // A pipe or a device has no size to ask for, and may never end. In any encoding, this many zero
    // bytes in a row hold a NUL.
    constexpr std::array<char, 8> zeros{};
    if (chunk.find(zeros.data(), 0, zeros.size()) != chunk.npos) detail::refuse_binary(decoding);
    const std::size_t size = bytes.size() + chunk.size();
    check_size(size);
    // Doubling near the limit would hold it twice over.
    if (size > bytes.capacity() && size > max_bytes / 4) bytes.reserve(max_bytes);
    bytes.append(chunk);
  }
  if (bytes.empty() && std::filesystem::is_fifo(path, no_size)) {
    throw InputError("nothing was written to this pipe");
  }
  return bytes;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::uintmax_t max_bytes,
                           const Decoding& decoding) {
  try {
    return decode_text(read_text_bytes(path, max_bytes, decoding), decoding);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace lapsrl
