#pragma once

// Edits of a saved file that keep its checksum valid. This reads the format as docs/saving.md
// describes it, and shares no parser with the library.

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/core/storage/words.hpp>
#include <lapsrl/experiment/folder/fingerprint.hpp>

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

/// Every entry, at any depth, up to the first that runs past the end.
inline std::vector<SavedEntry> entries_of(const std::string& bytes) {
  std::vector<SavedEntry> entries;
  for (std::size_t at = 24; at + 8 < bytes.size();) {
    const std::size_t letters = static_cast<unsigned char>(bytes[at]);
    const std::size_t content = at + letters + 10;
    if (content + 8 > bytes.size()) break;
    const std::uint64_t length = detail::word_at(&bytes[content - 8]);
    if (length > bytes.size() - 8 - content) break;
    const SavedEntry& entry = entries.emplace_back(SavedEntry{
        bytes.substr(at + 1, letters), bytes[at + 1 + letters], at, content, content + length});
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

/// Changes one entry: its name, type or length, or a word of it to one that is often mishandled.
inline void mutate(std::string& bytes, const std::vector<SavedEntry>& entries, Rng& rng) {
  constexpr std::array reals = {
      0.0,    -1.0,  0.5,    2.0,      1e-300,    1e99,
      -1e299, 1e308, 5e-324, infinity, -infinity, std::numeric_limits<double>::quiet_NaN()};
  constexpr std::array<Index, 9> integers = {
      0, 1, 2, -1, 33, 100'000, Index{1} << 32, Index{1} << 56, std::numeric_limits<Index>::min()};
  const SavedEntry& entry = entries[rng.index(std::ssize(entries))];
  const auto words = static_cast<Index>(entry.end - entry.content) / 8;
  if (words == 0 || entry.type == section_type || rng.uniform() < 0.1) {
    const std::size_t end = entry.type == section_type ? entry.content : entry.end;
    bytes[entry.start + rng.index(static_cast<Index>(end - entry.start))] =
        static_cast<char>(rng());
    return;
  }
  const bool real = (entry.type == 2 || entry.type == 5) && rng.uniform() < 0.9;
  detail::put_word(real ? std::bit_cast<std::uint64_t>(reals[rng.index(std::ssize(reals))])
                        : integers[rng.index(std::ssize(integers))],
                   &bytes[entry.content + 8 * rng.index(words)]);
}

}  // namespace lapsrl::testing
