// The entries of an archive. archive_file.cpp has what surrounds them in a file.

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/storage/words.hpp>
#include <lapsrl/core/version.hpp>

namespace lapsrl {

using detail::append_word;
using detail::word_at;
using detail::word_size;

/// These numbers are in the files.
enum class Archive::Type : std::uint8_t { integer = 1, real, bytes, integers, reals, section };

namespace {

/// Raise this whenever the contents of a cache change between two releases.
constexpr int cache_layout = 8;

/// Text from a file, fit for a message.
std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string safe(text.substr(0, longest));
  std::ranges::replace_if(safe, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.size() > longest ? safe.append("...") : safe;
}

/// Such as "box(2), -1 <= x0 <= 1". Files hold this text, so it must not change.
std::string spelled(const Space& space) {
  if (space.is_discrete()) return fmt::format("discrete({})", space.count());
  std::string text = fmt::format("box({})", space.dimension());
  for (Index i = 0; i < space.dimension(); ++i) {
    const double low = space.low()[i];
    const double high = space.high()[i];
    if (std::isinf(low) && std::isinf(high)) continue;
    text.append(fmt::format(", {:.6g} <= x{} <= {:.6g}", low, i, high));
  }
  return text;
}

}  // namespace

void Archive::refuse(std::string_view name, std::string_view problem) const {
  std::string place = shown(name);
  for (const Archive* outer = this; outer->parent_ != nullptr; outer = outer->parent_) {
    place = fmt::format("{}{}{}", outer->name_, place.empty() ? "" : ".", place);
  }
  throw InputError(fmt::format("{}{}{}", place, place.empty() ? "" : ": ", problem));
}

void Archive::require(bool holds, std::string_view problem) const {
  if (!holds) refuse("", problem);
}

void Archive::index(std::string_view content) {
  while (!content.empty()) {
    const std::size_t letters = static_cast<unsigned char>(content[0]);
    const std::size_t head = 2 + letters + word_size;
    require(letters > 0 && head <= content.size(), "an entry has no whole name and length");
    const std::uint64_t length = word_at(&content[head - word_size]);
    require(length <= content.size() - head, "an entry is longer than its section");
    entries_.push_back({content.substr(1, letters), static_cast<Type>(content[1 + letters]),
                        content.substr(head, length)});
    content.remove_prefix(head + length);
  }
  std::ranges::sort(entries_, {}, &Entry::name);
  const auto twin = std::ranges::adjacent_find(entries_, {}, &Entry::name);
  if (twin != entries_.end()) refuse(twin->name, "the name is used twice");
}

const Archive::Entry* Archive::find(std::string_view name) const {
  const auto entry = std::ranges::lower_bound(entries_, name, {}, &Entry::name);
  return entry != entries_.end() && entry->name == name ? &*entry : nullptr;
}

std::string_view Archive::read(std::string_view name, Type type) const {
  const Entry* entry = find(name);
  if (entry == nullptr) refuse(name, "the value is missing");
  if (entry->type != type) refuse(name, "the value has the wrong type");
  return entry->content;
}

void Archive::write(std::string_view name, Type type, const std::function<void()>& fill) {
  if (name.empty() || name.size() > 255) refuse(name, "a name must have 1 to 255 bytes");
  output_->push_back(static_cast<char>(name.size()));
  output_->append(name).push_back(static_cast<char>(type));
  append_word(0, *output_);
  const std::size_t start = output_->size();
  fill();
  detail::put_word(output_->size() - start, &(*output_)[start - word_size]);
}

void Archive::word(std::string_view name, Type type, std::uint64_t& word) {
  if (!loading()) return write(name, type, [&] { append_word(word, *output_); });
  const std::string_view content = read(name, type);
  if (content.size() != word_size) refuse(name, "the value has the wrong length");
  word = word_at(&content.front());
}

void Archive::operator()(std::string_view name, std::uint64_t& value) {
  word(name, Type::integer, value);
}

void Archive::operator()(std::string_view name, Index& value, Index low, Index high) {
  auto bits = static_cast<std::uint64_t>(value);
  word(name, Type::integer, bits);
  const auto found = static_cast<Index>(bits);
  if (found < low || found > high) {
    refuse(name, fmt::format("{} is not from {} to {}", found, low, high));
  }
  if (loading()) value = found;
}

void Archive::operator()(std::string_view name, bool& value) {
  Index number = value ? 1 : 0;
  (*this)(name, number, 0, 1);
  if (loading()) value = number == 1;
}

void Archive::operator()(std::string_view name, double& value) {
  constexpr double largest = std::numeric_limits<double>::max();
  (*this)(name, value, Range{-largest, largest});
}

void Archive::operator()(std::string_view name, double& value, Range range) {
  auto bits = std::bit_cast<std::uint64_t>(value);
  word(name, Type::real, bits);
  const auto found = std::bit_cast<double>(bits);
  if (!(found >= range.low && found <= range.high)) {
    refuse(name, fmt::format("{} is not from {:g} to {:g}", found, range.low, range.high));
  }
  if (loading()) value = found;
}

void Archive::operator()(std::string_view name, std::string& value) {
  if (!loading()) return write(name, Type::bytes, [&] { output_->append(value); });
  value = read(name, Type::bytes);
}

void Archive::operator()(std::string_view name, std::vector<Index>& values, Index low, Index high) {
  if (loading()) {
    const std::string_view content = read(name, Type::integers);
    if (content.size() % word_size != 0) refuse(name, "the value has the wrong length");
    values.resize(content.size() / word_size);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<Index>(word_at(&content[i * word_size]));
    }
  } else {
    write(name, Type::integers, [&] {
      for (const Index value : values) append_word(value, *output_);
    });
  }
  if (std::ranges::all_of(values, [&](Index value) { return value >= low && value <= high; }))
    return;
  refuse(name, fmt::format("a number is not from {} to {}", low, high));
}

