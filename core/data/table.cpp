#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

template <class T>
void keep_rows(std::vector<T>& values, const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (kept[row]) values[count++] = values[row];
  }
  values.resize(count);
}

}  // namespace

void Column::drop_unused_categories() {
  if (!is_text()) return;
  std::vector<bool> used(categories.size());
  for (const double code : values) {
    if (!std::isnan(code)) used[static_cast<std::size_t>(code)] = true;
  }
  std::vector<Index> new_code(used.size());
  std::exclusive_scan(used.begin(), used.end(), new_code.begin(), Index{0});
  for (double& code : values) {
    if (!std::isnan(code)) code = new_code[static_cast<std::size_t>(code)];
  }
  keep_rows(categories, used);
}

std::string Column::text(Index row) const {
  return is_text() ? categories[static_cast<std::size_t>(values[row])] : format_number(values[row]);
}

Index Table::find(std::string_view name) const {
  const auto exact = std::ranges::find(columns, name, &Column::name);
  if (exact != columns.end()) return exact - columns.begin();
  const std::string folded = detail::lower_case(name);
  const auto alike = [&](const Column& other) { return detail::lower_case(other.name) == folded; };
  if (std::ranges::count_if(columns, alike) == 1) {
    return std::ranges::find_if(columns, alike) - columns.begin();
  }
  std::vector<std::string> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  const bool unsplit = names.size() == 1 && names[0].find(' ') != std::string::npos &&
                       names[0].find(name) != std::string::npos;
  throw InputError(fmt::format(
      "{}: no column is named {}. {}", source, quote(name),
      unsplit ? "If spaces separate the cells, set `delimiter: space`." : suggest(name, names)));
}

std::set<std::string> Table::spellings(const std::vector<std::string>& names) const {
  std::set<std::string> found;
  for (const std::string& name : names) found.insert(columns[find(name)].name);
  return found;
}

Column Table::take(std::string_view name) {
  const auto position = columns.begin() + find(name);
  Column column = std::move(*position);
  columns.erase(position);
  return column;
}

std::string Table::place(Index row, std::string_view column) const {
  return fmt::format("{}: row {}, column {}", source, file_rows[row], quote(column));
}

std::vector<bool> Table::complete_rows() const {
  std::vector<bool> complete(rows(), true);
  for (const Column& column : columns) {
    for (Index row = 0; row < rows() && !column.is_optional; ++row) {
      if (column.is_missing(row)) complete[row] = false;
    }
  }
  return complete;
}

void Table::drop_incomplete_rows() {
  const std::vector<bool> complete = complete_rows();
  keep_rows(file_rows, complete);
  for (Column& column : columns) {
    keep_rows(column.values, complete);
    column.drop_unused_categories();
  }
}

}  // namespace lapsrl
