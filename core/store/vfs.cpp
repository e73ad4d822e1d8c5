// The rules of locking are those of sqlite.org/lockingv3.html and sqlite.org/walformat.html.

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

#include <sqlite3.h>
#include <unistd.h>

#include <lapsrl/core/store/shared_file.hpp>
#include <lapsrl/core/store/vfs.hpp>

namespace lapsrl::detail {
namespace {

// Of the database's file.
constexpr ByteRange pending_byte{0x4000'0000, 1};
constexpr ByteRange reserved_byte{0x4000'0001, 1};
constexpr ByteRange shared_bytes{0x4000'0002, 510};

// Of the index of its write-ahead log, the file that ends in -shm.
constexpr off_t first_index_lock = 120;
constexpr ByteRange index_users_byte{128, 1};

constexpr int disk_block = 4096;

/// As SQLite does, this opens for reading what may not be written.
std::unique_ptr<SharedFile> open_as_permitted(const std::string& path, int flags, mode_t mode) {
  try {
    return std::make_unique<SharedFile>(path, flags, mode);
  } catch (const std::system_error& error) {
    const bool is_forbidden = error.code() == std::errc::permission_denied ||
                              error.code() == std::errc::operation_not_permitted ||
                              error.code() == std::errc::read_only_file_system;
    if (!is_forbidden || ::access(path.c_str(), R_OK) != 0) throw;
    return std::make_unique<SharedFile>(path, flags & ~(O_ACCMODE | O_CREAT));
  }
}

/// One connection's database file and index. The methods are those of sqlite3_io_methods.
class DatabaseFile : public sqlite3_file {
 public:
  DatabaseFile(const char* path, bool creates)
      : sqlite3_file{},
        path_(path),
        file_(open_as_permitted(path_, O_RDWR | (creates ? O_CREAT : 0), 0644)) {}

  bool is_writable() const { return file_->is_writable(); }

  int read(void* start, int size, sqlite3_int64 offset) {
    const std::span bytes(static_cast<char*>(start), size);
    const std::span missing = bytes.subspan(file_->read(offset, bytes));
    std::ranges::fill(missing, 0);
    return missing.empty() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  }

  int write(const void* start, int size, sqlite3_int64 offset) {
    file_->write(offset, std::span(static_cast<const char*>(start), size));
    return SQLITE_OK;
  }

  int truncate(sqlite3_int64 size) {
    file_->resize(size);
    return SQLITE_OK;
  }

  int sync(int /*flags*/) {
    file_->sync();
    return SQLITE_OK;
  }

  int file_size(sqlite3_int64* size) {
    *size = file_->status().st_size;
    return SQLITE_OK;
  }

  int control(int request, void* answer) {
    if (request != SQLITE_FCNTL_HAS_MOVED) return SQLITE_NOTFOUND;
    *static_cast<int*>(answer) = file_->is_at(path_) ? 0 : 1;
    return SQLITE_OK;
  }

  int lock(int level) {
    if (level <= level_) return SQLITE_OK;
    if (level == SQLITE_LOCK_SHARED) {
      // A writer that waits holds the pending byte, to keep new readers out.
      if (!file_->try_lock(pending_byte, LockKind::shared)) return SQLITE_BUSY;
      if (file_->try_lock(shared_bytes, LockKind::shared)) level_ = level;
      file_->unlock(pending_byte);
    } else if (level == SQLITE_LOCK_RESERVED) {
      if (file_->try_lock(reserved_byte, LockKind::exclusive)) level_ = level;
    } else if (file_->try_lock(pending_byte, LockKind::exclusive)) {
      level_ = file_->try_lock(shared_bytes, LockKind::exclusive) ? level : SQLITE_LOCK_PENDING;
    }
    return level_ == level ? SQLITE_OK : SQLITE_BUSY;
  }

  int unlock(int level) {
    if (level >= level_) return SQLITE_OK;
    file_->try_lock(shared_bytes, level == SQLITE_LOCK_SHARED ? LockKind::shared : LockKind::none);
    file_->unlock(reserved_byte);
    file_->unlock(pending_byte);
    level_ = level;
    return SQLITE_OK;
  }

  int check_reserved(int* is_reserved) {
    *is_reserved =
        level_ > SQLITE_LOCK_SHARED || file_->lock_of_others(reserved_byte) != LockKind::none;
    return SQLITE_OK;
  }

  int map_index(int region, int size, int extends, void volatile** memory) {
    *memory = nullptr;
    if (!has_joined_index_) {
      if (const int code = join_index(); code != SQLITE_OK) return code;
    }
    const off_t end = off_t{region + 1} * size;
    if (extends != 0 && index_->is_writable()) extend_index(end);
    if (index_->status().st_size >= end) {
      while (std::ssize(regions_) <= region)
        regions_.push_back(index_->map({std::ssize(regions_) * size, size}));
      *memory = regions_[region];
    }
    return index_->is_writable() ? SQLITE_OK : SQLITE_READONLY;
  }

  int lock_index(int first, int count, int flags) {
    if (!index_) return SQLITE_IOERR_SHMLOCK;
    const LockKind kind = (flags & SQLITE_SHM_UNLOCK) != 0   ? LockKind::none
                          : (flags & SQLITE_SHM_SHARED) != 0 ? LockKind::shared
                                                             : LockKind::exclusive;
    return index_->try_lock({first_index_lock + first, count}, kind) ? SQLITE_OK : SQLITE_BUSY;
  }

  int leave_index(int deletes) {
    if (index_ && deletes != 0) ::unlink(index_path().c_str());
    regions_.clear();
    index_.reset();
    has_joined_index_ = false;
    return SQLITE_OK;
  }

 private:
  std::string index_path() const { return path_ + "-shm"; }

  /// An index without a user may be left from a crash. Its first user empties it, and SQLite then
  /// builds it from the log. One who may only read still locks it, and asks again later.
  int join_index() {
    if (!index_) {
      index_ = open_as_permitted(index_path(), O_RDWR | O_CREAT | O_NOFOLLOW,
                                 file_->status().st_mode & ACCESSPERMS);
    }
    const LockKind users = index_->lock_of_others(index_users_byte);
    if (users == LockKind::exclusive) return SQLITE_BUSY;
    if (users == LockKind::none) {
      if (!index_->is_writable()) return SQLITE_READONLY_CANTINIT;
      if (!index_->try_lock(index_users_byte, LockKind::exclusive)) return SQLITE_BUSY;
      index_->resize(0);
      index_->copy_access(*file_);  // Whoever may use the store needs its index.
    }
    has_joined_index_ = index_->try_lock(index_users_byte, LockKind::shared);
    return has_joined_index_ ? SQLITE_OK : SQLITE_BUSY;
  }

  /// Writes to each new block. On a full disk, the first use of a mapped hole would be a SIGBUS.
  void extend_index(off_t end) {
    constexpr char zero = 0;
    for (off_t block = index_->status().st_size / disk_block; block < end / disk_block; ++block)
      index_->write((block + 1) * disk_block - 1, {&zero, 1});
  }

  std::string path_;
  std::unique_ptr<SharedFile> file_;
  int level_ = SQLITE_LOCK_NONE;
  std::unique_ptr<SharedFile> index_;
  bool has_joined_index_ = false;
  std::vector<char*> regions_;
};

/// What `call` returns, or the code for what it throws. SQLite reads the cause from errno.
int result_code(int failure, auto call) noexcept {
  try {
    return call();
  } catch (const std::system_error& error) {
    errno = error.code().value();
    return error.code() == std::errc::no_space_on_device ? SQLITE_FULL : failure;
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  }
}

template <auto method, int failure, class... Arguments>
int file_method(sqlite3_file* file, Arguments... arguments) {
  return result_code(failure,
                     [&] { return (static_cast<DatabaseFile*>(file)->*method)(arguments...); });
}

constexpr sqlite3_io_methods file_methods{
    .iVersion = 2,
    .xClose =
        [](sqlite3_file* file) {
          std::destroy_at(static_cast<DatabaseFile*>(file));
          return SQLITE_OK;
        },
    .xRead = file_method<&DatabaseFile::read, SQLITE_IOERR_READ>,
    .xWrite = file_method<&DatabaseFile::write, SQLITE_IOERR_WRITE>,
    .xTruncate = file_method<&DatabaseFile::truncate, SQLITE_IOERR_TRUNCATE>,
    .xSync = file_method<&DatabaseFile::sync, SQLITE_IOERR_FSYNC>,
    .xFileSize = file_method<&DatabaseFile::file_size, SQLITE_IOERR_FSTAT>,
    .xLock = file_method<&DatabaseFile::lock, SQLITE_IOERR_LOCK>,
    .xUnlock = file_method<&DatabaseFile::unlock, SQLITE_IOERR_UNLOCK>,
    .xCheckReservedLock =
        file_method<&DatabaseFile::check_reserved, SQLITE_IOERR_CHECKRESERVEDLOCK>,
    .xFileControl = file_method<&DatabaseFile::control, SQLITE_IOERR>,
    .xSectorSize = [](sqlite3_file*) { return disk_block; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
    .xShmMap = file_method<&DatabaseFile::map_index, SQLITE_IOERR_SHMMAP>,
    .xShmLock = file_method<&DatabaseFile::lock_index, SQLITE_IOERR_SHMLOCK>,
    // GCC warns of std::atomic_thread_fence under ThreadSanitizer.
    .xShmBarrier = [](sqlite3_file*) { __sync_synchronize(); },
    .xShmUnmap = file_method<&DatabaseFile::leave_index, SQLITE_IOERR>};

sqlite3_vfs& unix_vfs() { return *sqlite3_vfs_find("unix"); }

int open_file(sqlite3_vfs* /*vfs*/, const char* path, sqlite3_file* place, int flags,
              int* granted) {
  // Logs, journals and temporary files are never locked.
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0)
    return unix_vfs().xOpen(&unix_vfs(), path, place, flags, granted);
  const int code = result_code(SQLITE_CANTOPEN, [&] {
    auto* const file = new (place) DatabaseFile(path, (flags & SQLITE_OPEN_CREATE) != 0);
    if (granted != nullptr) *granted = file->is_writable() ? flags : SQLITE_OPEN_READONLY;
    return SQLITE_OK;
  });
  place->pMethods = code == SQLITE_OK ? &file_methods : nullptr;
  return code;
}

}  // namespace

const char* store_vfs() {
  static const char* const name = [] {
    static sqlite3_vfs vfs = unix_vfs();
    vfs.zName = "lapsrl";
    vfs.szOsFile = std::max<int>(vfs.szOsFile, sizeof(DatabaseFile));
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
    return vfs.zName;
  }();
  return name;
}

}  // namespace lapsrl::detail