void Archive::operator()(std::string_view name, Rng& value) {
  Rng::State state = value.state();
  std::vector<Index> words(state.begin(), state.end());
  (*this)(name, words, std::numeric_limits<Index>::min(), std::numeric_limits<Index>::max());
  if (words.size() != state.size() || std::ranges::count(words, 0) == std::ssize(words)) {
    refuse(name, "the value is no state of a random stream");
  }
  std::ranges::copy(words, state.begin());
  if (loading()) value = Rng::from_state(state);
}

void Archive::reals(std::string_view name, const double* saved, Index rows, Index columns,
                    std::optional<Index> wanted_rows, std::optional<Index> wanted_columns,
                    const std::function<double*(Index, Index)>& room) {
  std::string_view content;
  if (loading()) {
    constexpr std::uint64_t longest = 0xFFFF'FFFF;  // So that the product cannot overflow.
    content = read(name, Type::reals);
    const std::size_t words = content.size() / word_size;
    if (words < 2 || content.size() % word_size != 0) refuse(name, "the value has no whole shape");
    const std::uint64_t height = word_at(&content.front());
    const std::uint64_t width = word_at(&content[word_size]);
    if (height > longest || width > longest || height * width != words - 2) {
      refuse(name, "the shape does not fit the numbers");
    }
    rows = static_cast<Index>(height);
    columns = static_cast<Index>(width);
  }
  if (rows != wanted_rows.value_or(rows) || columns != wanted_columns.value_or(columns)) {
    refuse(name, fmt::format("there are {} by {} numbers, and not {} by {}", rows, columns,
                             wanted_rows.value_or(rows), wanted_columns.value_or(columns)));
  }
  const Index count = rows * columns;
  if (loading()) {
    double* values = room(rows, columns);
    for (Index i = 0; i < count; ++i) {
      values[i] = std::bit_cast<double>(word_at(&content[(2 + i) * word_size]));
    }
    saved = values;
  } else {
    write(name, Type::reals, [&] {
      append_word(rows, *output_);
      append_word(columns, *output_);
      for (Index i = 0; i < count; ++i) {
        append_word(std::bit_cast<std::uint64_t>(saved[i]), *output_);
      }
    });
  }
  if (std::all_of(saved, saved + count, [](double value) { return std::isfinite(value); })) return;
  refuse(name, "a number is NaN or infinite");
}

