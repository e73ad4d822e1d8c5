#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <unordered_set>

#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/csv/layout.hpp>

namespace lapsrl::detail {
namespace {

/// What detection needs to know of a row.
struct RowOutline {
  Index number = 0;
  std::vector<bool> filled;
  bool has_number = false;

  bool fills(std::size_t column) const { return column < filled.size() && filled[column]; }
};

std::vector<RowOutline> outline_top(std::string_view text, char delimiter) {
  constexpr std::size_t enough = 200;
  std::vector<RowOutline> top;
  CsvRows rows(text, delimiter);
  try {
    while (top.size() < enough && rows.next()) {
      RowOutline& row = top.emplace_back(RowOutline{.number = rows.number()});
      for (const std::string_view cell : rows.cells()) {
        row.filled.push_back(!cell.empty());
        row.has_number = row.has_number || resembles_number(cell);
      }
    }
  } catch (const InputError&) {
    // Either the delimiter is the wrong one, or reading the table will meet the same fault.
    return top;
  }
  return top;
}

/// The columns that most of `rows` fill.
std::vector<std::size_t> used_columns(std::span<const RowOutline> rows) {
  std::vector<std::size_t> counts;
  for (const RowOutline& row : rows) {
    counts.resize(std::max(counts.size(), row.filled.size()));
    for (std::size_t j = 0; j < row.filled.size(); ++j) counts[j] += row.filled[j] ? 1 : 0;
  }
  std::vector<std::size_t> used;
  for (std::size_t j = 0; j < counts.size(); ++j) {
    if (2 * counts[j] > rows.size()) used.push_back(j);
  }
  return used;
}

}  // namespace

char detect_delimiter(std::string_view text) {
  char best = ',';
  Index most_rows = 0;
  // The comma loses a tie, as it also occurs in numbers and names, except to a tab that pads it.
  const bool padded = text.substr(0, text.find('\t')).ends_with(',');
  for (const char delimiter : std::string_view(padded ? ";,\t|" : ";\t|,")) {
    std::map<std::size_t, Index> rows_of_width;
    for (const RowOutline& row : outline_top(text, delimiter)) {
      if (row.filled.size() > 1 && ++rows_of_width[row.filled.size()] > most_rows) {
        ++most_rows;
        best = delimiter;
      }
    }
  }
  return best;
}

Index detect_header_row(std::string_view text, char delimiter) {
  const std::vector<RowOutline> top = outline_top(text, delimiter);
  if (top.empty()) return 1;
  std::vector<std::size_t> used = used_columns(std::span(top).subspan(top.size() / 2));
  if (used.size() > 1) std::erase(used, 0);  // R and pandas put no name over their row labels.
  const auto full = std::ranges::find_if(top, [&](const RowOutline& row) {
    return std::ranges::all_of(used, [&](std::size_t column) { return row.fills(column); });
  });
  if (full == top.begin() || full == top.end()) return top.front().number;
  if (CsvRows rows(text, delimiter); top[1].has_number && rows.next() && has_headless_labels(rows))
    return top.front().number;
  // A full row with a number in it is data, under a header that lacks a name.
  return full->has_number ? std::prev(full)->number : full->number;
}

bool has_headless_labels(CsvRows rows) {
  const std::size_t width = rows.cells().size() + 1;
  std::unordered_set<std::string> labels;
  bool ends_filled = false;   // Otherwise the rows only end in a delimiter.
  bool commas_split = false;  // Otherwise the further cell may be the decimals of another.
  try {
    while (rows.next()) {
      const auto& cells = rows.cells();
      if (cells.size() != width || cells[0].empty() || !labels.emplace(cells[0]).second)
        return false;
      if (const auto number = parse_cell(cells[0], {}); number && *number != std::floor(*number))
        return false;
      const auto has_point = [](std::string_view cell) {
        return cell.find('.') != cell.npos && parse_cell(cell, {});
      };
      commas_split =
          commas_split || !rows.has_bare_commas() || std::ranges::any_of(cells, has_point);
      if (cells[0] == "0" && rows.has_bare_commas()) return false;  // R counts from 1.
      ends_filled = ends_filled || !cells.back().empty();
    }
  } catch (const InputError&) {
    return false;  // Reading the table will meet the same fault.
  }
  return ends_filled && commas_split && labels.size() > 1;
}

}  // namespace lapsrl::detail
