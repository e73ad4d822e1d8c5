#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Steps through the rows of decoded text, with quotes as in RFC 4180.
class CsvRows {
 public:
  /// What becomes of the spaces round a cell's text.
  enum class Padding { dropped, kept };

  CsvRows(std::string_view text, char delimiter, Padding padding = Padding::dropped)
      : text_(text), delimiter_(delimiter), padding_(padding) {}

  /// Moves to the next row that has a cell with content, or returns false at the end.
  /// Throws InputError for a quote that is never closed.
  bool next();
  /// Reads only the first cells of the next row, and returns whether it has more. If it has, no
  /// further move is allowed. Throws as next() does.
  bool split(Index most_cells);

  /// Counted from 1, blank rows included.
  Index number() const { return number_; }
  /// Without their quotes. Valid until the next move.
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// Whether a comma of this row could be a decimal one: its delimiter, with no quote before it.
  bool has_bare_commas() const { return delimiter_ == ',' && text_[start_] != '"'; }

 private:
  bool read_quoted_cell();
  void read_plain_cell();
  std::size_t skip_spaces(std::size_t from) const;
  bool ends_cell(std::size_t at) const;

  std::string_view text_;
  char delimiter_;
  Padding padding_;
  std::size_t start_ = 0;  ///< Of the row.
  std::size_t position_ = 0;
  Index number_ = 0;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  // Owns the cells that had doubled quotes.
};

}  // namespace lapsrl::detail
