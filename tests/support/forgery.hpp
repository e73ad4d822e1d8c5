#pragma once

// Edits of a saved file that keep its checksum valid. This reads the format as docs/saving.md
// describes it, and shares no parser with the library.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <lapsrl/core/detail/words.hpp>
#include <lapsrl/experiment/folder/detail/fingerprint.hpp>

namespace lapsrl::testing {

/// `bytes` with the checksum that fits them.
inline std::string resealed(std::string bytes) {
  const std::size_t covered = bytes.size() - 8;
  const std::string digits = detail::fingerprint(std::string_view(bytes).substr(0, covered));
  detail::put_word(std::stoull(digits, nullptr, 16), &bytes[covered]);
  return bytes;
}

inline constexpr char section_type = 6;

struct SavedEntry {
  std::string name;
  char type;
  /// Offsets of the entry, of its content and of its end.
  std::size_t start;
  std::size_t content;
  std::size_t end;
};

/// Every entry, at any depth.
inline std::vector<SavedEntry> entries_of(const std::string& bytes) {
  std::vector<SavedEntry> entries;
  for (std::size_t at = 24; at < bytes.size() - 8;) {
    const std::size_t letters = static_cast<unsigned char>(bytes[at]);
    const std::size_t content = at + letters + 10;
    const SavedEntry& entry =
        entries.emplace_back(SavedEntry{bytes.substr(at + 1, letters), bytes[at + 1 + letters], at,
                                        content, content + detail::word_at(&bytes[content - 8])});
    at = entry.type == section_type ? content : entry.end;
  }
  return entries;
}

/// The content of each value outside the caches, by its place.
inline std::map<std::string, std::string> lasting_values(const std::string& bytes) {
  std::map<std::string, std::string> values;
  std::vector<SavedEntry> sections;
  std::size_t cache_end = 0;
  for (const SavedEntry& entry : entries_of(bytes)) {
    while (!sections.empty() && sections.back().end <= entry.start) sections.pop_back();
    if (entry.name == "#") cache_end = std::max(cache_end, sections.back().end);
    if (entry.type == section_type) sections.push_back(entry);
    if (entry.type == section_type || entry.start < cache_end) continue;
    std::string place;
    for (const SavedEntry& section : sections) place.append(section.name).append(".");
    values[place.append(entry.name)] = bytes.substr(entry.content, entry.end - entry.content);
  }
  return values;
}

/// The file as another release would see it: with no cache that it can use.
inline std::string with_foreign_caches(std::string bytes) {
  for (const SavedEntry& entry : entries_of(bytes)) {
    if (entry.name == "#") bytes[entry.content] ^= 1;
  }
  return resealed(bytes);
}

}  // namespace lapsrl::testing
