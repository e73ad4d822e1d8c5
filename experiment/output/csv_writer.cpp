#include <array>
#include <cmath>

#include <fmt/compile.h>

#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>

namespace lapsrl {
namespace {

bool needs_apostrophe(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return false;
  return std::string_view("=+-@'").find(text[first]) != std::string_view::npos &&
         !parse_number(text);
}

}  // namespace

CsvWriter& CsvWriter::cell(std::string_view text) {
  std::string written = needs_apostrophe(text) ? "'" : "";
  for (const char c : text) written.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets also split at semicolons and tabs, and trim spaces.
  const bool needs_quotes = text.find_first_of(",;\"\t\r\n") != std::string_view::npos ||
                            text.starts_with(' ') || text.ends_with(' ');
  return raw(needs_quotes ? fmt::format("\"{}\"", written) : written);
}

CsvWriter& CsvWriter::cell(double value) {
  if (!std::isfinite(value)) return raw({});
  // As format_number(), without its allocation: a run's row has thousands of numbers.
  std::array<char, 32> digits{};
  return raw({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value)});
}

CsvWriter& CsvWriter::cells(std::span<const double> values) {
  // Cumulative regret stands still for long stretches, and copying is cheaper than formatting.
  std::size_t start = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t end = text_.size();
    if (i > 0 && values[i] == values[i - 1] && values[i] != 0) {
      text_.append(1, ',').append(text_, start, end - start);
      start = end + 1;
    } else {
      start = end + (in_row_ ? 1 : 0);
      cell(values[i]);
    }
  }
  return *this;
}

CsvWriter& CsvWriter::raw(std::string_view text) {
  if (in_row_) text_ += ',';
  text_ += text;
  in_row_ = true;
  return *this;
}

}  // namespace lapsrl
