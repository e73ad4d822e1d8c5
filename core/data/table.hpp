#pragma once

#include <array>
#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <lapsrl/core/options.hpp>

namespace lapsrl {

namespace limits {
inline constexpr Index table_bytes = Index{1} << 30;
inline constexpr Index table_columns = 100'000;
inline constexpr Index table_cells = 200'000'000;
}  // namespace limits

enum class Delimiter { comma, semicolon, tab, pipe, space };
constexpr auto choices(Delimiter /*tag*/) {
  return std::array{"comma", "semicolon", "tab", "pipe", "space"};
}

enum class DecimalMark { point, comma };
constexpr auto choices(DecimalMark /*tag*/) { return std::array{"point", "comma"}; }

/// How to read a CSV file. The defaults detect its form, and refuse to guess where it is ambiguous.
struct CsvOptions {
  std::optional<Delimiter> delimiter{};
  std::optional<DecimalMark> decimal{};
  std::optional<Index> header_row{};
  std::vector<std::string> categorical{};
  std::vector<std::string> ignore{};
  std::vector<std::string> missing_values = {"NA",  "N/A",  "n/a",  "#N/A", "NaN",
                                             "nan", "NULL", "null", "?"};
  std::optional<std::string> encoding{};

  void fields(auto& field) {
    field("delimiter", delimiter, "What separates cells. Default: detected, but for `space`.");
    field("decimal", decimal,
          "The decimal mark. If set, thousands may be grouped. Default: detected.");
    field("header_row", header_row, Range{1, 1e9},
          "The row of column names, from 1. Default: the first that is not a title.");
    field("categorical", categorical, "Columns that are text, even if they hold digits.");
    field("ignore", ignore, "Columns to leave out.");
    field("missing_values", missing_values, "Strings that count as an empty cell.");
    field("encoding", encoding,
          "A name from `iconv --list`, such as WINDOWS-1252. Default: that of the byte-order mark, "
          "or else UTF-8.");
  }
};

/// Numbers, or text that is kept as categories.
struct Column {
  std::string name{};
  /// A number or a position in `categories` for each row. NaN where the cell is missing.
  std::vector<double> values{};
  /// The distinct texts in the order of their bytes. Empty in a column of numbers.
  std::vector<std::string> categories{};
  bool is_declared_text = false;  ///< Whether it was listed under `categorical`.
  /// Each text that stood for a missing cell. That of a blank cell is empty.
  std::vector<std::string> missing_marks{};
  bool is_optional = false;  ///< Whether a row is complete without it.

  bool is_text() const { return !categories.empty(); }
  bool is_missing(Index row) const { return std::isnan(values[row]); }
  /// A cell that is not missing, as text.
  std::string text(Index row) const;
  /// Removes each category that no cell has.
  void drop_unused_categories();
};

/// Named columns of equal length.
struct Table {
  std::string source{};  ///< Names the file in messages.
  std::vector<Column> columns{};
  /// Where each row is in the file, counted from 1 as a spreadsheet does.
  std::vector<Index> file_rows{};
  /// What was read, but may not be what the user meant.
  std::vector<std::string> warnings{};

  Index rows() const { return std::ssize(file_rows); }

  /// The position of the column called `name`, or else of the only one that differs from it in
  /// case alone. Throws InputError, with the nearest spelling, if there is none.
  Index find(std::string_view name) const;

  /// The names of the columns that find() gives for these.
  std::set<std::string> spellings(const std::vector<std::string>& names) const;

  /// Removes the column that find() gives, and returns it.
  Column take(std::string_view name);

  /// "data.csv: row 7, column 'age'", to begin a message.
  std::string place(Index row, std::string_view column) const;

  /// Adds a warning that names the file.
  void warn(std::string_view note) { warnings.emplace_back(source).append(": ").append(note); }

  /// For each row, whether it has no missing cell.
  std::vector<bool> complete_rows() const;
  /// Removes each row that has a missing cell, and each category that is then unused.
  void drop_incomplete_rows();
};

/// Reads a CSV file with a header and at least one row, by the rules in docs/data.md.
/// Throws InputError, which names the file and, for a cell, its row and column.
Table read_table(const std::filesystem::path& path, const CsvOptions& options = {});

/// The same for text that is already decoded (see decode_text()). `source` names it in messages.
Table parse_table(std::string_view text, std::string source, const CsvOptions& options = {});

}  // namespace lapsrl
