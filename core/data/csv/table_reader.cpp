// One pass reads every cell as a number and takes notes on those that are not. The notes decide
// each column's type. A second pass is needed only for a text column that has numbers among its
// words, or very many words. No cell is kept as a string, so the peak memory is the text plus eight
// bytes a cell.

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include <lapsrl/core/data/categories.hpp>
#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/csv/layout.hpp>
#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/core/text/text_file.hpp>

namespace lapsrl {
namespace {

using namespace detail;

constexpr std::size_t most_early_codes = 1000;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The cells of one kind in a column: how many, and the first of them.
struct Sightings {
  Index count = 0;
  Index row = 0;
  std::string text;
  bool all_equal = true;

  void add(Index at, std::string_view cell) {
    if (count++ == 0) {
      row = at;
      text = cell;
    }
    all_equal = all_equal && cell == text;
  }
};

/// The numbers of a column that use one decimal mark.
struct MarkNotes {
  Sightings seen;
  bool certain = false;  ///< In one of them, the mark cannot be grouping thousands.
};

struct ColumnNotes {
  std::size_t position = 0;  ///< Among the cells of a row.
  bool declared_text = false;
  bool has_rounded_integer = false;
  bool has_long_ids = false;
  Sightings numbers;
  Sightings words;
  Index words_like_numbers = 0;
  MarkNotes point;
  MarkNotes comma;
  /// The code of each word, in order of appearance.
  std::unordered_map<std::string, double> codes;
  std::vector<std::string> missing_marks;
  Index coded = 0;  ///< Cells that got their code in the first pass.

  double code_of(std::string_view word) {
    return codes.try_emplace(std::string(word), codes.size()).first->second;
  }

  bool is_text() const {
    // Labels such as 0 and "spam" are two categories, not numbers with a stray word.
    const auto is_label = [](const Sightings& kind) { return kind.count > 1 && kind.all_equal; };
    const Index numeric = numbers.count + words_like_numbers;
    return declared_text || has_long_ids ||
           (is_label(numbers) && is_label(words) && words_like_numbers == 0) ||
           2 * numeric < numbers.count + words.count;
  }
};

class TableReader {
 public:
  TableReader(std::string_view text, std::string source, const CsvOptions& options)
      : text_(text),
        options_(options),
        delimiter_(options.delimiter ? ",;\t| "[static_cast<int>(*options.delimiter)]
                                     : detect_delimiter(text)),
        header_row_(options.header_row ? *options.header_row : detect_header_row(text, delimiter_)),
        missing_as_number_(std::ranges::any_of(options.missing_values, resembles_number)),
        table_{.source = std::move(source)} {}

  Table read() && {
    CsvRows rows(text_, delimiter_);
    read_header(rows);
    CsvRows second_pass = rows;
    choose_columns();
    read_numbers(rows);
    refuse_stray_words();
    check_decimal_marks();
    read_texts(second_pass);
    return std::move(table_);
  }

 private:
  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> problem, Values&&... values) const {
    throw InputError(table_.source + ": " + fmt::format(problem, std::forward<Values>(values)...));
  }

  bool advance(CsvRows& rows) const {
    try {
      return rows.next();
    } catch (const InputError& error) {
      fail("{}", error.what());
    }
  }

  bool is_missing(std::string_view cell) const {
    return cell.empty() || std::ranges::count(options_.missing_values, cell) > 0;
  }

  void read_header(CsvRows& rows) {
    if (!advance(rows)) fail("the file is empty");
    if (rows.number() < header_row_ && !options_.header_row) {
      table_.warn(fmt::format(
          "the column names are taken from row {}, and what is above as a title", header_row_));
    }
    bool has_row = true;
    while (has_row && rows.number() < header_row_) has_row = advance(rows);
    if (!has_row || rows.number() != header_row_)
      fail("`header_row` is {}, an empty row", header_row_);
    std::vector<std::string_view> names = rows.cells();
    if (!options_.header_row && std::ranges::all_of(names, [](std::string_view name) {
          return name.empty() || resembles_number(name);
        })) {
      fail(
          "row {0} holds numbers, not column names. Add a header, or set `header_row: {0}` if "
          "these are the names",
          header_row_);
    }
    if (has_headless_labels(rows)) {
      names.insert(names.begin(), "");
      has_row_labels_ = true;
      table_.warn(
          "the header is one cell short, as R writes it, so the first column is left out as row "
          "labels");
    }
    for (std::size_t j = 0; j < names.size(); ++j) {
      is_named_.push_back(!names[j].empty());
      if (names[j].empty()) continue;
      table_.columns.push_back({.name = std::string(names[j])});
      notes_.push_back({.position = j});
      width_ = j + 1;
    }
  }

