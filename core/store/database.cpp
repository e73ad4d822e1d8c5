#include <algorithm>
#include <cstring>
#include <mutex>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <pthread.h>
#include <sqlite3.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/storage/forks.hpp>
#include <lapsrl/core/store/database.hpp>
#include <lapsrl/core/store/shared_file.hpp>
#include <lapsrl/core/store/vfs.hpp>

namespace lapsrl::detail {
namespace {

using namespace std::chrono_literals;

/// The log is copied into the file at this many pages. That waits for the disk, and under one
/// commit in a thousand does it.
constexpr int checkpoint_frames = 4000;

struct Connections {
  std::mutex lock;
  std::set<Database*> all;
  bool has_leaked = false;  ///< Whether one came through a fork in the middle of its work.
};

Connections& connections() {
  // It must outlast every static Database. Its lock is never held for long.
  static Connections* const known = [] {
    ::pthread_atfork([] { connections().lock.lock(); }, [] { connections().lock.unlock(); },
                     [] { connections().lock.unlock(); });
    return new Connections;
  }();
  return *known;
}

// A fork takes this lock after every ForkSafeMutex, whose holder may need it, and before that of
// the shared files, which a closing connection needs. See shared_file.cpp.
[[gnu::constructor(102)]] void register_connections() { connections(); }

}  // namespace

/// Marks a call into SQLite other than a Query.
class Database::Work {
 public:
  explicit Work(Database& database) : database_(database) { ++database_.work_; }
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work() { --database_.work_; }

