#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <lapsrl/core/store/shared_file.hpp>

namespace lapsrl::detail {
namespace {

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

/// Makes a system call until no signal interrupts it. Throws if it fails.
auto system_call(auto call, auto... arguments) {
  while (true) {
    if (const auto result = call(arguments...); result >= 0) return result;
    if (errno != EINTR) throw_errno();
  }
}

struct flock lock_request(ByteRange range, LockKind kind) {
  struct flock request{};
  request.l_type = static_cast<short>(kind);
  request.l_whence = SEEK_SET;
  request.l_start = range.start;
  request.l_len = range.size;
  return request;
}

bool is_locked_by_others(int descriptor) {
  struct flock request = lock_request({}, LockKind::exclusive);
  return ::fcntl(descriptor, F_OFD_GETLK, &request) == 0 && request.l_type != F_UNLCK;
}

bool is_file_at(int descriptor, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(descriptor, &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/// In a program that has closed a standard stream, whatever is printed would go into the file.
int open_above_streams(const std::filesystem::path& path, int flags, mode_t mode) {
  const int descriptor = system_call(::open, path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor > STDERR_FILENO) return descriptor;
  const int higher = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::close(descriptor);
  if (higher < 0) throw_errno();
  return higher;
}

}  // namespace

/// The descriptors of this process. Closing one would drop the POSIX locks that other code here has
/// on its file, such as Python's sqlite3. So it is kept as a spare while the file has any lock, and
/// is used again, so that spares do not pile up.
struct SharedFiles {
  static SharedFiles& instance() {
    // It must outlast every static SharedFile.
    static SharedFiles* const files = [] {
      ::pthread_atfork([] { instance().lock.lock(); }, [] { instance().lock.unlock(); },
                       [] {
                         instance().leave_to_parent();
                         instance().lock.unlock();
                       });
      return new SharedFiles;
    }();
    return *files;
  }

  int take(const std::filesystem::path& path, int flags, mode_t mode) {
    const auto spare = std::ranges::find_if(spares, [&](int each) {
      return (::fcntl(each, F_GETFL) & O_ACCMODE) == (flags & O_ACCMODE) && is_file_at(each, path);
    });
    if (spare == spares.end()) return open_above_streams(path, flags, mode);
    const int descriptor = *spare;
    spares.erase(spare);
    return descriptor;
  }

  void give_back(int descriptor) {
    struct flock everything = lock_request({}, LockKind::none);
    ::fcntl(descriptor, F_OFD_SETLK, &everything);
    spares.push_back(descriptor);
    std::erase_if(spares, [](int each) {
      if (is_locked_by_others(each)) return false;
      ::close(each);
      return true;
    });
  }

  // A child shares its parent's open files, through descriptors and mappings alike. It could
  // release the parent's locks, and would keep them held after the parent's death. Blank memory
  // replaces each mapping, as its user may still have the address.
  void leave_to_parent() {
    for (SharedFile* file : in_use) {
      if (file->descriptor_ >= 0) ::close(std::exchange(file->descriptor_, -1));
      for (const std::span<char> mapping : file->mappings_) {
        std::ignore = ::mmap(mapping.data(), mapping.size(), PROT_READ | PROT_WRITE,
                             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      }
    }
    for (const int spare : spares) ::close(spare);
    spares.clear();
  }

  std::mutex lock;  ///< Of these, and of each file's mappings. It is held throughout a fork.
  std::set<SharedFile*> in_use;
  std::vector<int> spares;
};

// A fork takes locks in the reverse of the order in which their handlers were registered. This lock
// is taken under the others, so its handlers come first, even before those of a static agent.
[[gnu::constructor(101)]] static void register_shared_files() { SharedFiles::instance(); }

SharedFile::SharedFile(const std::filesystem::path& path, int flags, mode_t mode)
    : is_writable_((flags & O_ACCMODE) != O_RDONLY) {
  SharedFiles& files = SharedFiles::instance();
  const std::scoped_lock held(files.lock);
  descriptor_ = files.take(path, flags, mode);
  files.in_use.insert(this);
}

SharedFile::~SharedFile() {
  SharedFiles& files = SharedFiles::instance();
  const std::scoped_lock held(files.lock);
  files.in_use.erase(this);
  for (const std::span<char> mapping : mappings_) ::munmap(mapping.data(), mapping.size());
  if (descriptor_ >= 0) files.give_back(descriptor_);
}

struct stat SharedFile::status() const {
  struct stat found{};
  system_call(::fstat, descriptor_, &found);
  return found;
}

bool SharedFile::is_at(const std::filesystem::path& path) const {
  return is_file_at(descriptor_, path);
}

void SharedFile::copy_access(const SharedFile& other) {
  const struct stat wanted = other.status();
  std::ignore = ::fchmod(descriptor_, wanted.st_mode & ACCESSPERMS);
  std::ignore = ::fchown(descriptor_, wanted.st_uid, wanted.st_gid);
}

std::size_t SharedFile::read(off_t offset, std::span<char> bytes) const {
  std::span<char> left = bytes;
  while (!left.empty()) {
    const ssize_t count = system_call(::pread, descriptor_, left.data(), left.size(), offset);
    if (count == 0) break;
    left = left.subspan(count);
    offset += count;
  }
  return bytes.size() - left.size();
}

void SharedFile::write(off_t offset, std::span<const char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = system_call(::pwrite, descriptor_, bytes.data(), bytes.size(), offset);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void SharedFile::resize(off_t size) { system_call(::ftruncate, descriptor_, size); }
void SharedFile::sync() { system_call(::fsync, descriptor_); }

char* SharedFile::map(ByteRange range) {
  const off_t lead = range.start % ::sysconf(_SC_PAGESIZE);  // A mapping starts on a page.
  const auto size = static_cast<std::size_t>(lead + range.size);
  const std::scoped_lock held(SharedFiles::instance().lock);
  void* const start = ::mmap(nullptr, size, is_writable_ ? PROT_READ | PROT_WRITE : PROT_READ,
                             MAP_SHARED, descriptor_, range.start - lead);
  if (start == MAP_FAILED) throw_errno();
  return mappings_.emplace_back(static_cast<char*>(start), size).data() + lead;
}

bool SharedFile::try_lock(ByteRange range, LockKind kind) {
  struct flock request = lock_request(range, kind);
  if (::fcntl(descriptor_, F_OFD_SETLK, &request) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_errno();
  return false;
}

LockKind SharedFile::lock_of_others(ByteRange range) const {
  struct flock request = lock_request(range, LockKind::exclusive);
  system_call(::fcntl, descriptor_, F_OFD_GETLK, &request);
  return static_cast<LockKind>(request.l_type);
}

}  // namespace lapsrl::detail
