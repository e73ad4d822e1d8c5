#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/name_index.hpp>
#include <lapsrl/core/data/record.hpp>

namespace lapsrl::detail {

std::optional<double> spelt_number(std::string_view name) {
  const std::optional<double> number = parse_cell(name, {});
  return number && std::abs(*number) < limits::exact_integers ? number : std::nullopt;
}

NameIndex::NameIndex(std::span<const std::string> names) {
  for (Index i = 0; i < std::ssize(names); ++i) {
    texts_.try_emplace(names[i], i);
    if (const std::optional<double> number = spelt_number(names[i])) {
      const auto [entry, is_new] = numbers_.try_emplace(*number, i);
      if (!is_new) entry->second = ambiguous;
    }
  }
}

Index NameIndex::find(std::string_view name) const {
  const auto found = texts_.find(name);
  return found == texts_.end() ? absent : found->second;
}

Index NameIndex::find(double number) const {
  const auto found = numbers_.find(number);
  return found == numbers_.end() ? absent : found->second;
}

}  // namespace lapsrl::detail