  void choose_columns() {
    for (const std::string& name : options_.categorical) {
      notes_[table_.find(name)].declared_text = true;
    }
    const std::set<std::string> ignored = table_.spellings(options_.ignore);
    std::vector<Column> columns;
    std::vector<ColumnNotes> notes;
    std::map<std::string, std::size_t> positions;
    for (std::size_t j = 0; j < notes_.size(); ++j) {
      const std::string& name = table_.columns[j].name;
      if (ignored.contains(name)) continue;
      if (const auto [first, is_new] = positions.emplace(name, notes_[j].position); !is_new) {
        fail("row {}: columns {} and {} are both named {}", header_row_, first->second + 1,
             notes_[j].position + 1, quote(name));
      }
      columns.push_back(table_.columns[j]);
      notes.push_back(notes_[j]);
    }
    table_.columns = std::move(columns);
    notes_ = std::move(notes);
  }

  void check_shape(const CsvRows& rows) {
    const auto& cells = rows.cells();
    if (cells.size() < width_) {
      fail(
          "row {} ends after column {}, but the header in row {} has {} columns. Complete the row, "
          "with an empty cell for each missing value, or remove it",
          rows.number(), cells.size(), header_row_, width_);
    }
    for (std::size_t j = 0; j < cells.size(); ++j) {
      if (cells[j].empty() || (j < width_ && is_named_[j])) continue;
      if (j > 0) {
        fail(
            "row {}, column {}: {} has no name above it in row {}. Name the column, put quotes "
            "round a cell that holds the delimiter, or set `header_row`. If the first column is "
            "row labels, begin the header with a delimiter",
            rows.number(), j + 1, quote(cells[j]), header_row_);
      }
      if (!std::exchange(has_row_labels_, true)) {
        table_.warn("the first column has no name, and is left out as row labels");
      }
    }
  }

  /// No fewer than the rows that are left. It refuses too many before any takes up memory.
  Index bound_rows(CsvRows rows) const {
    const Index most_rows = limits::table_cells / static_cast<Index>(width_);
    const Index lines = std::ranges::count(text_, '\n');
    if (lines <= most_rows) return lines;
    Index count = 0;
    while (advance(rows)) {
      if (++count > most_rows) fail("the file is over the limit of {} cells", limits::table_cells);
    }
    return count;
  }

  void read_numbers(CsvRows& rows) {
    const Index room = bound_rows(rows);
    for (Column& column : table_.columns) column.values.reserve(room);
    while (advance(rows)) {
      const Index row = table_.rows();
      check_shape(rows);
      table_.file_rows.push_back(rows.number());
      for (std::size_t j = 0; j < notes_.size(); ++j) {
        const std::string_view cell = rows.cells()[notes_[j].position];
        table_.columns[j].values.push_back(read_number(cell, row, notes_[j]));
      }
    }
    if (table_.rows() == 0) fail("there are no rows below the header in row {}", header_row_);
    for (std::size_t j = 0; j < notes_.size(); ++j) {
      notes_[j].has_long_ids = notes_[j].has_rounded_integer && notes_[j].words.count == 0 &&
                               are_long_ids(table_.columns[j].values);
    }
  }

  double read_number(std::string_view cell, Index row, ColumnNotes& notes) const {
    const std::optional<double> value = parse_cell(cell, options_.decimal);
    if ((!value || missing_as_number_) && is_missing(cell)) {
      if (std::ranges::count(notes.missing_marks, cell) == 0)
        notes.missing_marks.emplace_back(cell);
      return not_a_number;
    }
    if (notes.declared_text || !value || std::abs(*value) > largest_option) {
      notes.words.add(row, cell);
      notes.words_like_numbers += resembles_number(cell) ? 1 : 0;
      // These may yet prove to be misspelt numbers, which are not worth keeping.
      if (notes.codes.size() > most_early_codes) return not_a_number;
      ++notes.coded;
      return notes.code_of(cell);
    }
    notes.numbers.add(row, cell);
    notes.has_rounded_integer = notes.has_rounded_integer || is_rounded_integer(cell, *value);
    const auto at = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (at != cell.end()) {
      MarkNotes& mark = *at == '.' ? notes.point : notes.comma;
      mark.seen.add(row, cell);
      mark.certain = mark.certain || !could_be_grouped(cell);
    }
    return *value;
  }