void Archive::operator()(std::string_view name, std::vector<double>& values) {
  reals(name, values.data(), std::ssize(values), 1, {}, 1, [&](Index rows, Index /*columns*/) {
    values.resize(rows);
    return values.data();
  });
}

void Archive::operator()(std::string_view name, Vector& values, std::optional<Index> size) {
  reals(name, values.data(), values.size(), 1, size, 1, [&](Index rows, Index /*columns*/) {
    values.resize(rows);
    return values.data();
  });
}

void Archive::operator()(std::string_view name, Point& values, std::optional<Index> size) {
  Vector vector = values.vector();
  (*this)(name, vector, size);
  if (loading()) values = vector;
}

void Archive::operator()(std::string_view name, Matrix& values, std::optional<Index> rows,
                         std::optional<Index> columns) {
  reals(name, values.data(), values.rows(), values.cols(), rows, columns,
        [&](Index height, Index width) {
          values.resize(height, width);
          return values.data();
        });
}

void Archive::section(std::string_view name, const Body& body) {
  Archive inner(this, name, output_);
  if (loading()) {
    inner.index(read(name, Type::section));
    return body(inner);
  }
  write(name, Type::section, [&] {
    const std::size_t start = output_->size();
    body(inner);
    inner.index(std::string_view(*output_).substr(start));
  });
}

void Archive::list(std::string_view name, Index size,
                   const std::function<void(Archive&, std::string_view, Index)>& visit) {
  section(name, [&](Archive& items) {
    const Index count = loading() ? std::ssize(items.entries_) : size;
    for (Index i = 0; i < count; ++i) visit(items, std::to_string(i), i);
  });
}

bool Archive::cache(std::string_view name, std::string_view key, const Body& body) {
  if (!has(name)) return false;
  // The hash only has to tell keys apart within one release.
  const std::uint64_t wanted = derive_seed(derive_seed(cache_layout, 0, version()), 0, key);
  const std::size_t start = loading() ? 0 : output_->size();
  std::uint64_t found = wanted;
  try {
    section(name, [&](Archive& inner) {
      inner("#", found);
      if (found == wanted) body(inner);
    });
  } catch (const InputError&) {
    if (loading()) throw;
    output_->resize(start);
    return false;
  }
  return found == wanted;
}

void Archive::same(std::string_view name, std::string_view value) {
  std::string saved(value);
  (*this)(name, saved);
  if (saved == value) return;
  // Long values are shown from near their first difference.
  const auto alike = std::ranges::mismatch(saved, value).in1 - saved.begin();
  const std::size_t from = alike < 40 ? 0 : alike - 20;
  throw InputError(fmt::format("the saved {0} is {1}{2}, but this one is {1}{3}", name,
                               from > 0 ? "..." : "", shown(saved.substr(from)),
                               shown(value.substr(from))));
}

Index Archive::spaces(const EnvSpec& spec) {
  same("observation space", spelled(spec.observation_space));
  same("action space", spec.is_bandit() ? "a bandit's arms" : spelled(spec.action_space));
  if (!spec.is_bandit()) return 0;
  // One number for each arm, so that a small file cannot ask for much memory.
  const Index own = spec.action_space.count();
  std::vector<Index> arms(own);
  for (Index arm = 0; arm < own; ++arm) arms[arm] = arm;
  (*this)("arms", arms);
  if (std::ssize(arms) >= own) return std::ssize(arms) - own;
  throw InputError(
      fmt::format("the saved bandit has {} arms, but this one has {}", arms.size(), own));
}

}  // namespace lapsrl
