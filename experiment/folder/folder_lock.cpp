#include <cerrno>
#include <chrono>
#include <thread>
#include <utility>

#include <fcntl.h>

#include <lapsrl/core/random.hpp>
#include <lapsrl/experiment/folder/folder_lock.hpp>

namespace lapsrl::detail {
namespace {

constexpr std::int64_t tables_byte = 0;
constexpr std::int64_t runs_byte = 1;

#ifdef F_OFD_SETLK
constexpr int set_lock = F_OFD_SETLK;  // These also hold between the threads of one process.
#else
constexpr int set_lock = F_SETLK;
#endif

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder, ParallelOptions parallel,
                       std::function<void()> on_wait)
    : file_(folder / file_name, O_RDWR | O_CREAT),
      parallel_(parallel),
      on_wait_(std::move(on_wait)) {}

bool FolderLock::lock_runs(Shard shard) {
  if (shard.count == 1) return set(F_WRLCK, runs_byte);
  set(F_RDLCK, runs_byte);
  // Under 2^31, for old network file systems. Two shards that collide only take turns.
  const auto own_byte = static_cast<std::int64_t>(derive_seed(shard.count, 0, "lock") >> 34);
  set(F_WRLCK, runs_byte + 1 + own_byte + shard.index);
  return false;
}

void FolderLock::lock_tables() { set(F_WRLCK, tables_byte); }

void FolderLock::unlock_tables() { set(F_UNLCK, tables_byte); }

// Polls, since a blocked call would not notice the stop flag.
bool FolderLock::set(short type, std::int64_t byte) {
  struct flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = byte;
  range.l_len = 1;
  for (int tries = 0; ::fcntl(file_.descriptor(), set_lock, &range) != 0; ++tries) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) return false;
    parallel_.check_stop();
    if (tries == 20 && on_wait_) std::exchange(on_wait_, nullptr)();
    std::this_thread::sleep_for(std::chrono::milliseconds(tries < 20 ? 20 : 200));
  }
  return true;
}

}  // namespace lapsrl::detail
