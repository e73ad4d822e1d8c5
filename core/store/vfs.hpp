#pragma once

namespace lapsrl::detail {

/// Registers the VFS through which SQLite opens stores, and returns its name.
///
/// SQLite's own takes POSIX locks, so it is safe only while no other code in the process opens the
/// file. But Python's sqlite3 may be a second copy of SQLite, and a backup may copy the file. This
/// one locks the same bytes by the same rules, through SharedFile. So each connection is as a
/// process of its own to every other, whichever SQLite that has. No other connection is changed.
const char* store_vfs();

}  // namespace lapsrl::detail