  /// The first cell of a kind in the columns of numbers, in reading order.
  struct Cell {
    std::string place;
    std::string text;
  };
  std::optional<Cell> first_in_numbers(auto kind) const {
    std::optional<std::size_t> first;
    for (std::size_t j = 0; j < notes_.size(); ++j) {
      if (notes_[j].is_text() || kind(notes_[j]).count == 0) continue;
      if (!first || kind(notes_[j]).row < kind(notes_[*first]).row) first = j;
    }
    if (!first) return {};
    const Sightings seen = kind(notes_[*first]);
    return Cell{fmt::format("row {}, column {}", table_.file_rows[seen.row],
                            quote(table_.columns[*first].name)),
                seen.text};
  }

  void refuse_stray_words() const {
    const auto word = first_in_numbers([](const ColumnNotes& notes) { return notes.words; });
    if (!word) return;
    if (parse_cell(word->text, options_.decimal)) {
      fail("{}: {} is over the limit of {}", word->place, quote(word->text), largest_option);
    }
    for (const DecimalMark mark : {DecimalMark::point, DecimalMark::comma}) {
      if (!parse_cell(word->text, mark)) continue;
      fail("{}: {} is a number only with `decimal: {}`", word->place, quote(word->text),
           choices(mark)[static_cast<int>(mark)]);
    }
    refuse_stray_word(fmt::format("{}: {}", table_.source, word->place), word->text);
  }

  void check_decimal_marks() const {
    if (options_.decimal) return;
    const auto point = first_in_numbers([](const ColumnNotes& notes) { return notes.point.seen; });
    const auto comma = first_in_numbers([](const ColumnNotes& notes) { return notes.comma.seen; });
    if (point && comma) {
      fail(
          "{} has {}, but {} has {}. Set `decimal` to point or comma; the other mark then groups "
          "thousands",
          point->place, quote(point->text), comma->place, quote(comma->text));
    }
    // A point is ambiguous only among semicolons, which is how decimal-comma locales save a file.
    const auto& ambiguous = delimiter_ == ';' && point ? point : comma;
    const bool certain = std::ranges::any_of(notes_, [](const ColumnNotes& notes) {
      return !notes.is_text() && (notes.point.certain || notes.comma.certain);
    });
    if (ambiguous && !certain) {
      fail(
          "{}: the mark in {} may start decimals or group thousands. Set `decimal` to point or "
          "comma",
          ambiguous->place, quote(ambiguous->text));
    }
  }

  void read_texts(CsvRows& rows) {
    std::vector<std::size_t> unfinished;
    for (std::size_t j = 0; j < notes_.size(); ++j) {
      const Index cells = notes_[j].numbers.count + notes_[j].words.count;
      if (notes_[j].is_text() && notes_[j].coded < cells) unfinished.push_back(j);
    }
    for (Index row = 0; !unfinished.empty() && advance(rows); ++row) {
      for (const std::size_t j : unfinished) {
        const std::string_view cell = rows.cells()[notes_[j].position];
        if (!is_missing(cell)) table_.columns[j].values[row] = notes_[j].code_of(cell);
      }
    }
    for (std::size_t j = 0; j < notes_.size(); ++j) {
      table_.columns[j].is_declared_text = notes_[j].declared_text;
      table_.columns[j].missing_marks = std::move(notes_[j].missing_marks);
      if (!notes_[j].is_text()) continue;
      std::vector<std::string>& categories = table_.columns[j].categories;
      categories.resize(notes_[j].codes.size());
      for (const auto& [text, code] : notes_[j].codes)
        categories[static_cast<std::size_t>(code)] = text;
      sort_categories(table_, table_.columns[j]);
    }
  }

  std::string_view text_;
  const CsvOptions& options_;
  char delimiter_;
  Index header_row_;
  bool missing_as_number_;  // As in -999.
  Table table_;
  std::vector<ColumnNotes> notes_;  // One for each column of the table.
  std::vector<bool> is_named_;      // One for each cell of the header.
  std::size_t width_ = 0;           // Cells up to the last name.
  bool has_row_labels_ = false;
};

}  // namespace

Table parse_table(std::string_view text, std::string source, const CsvOptions& options) {
  return TableReader(text, std::move(source), validated(options)).read();
}

Table read_table(const std::filesystem::path& path, const CsvOptions& options) {
  const Decoding decoding{.encoding = options.encoding,
                          .line = "row",
                          .remedy =
                              "Save the file as UTF-8, or name the one it has as `encoding`, such "
                              "as WINDOWS-1252, ISO-8859-2 or GB18030"};
  return parse_table(read_text_file(path, limits::table_bytes, decoding), path.string(), options);
}

}  // namespace lapsrl
