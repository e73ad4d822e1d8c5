#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <unordered_set>

#include <fmt/format.h>

#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/csv/rows.hpp>
#include <lapsrl/core/data/table.hpp>

namespace lapsrl::detail {
namespace {

/// Whether `c` is printable ASCII that can neither pad a cell nor open a quoted one.
bool is_bare(char c) { return c > '"' && c <= '~'; }

std::string_view trim(std::string_view cell) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  while (!cell.empty()) {
    if (is_space(cell.front())) {
      cell.remove_prefix(1);
    } else if (is_space(cell.back())) {
      cell.remove_suffix(1);
    } else if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return cell;
}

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

bool CsvRows::next() {
  while (position_ < text_.size()) {
    ++number_;
    start_ = position_;
    cells_.clear();
    unescaped_.clear();
    for (bool more = true; more; ++position_) {
      if (std::ssize(cells_) == limits::table_columns) {
        throw InputError(
            fmt::format("row {} is over the limit of {} columns", number_, limits::table_columns));
      }
      const bool is_plain = position_ < text_.size() && is_bare(text_[position_]);
      if (is_plain || !read_quoted_cell()) read_plain_cell();
      more = position_ < text_.size() && text_[position_] == delimiter_;
    }
    if (std::ranges::any_of(cells_, [](auto cell) { return !cell.empty(); })) return true;
  }
  return false;
}

bool CsvRows::read_quoted_cell() {
  const std::size_t open = skip_spaces(position_);
  if (open == text_.size() || text_[open] != '"') return false;
  std::size_t close = text_.find('"', open + 1);
  while (close != text_.npos && text_.substr(close).starts_with("\"\"")) {
    close = text_.find('"', close + 2);
  }
  if (close == text_.npos) {
    throw InputError(fmt::format("row {}, column {}: a quote opens here and is never closed",
                                 number_, cells_.size() + 1));
  }
  const std::size_t end = skip_spaces(close + 1);
  if (!ends_cell(end)) return false;  // The quotes are part of the text, as in: "Best" of 2020.

  std::string_view cell = text_.substr(open + 1, close - open - 1);
  if (cell.find('"') != cell.npos) {
    std::string& single = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) single += cell[i];
    cell = single;
  }
  cells_.push_back(trim(cell));
  position_ = end;
  return true;
}

void CsvRows::read_plain_cell() {
  const auto begin = text_.begin() + position_;
  const auto end =
      std::find_if(begin, text_.end(), [&](char c) { return c == delimiter_ || c == '\n'; });
  position_ += end - begin;
  cells_.emplace_back(begin, end);
  if (begin != end && !(is_bare(*begin) && is_bare(end[-1]))) cells_.back() = trim(cells_.back());
}

std::size_t CsvRows::skip_spaces(std::size_t from) const {
  while (!ends_cell(from) && (text_[from] == ' ' || text_[from] == '\t')) ++from;
  return from;
}

bool CsvRows::ends_cell(std::size_t at) const {
  return at == text_.size() || text_[at] == delimiter_ || text_[at] == '\n';
}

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
