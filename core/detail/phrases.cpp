#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/core/detail/phrases.hpp>

namespace lapsrl {
namespace {

/// Levenshtein's distance, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (shown.size() > longest && starts_character) return shown + "...'";
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown + "'";
}

std::string suggest(std::string_view word, std::span<const std::string> valid) {
  constexpr std::size_t most_listed = 30;
  if (valid.empty()) return "None is expected here.";
  word = word.substr(0, 100);
  const std::string& nearest = *std::ranges::min_element(
      valid, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
  const bool close = 2 * edit_distance(word, nearest) <= std::max(word.size(), nearest.size());
  return fmt::format("{}Valid: {}{}", close ? "Did you mean " + quote(nearest) + "? " : "",
                     join(valid.first(std::min(valid.size(), most_listed))),
                     valid.size() > most_listed ? ", ..." : ".");
}

}  // namespace lapsrl
