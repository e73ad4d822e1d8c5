#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include <lapsrl/core/data/categories.hpp>
#include <lapsrl/core/data/record.hpp>
#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/text/lookalikes.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

void warn_of_lookalikes(Table& table, const Column& column) {
  std::unordered_map<std::u32string, std::string_view> spellings;
  for (const std::string& category : column.categories) {
    std::u32string seen = appearance(category);
    if (seen.ends_with(U'.')) seen.pop_back();
    const auto [other, is_new] = spellings.emplace(std::move(seen), category);
    if (is_new) continue;
    table.warnings.push_back(
        fmt::format("{}: column {}: {} and {} look alike, but are two categories.{}", table.source,
                    quote(column.name), quote(other->second), quote(category),
                    hidden_difference(other->second, category)));
    return;
  }
}

}  // namespace

void sort_categories(Table& table, Column& column) {
  std::vector<std::string> unsorted = std::exchange(column.categories, {});
  std::vector<std::size_t> order(unsorted.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t code) -> const std::string& { return unsorted[code]; });
  std::vector<double> new_codes(unsorted.size());
  for (const std::size_t code : order) {
    if (column.categories.empty() || column.categories.back() != unsorted[code])
      column.categories.push_back(std::move(unsorted[code]));
    new_codes[code] = static_cast<double>(column.categories.size() - 1);
  }
  for (double& code : column.values) {
    if (!std::isnan(code)) code = new_codes[static_cast<std::size_t>(code)];
  }
  // Among more, as among random ids, some look alike by chance.
  if (std::ssize(column.categories) <= limits::categories) warn_of_lookalikes(table, column);
}

bool is_rounded_integer(std::string_view cell, double value) {
  return std::abs(value) >= limits::exact_integers &&
         cell.find_first_not_of("-0123456789") == cell.npos && cell != fmt::format("{:.0f}", value);
}

bool are_long_ids(std::span<const double> values) {
  std::vector<double> present;
  std::ranges::copy_if(values, std::back_inserter(present),
                       [](double value) { return !std::isnan(value); });
  std::ranges::sort(present);
  return 2 * std::ranges::unique(present).size() >= present.size();
}

}  // namespace lapsrl::detail
