#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// The number that a name spells, as 1 for "01" or "1.0". Absent for words, and for identifiers so
/// long that a double would confuse two of them.
std::optional<double> spelt_number(std::string_view name);

/// The positions of names, which may be numbers in any spelling.
class NameIndex {
 public:
  /// In place of a position.
  static constexpr Index absent = -1;
  static constexpr Index ambiguous = -2;

  explicit NameIndex(std::span<const std::string> names);

  /// The position of the first name with these bytes.
  Index find(std::string_view name) const;
  /// The position of the one name that spells `number`.
  Index find(double number) const;

  bool has_numbers() const { return !numbers_.empty(); }

 private:
  std::map<std::string, Index, std::less<>> texts_;
  std::map<double, Index> numbers_;
};

}  // namespace lapsrl::detail
