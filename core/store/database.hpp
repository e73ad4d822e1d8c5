#pragma once

// A connection to an SQLite file that several processes share, through its write-ahead log.

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <unordered_map>

#include <lapsrl/core/index.hpp>

struct sqlite3;
struct sqlite3_stmt;

namespace lapsrl::detail {

/// Whether this is a regular file that begins as SQLite's do.
bool is_sqlite_file(const std::filesystem::path& path);

struct DatabaseOptions {
  bool creates = false;
  /// Seconds to wait for a lock.
  double timeout = 5;
  /// Whether each commit waits for the disk.
  bool syncs = false;
};

/// Bytes that are bound as a BLOB, where a std::string_view is bound as TEXT.
struct Blob {
  std::string_view bytes;
};

class Database;

/// A statement that is being run. Its values last until the next row.
class Query {
 public:
  Query(Database& database, sqlite3_stmt* statement);
  Query(Query&& other) noexcept;
  ~Query();

  /// Each binds the next parameter. Bytes are copied.
  void bind(std::int64_t value);
  void bind(double value);
  void bind(std::string_view text);
  void bind(Blob blob);
  void bind(std::nullopt_t none);
  template <class T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bind(std::nullopt);
  }

  /// Steps to the next row, and returns whether there is one.
  bool next();
  bool is_null(int column) const;
  Index integer(int column) const;
  double real(int column) const;
  std::string_view bytes(int column) const;

 private:
  Database& database_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
};

/// One thread may use it at a time. Calls throw InputError for a file that is no sound database,
/// and StoreError for any other fault.
class Database {
 public:
  Database(const std::filesystem::path& path, const DatabaseOptions& options);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::filesystem::path& path() const { return path_; }

  /// Turns on the write-ahead log, which lasts in the file. Call it once the file is known to be
  /// ours.
  void share();

  /// `sql` is a literal, which is compiled once. Values reach it only as parameters.
  Query query(const char* sql, const auto&... values) {
    Query running(*this, prepared(sql));
    (running.bind(values), ...);
    return running;
  }
  void run(const char* sql, const auto&... values) { query(sql, values...).next(); }
  /// Runs several statements.
  void execute(const char* script);
  /// Throws StoreError if the path no longer leads to this file.
  void require_in_place();
  /// Ends a transaction, if a fault has not done so.
  void roll_back() noexcept;

  /// Throws for a result code that is a fault.
  void check(int code) const;

 private:
  friend class Query;
  class Work;

  bool is_at_work() const;
  /// Connects, unless this process has.
  sqlite3* handle();
  void connect();
  void disconnect() noexcept;
  /// Drops every connection that came through a fork. Requires the lock of their list.
  static void drop_inherited();
  sqlite3_stmt* prepared(const char* sql);

  /// SQLite's callbacks: for a lock that is taken, and after a commit.
  bool waits(int attempts);
  void checkpoint(int frames);

  std::filesystem::path path_;
  DatabaseOptions options_;
  sqlite3* handle_ = nullptr;
  std::atomic<std::uint64_t> forks_;  ///< Of the process that made `handle_`.
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
  int work_ = 0;  ///< Queries and other calls that have not ended.
  bool is_shared_ = false;
  std::chrono::duration<double> patience_;
  std::chrono::steady_clock::time_point waiting_since_;
  int tried_frames_ = 0;  ///< The log's length at a checkpoint that readers kept from finishing.
};

}  // namespace lapsrl::detail
