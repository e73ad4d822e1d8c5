#pragma once

// For fuzzers whose input is, or holds, a file in the format of docs/saving.md.

#include "fuzz/mutator.hpp"
#include "tests/support/forgery.hpp"

namespace lapsrl::fuzz {

/// `bytes` with the length and the checksum that fit them, if they have room for those.
inline std::string sealed(std::string bytes) {
  if (bytes.size() < 32) return bytes;
  detail::put_word(bytes.size(), &bytes[16]);
  return testing::resealed(std::move(bytes));
}

/// Gives a value other bytes, or removes an entry, and corrects the lengths around it.
inline void reshape(std::string& bytes, const std::vector<testing::SavedEntry>& entries, Rng& rng) {
  const testing::SavedEntry& entry = entries[rng.index(std::ssize(entries))];
  const bool removes = entry.type == testing::section_type || rng.uniform() < 0.1;
  const std::size_t start = removes ? entry.start : entry.content;
  std::string content = bytes.substr(start, entry.end - start);
  const std::size_t old_size = content.size();
  if (removes) {
    content.clear();
  } else {
    content = mutated_bytes(content);
    const std::size_t size = content.size();
    content.resize(rng.uniform() < 0.5 ? old_size : entry.type == 3 ? size : size / 8 * 8);
  }
  for (const testing::SavedEntry& outer : entries) {
    if (outer.start > entry.start || outer.end < entry.end) continue;
    detail::put_word(outer.end - outer.content - old_size + content.size(),
                     &bytes[outer.content - 8]);
  }
  bytes.replace(start, old_size, content);
}

/// Random bytes would nearly always break a length, so this changes one entry at a time.
inline std::string mutated_archive(std::string bytes, Rng& rng) {
  const std::vector<testing::SavedEntry> entries = testing::entries_of(bytes);
  if (entries.empty()) return mutated_bytes(std::move(bytes));
  (rng.uniform() < 0.5 ? testing::mutate : reshape)(bytes, entries, rng);
  return bytes;
}

}  // namespace lapsrl::fuzz
