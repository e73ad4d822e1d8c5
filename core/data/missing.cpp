#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

Index gaps_in(const Column& column) {
  if (column.is_optional) return 0;
  return std::ranges::count_if(column.values, [](double value) { return std::isnan(value); });
}

/// What keeps the rows in which `column` is missing.
std::vector<std::string> ways_to_keep(const Column& column, const std::set<std::string>& needed) {
  std::vector<std::string> ways;
  if (!needed.contains(column.name)) ways.emplace_back("list the column under `ignore`");
  std::vector<std::string> marks = column.missing_marks;
  if (column.is_text() && !marks.empty() && std::ranges::count(marks, "") == 0) {
    for (std::string& mark : marks) mark = quote(mark);
    ways.push_back(fmt::format("give `missing_values` without {} if that is a category",
                               join(marks, " and ")));
  }
  return ways;
}

[[noreturn]] void refuse_first_gap(const Table& table, const std::set<std::string>& needed) {
  const Column* first = nullptr;
  Index end = table.rows();
  for (const Column& column : table.columns) {
    for (Index row = 0; row < end && !column.is_optional; ++row) {
      if (!column.is_missing(row)) continue;
      first = &column;
      end = row;
    }
  }
  std::vector<std::string> ways = ways_to_keep(*first, needed);
  ways.insert(ways.begin(), first->is_text()
                                ? "Fill it in, with a word such as 'unknown' if need be"
                                : "Fill it in");
  if (const Index kept = std::ranges::count(table.complete_rows(), true); kept > 0) {
    ways.push_back(fmt::format("set `missing: drop` to leave out such rows, which are {} of {}",
                               table.rows() - kept, table.rows()));
  }
  throw InputError(fmt::format("{}: the value is missing. {}", table.place(end, first->name),
                               join(ways, ", or ")));
}

}  // namespace

void settle_missing(Table& table, Missing missing, const std::set<std::string>& needed) {
  const auto emptiest = std::ranges::max_element(table.columns, {}, gaps_in);
  if (emptiest == table.columns.end() || gaps_in(*emptiest) == 0) return;
  if (missing == Missing::error) refuse_first_gap(table, needed);

  const Index before = table.rows();
  const std::vector<std::string> ways = ways_to_keep(*emptiest, needed);
  table.drop_incomplete_rows();
  std::string outcome =
      fmt::format("{}: dropped {} of {} rows for missing values, most often in column {}",
                  table.source, before - table.rows(), before, quote(emptiest->name));
  if (2 * table.rows() < before && !ways.empty())
    outcome += ". To keep them, " + join(ways, ", or ");
  if (table.rows() == 0) throw InputError(outcome);
  table.warnings.push_back(outcome);
}

}  // namespace lapsrl::detail
