#pragma once

// The shape of a CSV file: its rows and cells, its delimiter and where its header is.

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Steps through the rows of decoded text, with quotes as in RFC 4180.
class CsvRows {
 public:
  CsvRows(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  /// Moves to the next row that has a cell with content, or returns false at the end.
  /// Throws InputError for a quote that is never closed.
  bool next();

  /// Counted from 1, blank rows included.
  Index number() const { return number_; }
  /// Without their quotes and surrounding spaces. Valid until the next move.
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
  std::size_t start_ = 0;  ///< Of the row.
  std::size_t position_ = 0;
  Index number_ = 0;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;  // Owns the cells that had doubled quotes.
};

/// The delimiter that cuts the most rows at the top of `text` into the same number of cells.
char detect_delimiter(std::string_view text);

/// The number of the first row that has a name over each column of the data. Rows above are titles.
Index detect_header_row(std::string_view text, char delimiter);

/// Whether the rows after the header, at which `rows` stands, begin with a label that the header
/// has no cell for, as R's write.table() leaves them. All then have one cell more, and the labels
/// are distinct words or whole numbers.
bool has_headless_labels(CsvRows rows);

}  // namespace lapsrl::detail