 private:
  Database& database_;
};

bool is_sqlite_file(const std::filesystem::path& path) {
  constexpr std::string_view magic("SQLite format 3\0", 16);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(magic.size(), ' ');
  try {
    SharedFile(path, O_RDONLY).read(0, start);
  } catch (const std::system_error&) {
    return false;  // Whoever reads it next gives the reason.
  }
  return start == magic;
}

Query::Query(Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement) {
  ++database_.work_;
}
Query::Query(Query&& other) noexcept
    : database_(other.database_),
      statement_(std::exchange(other.statement_, nullptr)),
      bound_(other.bound_) {
  ++database_.work_;
}
Query::~Query() {
  sqlite3_reset(statement_);
  --database_.work_;
}

void Query::bind(std::int64_t value) {
  database_.check(sqlite3_bind_int64(statement_, ++bound_, value));
}
void Query::bind(double value) {
  database_.check(sqlite3_bind_double(statement_, ++bound_, value));
}
void Query::bind(std::nullopt_t /*none*/) {
  database_.check(sqlite3_bind_null(statement_, ++bound_));
}

// A null pointer, which an empty view may have, would be bound as NULL.
void Query::bind(std::string_view text) {
  database_.check(sqlite3_bind_text64(statement_, ++bound_, text.empty() ? "" : text.data(),
                                      text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}
void Query::bind(Blob blob) {
  database_.check(sqlite3_bind_blob64(statement_, ++bound_,
                                      blob.bytes.empty() ? "" : blob.bytes.data(),
                                      blob.bytes.size(), SQLITE_TRANSIENT));
}

bool Query::next() {
  const int code = sqlite3_step(statement_);
  database_.check(code);
  return code == SQLITE_ROW;
}

bool Query::is_null(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}
Index Query::integer(int column) const { return sqlite3_column_int64(statement_, column); }
double Query::real(int column) const { return sqlite3_column_double(statement_, column); }

std::string_view Query::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

// SQLite gives a meaning to names such as ":memory:" and "file:a", but to no absolute one.
Database::Database(const std::filesystem::path& path, const DatabaseOptions& options)
    : path_(std::filesystem::absolute(path)),
      options_(options),
      forks_(count_forks()),
      patience_(options.timeout) {
  const std::scoped_lock held(connections().lock);
  connections().all.insert(this);
}

Database::~Database() {
  const std::scoped_lock held(connections().lock);
  drop_inherited();
  disconnect();
  connections().all.erase(this);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  std::string message = fmt::format("{}: {}", path_.string(), sqlite3_errmsg(handle_));
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_ERROR ||
      code == SQLITE_CONSTRAINT)
    throw InputError(message + ", so it is damaged or no store");
  if (code == SQLITE_TOOBIG) throw InputError(message);
  if (code == SQLITE_BUSY) {
    message += fmt::format(" by another connection, for longer than the timeout of {} s",
                           options_.timeout);
  } else if (const int cause = sqlite3_system_errno(handle_);
             cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    message += fmt::format(" ({})", std::generic_category().message(cause));
  }
  throw StoreError(message);
}

// A child has none of its parent's files and locks, so it connects anew. A connection that was at
// work may be half changed, and may hold mutexes of SQLite that every other connection needs.
void Database::drop_inherited() {
  for (Database* each : connections().all) {
    if (each->forks_ == count_forks()) continue;
    if (each->is_at_work()) {
      connections().has_leaked = true;
      each->handle_ = nullptr;
      each->statements_.clear();
    }
    if (each->handle_ != nullptr)
      sqlite3_db_config(each->handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    each->disconnect();
    each->forks_ = count_forks();
  }
}

bool Database::is_at_work() const {
  return work_ > 0 || (handle_ != nullptr && sqlite3_get_autocommit(handle_) == 0);
}

sqlite3* Database::handle() {
  if (forks_ == count_forks() && handle_ != nullptr) return handle_;
  {
    const std::scoped_lock held(connections().lock);
    drop_inherited();
    if (connections().has_leaked) {
      throw StoreError(
          path_.string() +
          ": this process was forked while a store was being opened or read, so it can use none");
    }
  }
  const Work work(*this);
  try {
    connect();
  } catch (...) {
    disconnect();
    throw;
  }
  return handle_;
}

void Database::connect() {
  const bool creates = options_.creates && !is_shared_;
  check(sqlite3_open_v2(
      path_.c_str(), &handle_,
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (creates ? SQLITE_OPEN_CREATE : 0),
      store_vfs()));
  sqlite3_busy_handler(
      handle_,
      [](void* self, int attempts) {
        return static_cast<Database*>(self)->waits(attempts) ? 1 : 0;
      },
      this);
  sqlite3_wal_hook(
      handle_,
      [](void* self, sqlite3* /*handle*/, const char* /*name*/, int frames) {
        static_cast<Database*>(self)->checkpoint(frames);
        return SQLITE_OK;
      },
      this);
  execute("PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = 33554432");
  execute(options_.syncs ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
}

void Database::disconnect() noexcept {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  statements_.clear();
  sqlite3_close_v2(std::exchange(handle_, nullptr));
}

void Database::share() {
  handle();
  const Work work(*this);
  // Where two connections make this change at once, SQLite fails one without waiting.
  int code = SQLITE_BUSY;
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  while ((code = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr)) ==
             SQLITE_BUSY &&
         std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
  check(code);
  is_shared_ = true;
}

// SQLite's own pauses begin at a millisecond, which is dozens of transactions.
bool Database::waits(int attempts) {
  const auto now = std::chrono::steady_clock::now();
  if (attempts == 0) waiting_since_ = now;
  if (now - waiting_since_ >= patience_) return false;
  std::this_thread::sleep_for(
      std::clamp<std::chrono::nanoseconds>((now - waiting_since_) / 16, 10us, 1ms));
  return true;
}

// While others keep writing, a passive checkpoint never reaches the log's end, so the log would
// only grow. It does the bulk, and a second one holds the writers back for the rest.
void Database::checkpoint(int frames) {
  if (frames < tried_frames_) tried_frames_ = 0;
  if (frames < tried_frames_ + checkpoint_frames) return;
  int copied = 0;
  const int code =
      sqlite3_wal_checkpoint_v2(handle_, nullptr, SQLITE_CHECKPOINT_PASSIVE, nullptr, &copied);
  if (code == SQLITE_BUSY) return;  // Another connection is at it.
  tried_frames_ = frames;
  if (code != SQLITE_OK || copied < frames / 2)
    return;  // The disk is full, or a long read goes on.
  const auto usual = std::exchange(patience_, 5ms);
  if (sqlite3_wal_checkpoint_v2(handle_, nullptr, SQLITE_CHECKPOINT_RESTART, nullptr, nullptr) ==
      SQLITE_OK)
    tried_frames_ = 0;
  patience_ = usual;
}

sqlite3_stmt* Database::prepared(const char* sql) {
  sqlite3* const connection = handle();
  sqlite3_stmt*& statement = statements_[sql];
  if (statement != nullptr) return statement;
  const Work work(*this);
  check(sqlite3_prepare_v3(connection, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  return statement;
}

void Database::execute(const char* script) {
  sqlite3* const connection = handle();
  const Work work(*this);
  check(sqlite3_exec(connection, script, nullptr, nullptr, nullptr));
}

void Database::require_in_place() {
  int has_moved = 0;
  sqlite3_file_control(handle(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved != 0) throw StoreError(path_.string() + ": the store has been deleted or moved");
}

void Database::roll_back() noexcept {
  if (handle_ != nullptr && sqlite3_get_autocommit(handle_) == 0)
    sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace lapsrl::detail
