#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include <lapsrl/core/data/categories.hpp>
#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/frame.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

constexpr double missing_cell = std::numeric_limits<double>::quiet_NaN();

/// Makes a gap of each cell that is empty or one of `marks`.
void blank_out(Column& column, const std::vector<std::string>& marks) {
  std::set<double> marked;  // Numbers, or codes.
  for (std::size_t code = 0; code < column.categories.size(); ++code) {
    const std::string& text = column.categories[code];
    if (!text.empty() && std::ranges::count(marks, text) == 0) continue;
    marked.insert(static_cast<double>(code));
    column.missing_marks.push_back(text);
  }
  for (const std::string& mark : marks) {
    if (const auto number = parse_number(mark); number && !column.is_text()) marked.insert(*number);
  }
  if (marked.empty()) return;
  for (double& value : column.values) {
    if (!std::isnan(value) && marked.contains(value)) value = missing_cell;
  }
  column.drop_unused_categories();
}

/// Turns numbers into text, as Python prints them.
void spell_numbers(Column& column, bool are_integers) {
  std::unordered_map<double, double> codes;
  for (double& value : column.values) {
    if (std::isnan(value)) continue;
    const auto [entry, is_new] = codes.try_emplace(value, codes.size());
    if (is_new && are_integers) {
      column.categories.push_back(std::to_string(std::llround(value)));
    } else if (is_new) {
      const std::string text = format_number(value);
      const bool is_whole = text.find_first_not_of("-0123456789") == std::string::npos;
      column.categories.push_back(is_whole ? text + ".0" : text);
    }
    value = entry->second;
  }
}

/// Turns text into the numbers that it spells, unless they are long ids.
void parse_numbers(const Table& table, Column& column) {
  std::vector<double> numbers;
  numbers.reserve(column.categories.size());
  bool has_rounded = false;
  for (const std::string& text : column.categories) {
    numbers.push_back(parse_number(text).value_or(missing_cell));
    has_rounded = has_rounded || is_rounded_integer(text, numbers.back());
  }
  std::vector<double> values = column.values;
  for (Index row = 0; row < table.rows(); ++row) {
    if (column.is_missing(row)) continue;
    values[row] = numbers[static_cast<std::size_t>(values[row])];
    if (std::isnan(values[row])) refuse_stray_word(table.place(row, column.name), column.text(row));
  }
  if (has_rounded && are_long_ids(values)) return;
  column = {.name = column.name, .values = std::move(values)};
}

void check_magnitudes(const Table& table, const Column& column) {
  for (Index row = 0; row < table.rows(); ++row) {
    if (!(std::abs(column.values[row]) > largest_option)) continue;
    throw InputError(fmt::format("{}: {} is over the limit of {}", table.place(row, column.name),
                                 column.values[row], largest_option));
  }
}

/// A table with the frame's names and rows, and no cells yet.
Table outline_of(const Frame& frame) {
  if (frame.columns.empty() || frame.columns[0].cells.values.empty())
    throw InputError(frame.source + ": the data frame is empty");
  Table table{.source = frame.source};
  table.file_rows.resize(frame.columns[0].cells.values.size());
  std::iota(table.file_rows.begin(), table.file_rows.end(), 2);
  for (const FrameColumn& column : frame.columns) {
    if (std::ssize(column.cells.values) != table.rows())
      throw InputError(frame.source + ": the columns differ in length");
    table.columns.push_back({.name = column.cells.name});
  }
  return table;
}

}  // namespace

Table frame_table(Frame frame, const CsvOptions& options) {
  Table table = outline_of(frame);
  const std::set<std::string> ignored = table.spellings(options.ignore);
  const std::set<std::string> declared = table.spellings(options.categorical);
  table.columns.clear();
  std::set<std::string> names;
  for (auto& [cells, is_numeric, is_whole] : frame.columns) {
    if (ignored.contains(cells.name)) continue;
    if (!names.insert(cells.name).second) {
      throw InputError(
          fmt::format("{}: two columns are named {}", table.source, quote(cells.name)));
    }
    Column& column = table.columns.emplace_back(std::move(cells));
    blank_out(column, options.missing_values);
    column.is_declared_text = declared.contains(column.name);
    if (column.is_declared_text && !column.is_text()) spell_numbers(column, is_whole);
    if (!column.is_declared_text && is_numeric && column.is_text()) parse_numbers(table, column);
    if (column.is_text()) {
      sort_categories(table, column);
    } else {
      check_magnitudes(table, column);
    }
  }
  return table;
}

}  // namespace lapsrl::detail
