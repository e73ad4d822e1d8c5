#include <algorithm>

#include <fmt/format.h>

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

}  // namespace

bool CsvRows::next() {
  while (position_ < text_.size()) {
    if (split(limits::table_columns)) {
      throw InputError(
          fmt::format("row {} is over the limit of {} columns", number_, limits::table_columns));
    }
    if (std::ranges::any_of(cells_, [](auto cell) { return !cell.empty(); })) return true;
  }
  return false;
}

bool CsvRows::split(Index most_cells) {
  ++number_;
  start_ = position_;
  cells_.clear();
  unescaped_.clear();
  bool more = true;
  for (; more && std::ssize(cells_) < most_cells; ++position_) {
    const bool is_plain = position_ < text_.size() && is_bare(text_[position_]);
    if (is_plain || !read_quoted_cell()) read_plain_cell();
    more = position_ < text_.size() && text_[position_] == delimiter_;
  }
  return more;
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
  cells_.push_back(padding_ == Padding::dropped ? trim(cell) : cell);
  position_ = end;
  return true;
}

void CsvRows::read_plain_cell() {
  const auto begin = text_.begin() + position_;
  const auto end =
      std::find_if(begin, text_.end(), [&](char c) { return c == delimiter_ || c == '\n'; });
  position_ += end - begin;
  cells_.emplace_back(begin, end);
  if (begin != end && !(is_bare(*begin) && is_bare(end[-1])) && padding_ == Padding::dropped)
    cells_.back() = trim(cells_.back());
}

std::size_t CsvRows::skip_spaces(std::size_t from) const {
  while (!ends_cell(from) && (text_[from] == ' ' || text_[from] == '\t')) ++from;
  return from;
}

bool CsvRows::ends_cell(std::size_t at) const {
  return at == text_.size() || text_[at] == delimiter_ || text_[at] == '\n';
}

}  // namespace lapsrl::detail
