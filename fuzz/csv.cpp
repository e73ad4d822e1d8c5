// The input is a CSV file, which is read as a table, a data set and a log of decisions. Its last
// byte chooses the options, and a line end there gives the defaults.

#include <algorithm>
#include <cmath>

#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/text/encoding.hpp>

#include "fuzz/harness.hpp"

namespace lapsrl::fuzz {
namespace {

CsvOptions options_from(unsigned bits) {
  CsvOptions options;
  if ((bits & 4) != 0) options.delimiter = static_cast<Delimiter>(bits & 3);
  if ((bits & 16) != 0) options.decimal = static_cast<DecimalMark>(bits >> 3 & 1);
  if ((bits & 32) != 0) options.header_row = 1 + (bits & 1);
  if ((bits & 64) != 0) options.missing_values = {"0", "NA"};
  return options;
}

void check_table(const Table& table) {
  require(table.rows() > 0 && !table.columns.empty(), "a table has a cell");
  for (const Column& column : table.columns) {
    require(std::ssize(column.values) == table.rows(), "columns have one length");
    require(std::ranges::adjacent_find(column.categories, std::greater_equal()) ==
                column.categories.end(),
            "categories are distinct and in order");
    for (const double value : column.values) {
      if (std::isnan(value)) continue;
      require(column.is_text() ? value >= 0 && value < std::ssize(column.categories)
                               : std::abs(value) <= largest_option,
              "a cell is a category or a number within the limit");
    }
  }
}

bool same_column(const Column& a, const Column& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.name == b.name && a.categories == b.categories &&
         std::ranges::equal(a.values, b.values, same);
}

void check_windows_copy(const Table& table, std::string_view text, const CsvOptions& options) {
  std::string copy = "\xEF\xBB\xBF";
  for (const char c : text) copy += c == '\n' ? "\r\n" : std::string(1, c);
  const Table again = parse_table(decode_text(copy), "copy", options);
  require(std::ranges::equal(table.columns, again.columns, same_column),
          "a byte-order mark and CRLF change nothing");
}

void check_dataset(Table table, Missing missing) {
  auto data = unless_refused([&] { return Dataset(table, table.columns.back().name, missing); });
  if (!data) return;
  table.drop_incomplete_rows();
  require(data->encoding().encode_rows(table) == data->features(),
          "the encoding gives the features again");
  if (const auto target = unless_refused([&] { return data->numeric_target(); })) {
    require(target->size() == data->rows() && target->allFinite(), "the target is finite");
  }
  if (const auto labels = unless_refused([&] { return data->class_target(); })) {
    require(std::ranges::max(labels->codes) + 1 == std::ssize(labels->names),
            "each class has a name");
  }
  data->standardize();
  require(data->features().allFinite(), "standardised features are finite");
}

void check_log(const DecisionLogOptions& options) {
  const auto log = unless_refused([&] { return read_decision_log(options); });
  if (!log) return;
  log->check();
  const DecisionLog again = read_decision_log(options, log->problem);
  require(again.actions == log->actions && again.rewards == log->rewards &&
              again.propensities == log->propensities && again.contexts == log->contexts,
          "a log reads the same with the problem that was learned from it");
}

}  // namespace

void check_input(std::string_view input) {
  if (input.empty()) return;
  const unsigned bits = static_cast<unsigned char>(input.back()) ^ '\n';
  input.remove_suffix(1);
  const CsvOptions options = options_from(bits);
  const Missing missing = (bits & 128) != 0 ? Missing::drop : Missing::error;

  const auto text = unless_refused([&] { return decode_text(std::string(input)); });
  if (!text) return;
  const auto table = unless_refused([&] { return parse_table(*text, "input", options); });
  if (!table) return;
  check_table(*table);
  check_windows_copy(*table, *text, options);
  check_dataset(*table, missing);
  if (table->columns.size() < 2) return;
  check_log({.path = scratch().write("log.csv", input),
             .action = table->columns.front().name,
             .reward = table->columns.back().name,
             .missing = missing,
             .csv = options});
}

}  // namespace lapsrl::fuzz
