#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <lapsrl/core/estimate.hpp>

namespace lapsrl {

/// Builds a CSV file: commas, "\n", and numbers that read back exactly in any locale.
///
///   CsvWriter csv;
///   csv.row("agent", "regret").row(name, 1.5);
///   write_atomically(path, csv.text());
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front, as does text that
/// starts with one. So dropping one leading apostrophe always gives the text back.
class CsvWriter {
 public:
  CsvWriter& cell(std::string_view text);
  /// Empty if `value` is not finite.
  CsvWriter& cell(double value);
  template <std::integral Integer>
  CsvWriter& cell(Integer value) {
    return raw(std::to_string(value));
  }
  template <class T>
  CsvWriter& cell(const std::optional<T>& value) {
    return value ? cell(*value) : raw({});
  }

  /// Two cells for the ends, after one for an estimate's value. Empty for what is absent.
  CsvWriter& interval(const std::optional<Interval>& ends) {
    return ends ? cell(ends->low).cell(ends->high) : raw({}).raw({});
  }
  CsvWriter& estimate(const std::optional<Estimate>& given) {
    return given ? cell(given->value).interval(given->interval) : raw({}).interval({});
  }

  /// One cell for each element of a range.
  CsvWriter& cells(std::span<const double> values);
  CsvWriter& cells(const auto& values) {
    for (const auto& value : values) cell(value);
    return *this;
  }

  /// Adds these cells, if any, and ends the row.
  CsvWriter& row(const auto&... values) {
    (cell(values), ...);
    text_ += '\n';
    in_row_ = false;
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  CsvWriter& raw(std::string_view text);

  std::string text_;
  bool in_row_ = false;
};

}  // namespace lapsrl
