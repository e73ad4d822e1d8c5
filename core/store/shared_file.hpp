#pragma once

// A file that processes share through locks on its bytes.
//
// A POSIX lock belongs to a process. It does not exclude other code in that process, and is lost
// when any of that code closes any descriptor of the file. The locks here belong to one open file
// (F_OFD_SETLK). They exclude each other and POSIX locks alike, in any process.

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include <fcntl.h>
#include <sys/stat.h>

namespace lapsrl::detail {

struct ByteRange {
  off_t start = 0;
  off_t size = 0;  ///< 0 reaches past any end.
};

enum class LockKind : short { none = F_UNLCK, shared = F_RDLCK, exclusive = F_WRLCK };

/// Calls throw std::system_error. A forked child has neither the file nor its locks, and can only
/// destroy this.
class SharedFile {
 public:
  /// `flags` and `mode` are those of open(2).
  SharedFile(const std::filesystem::path& path, int flags, mode_t mode = 0);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  /// Releases its own locks, and leaves those that other code in this process has on the file.
  ~SharedFile();

  bool is_writable() const { return is_writable_; }
  struct stat status() const;
  /// Whether `path` leads to this file.
  bool is_at(const std::filesystem::path& path) const;
  /// Gives it the permissions and the owner of `other`, as far as this process may.
  void copy_access(const SharedFile& other);

  /// Returns how many bytes were read, which is fewer only at the end of the file.
  std::size_t read(off_t offset, std::span<char> bytes) const;
  void write(off_t offset, std::span<const char> bytes);
  void resize(off_t size);
  void sync();
  /// These bytes as memory that all processes share. It lasts as long as this.
  char* map(ByteRange range);

  /// Replaces its lock on these bytes. Returns false, and changes nothing, if another's conflicts.
  bool try_lock(ByteRange range, LockKind kind);
  void unlock(ByteRange range) { try_lock(range, LockKind::none); }
  /// The kind of a lock that another has on any of these bytes.
  LockKind lock_of_others(ByteRange range) const;

 private:
  friend struct SharedFiles;

  int descriptor_ = -1;
  bool is_writable_;
  std::vector<std::span<char>> mappings_;
};

}  // namespace lapsrl::detail
