#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/core/text/lookalikes.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

/// Levenshtein's distance.
std::size_t edit_distance(std::u32string_view a, std::u32string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char32_t letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string join(std::span<const std::string> words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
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
  const auto looks = [](std::string_view name) {
    constexpr std::size_t most_compared = 100;
    return detail::appearance(name).substr(0, most_compared);
  };
  const std::u32string seen = looks(word);
  const auto distance = [&](const std::string& name) { return edit_distance(seen, looks(name)); };
  std::vector<std::size_t> distances(valid.size());
  std::ranges::transform(valid, distances.begin(), distance);
  const auto least = std::ranges::min_element(distances);
  const std::string& nearest = valid[least - distances.begin()];
  const bool close = 2 * *least <= std::max(seen.size(), looks(nearest).size());
  return fmt::format("{}Valid: {}{}",
                     close ? fmt::format("Did you mean {}?{} ", quote(nearest),
                                         detail::hidden_difference(word, nearest))
                           : "",
                     join(valid.first(std::min(valid.size(), most_listed))),
                     valid.size() > most_listed ? ", ..." : ".");
}

}  // namespace lapsrl
