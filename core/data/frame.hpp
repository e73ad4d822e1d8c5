#pragma once

// A table that another program holds in memory, such as a data frame of pandas.

#include <string>
#include <vector>

#include <lapsrl/core/data/table.hpp>

namespace lapsrl::detail {

/// In a cell that is a list, this comes before each item. No file's text can hold it.
inline constexpr char list_item_mark = '\0';

struct FrameColumn {
  /// Floats, and integers that a double holds, are given as they are. Anything else is given as
  /// text, which keeps long integers and decimals exact until it is known whether they are
  /// quantities or names. The categories may be in any order, and may repeat.
  Column cells{};
  /// Whether its type is one of numbers.
  bool is_numeric = false;
  /// Whether it is one of integers, which as names have no decimal point.
  bool is_whole = false;
};

struct Frame {
  std::string source{};  ///< Names it in messages.
  std::vector<FrameColumn> columns{};
};

/// What read_table() gives for a file of these cells, except that the frame's types decide what is
/// text, and texts are kept to the byte. The options for a file's form do not apply. Rows are
/// numbered as under a header. Throws InputError.
Table frame_table(Frame frame, const CsvOptions& options);

}  // namespace lapsrl::detail
