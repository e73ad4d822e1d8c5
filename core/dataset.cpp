#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/dataset.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

/// Whether a column of some length holds whole numbers, each above the last.
bool is_serial(const Column& column) {
  constexpr std::size_t too_long_for_chance = 20;
  const std::vector<double>& values = column.values;
  return !column.is_text() && values.size() >= too_long_for_chance &&
         std::ranges::adjacent_find(values, std::ranges::greater_equal()) == values.end() &&
         std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
}

/// Whether the texts are numbers that share a few short units, as "155 ml" or "$3" are.
bool are_quantities(const std::vector<std::string>& texts) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t longest_symbol = 3;  // The bytes of a currency's sign.
  constexpr std::size_t longest_unit = 5;
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  std::set<std::string_view> units;
  bool hexadecimal = true;
  for (const std::string_view text : texts) {
    const std::size_t first = text.find_first_of(digits);
    if (first > longest_symbol) return false;
    const std::size_t end = text.find_last_of(digits) + 1;
    if (std::ranges::any_of(text.substr(0, first), is_letter) || text.size() - end > longest_unit ||
        !detail::resembles_number(text.substr(first, end - first))) {
      return false;
    }
    units.insert(text.substr(end));
    hexadecimal = hexadecimal && text.find_first_not_of("0123456789abcdefABCDEF") == text.npos;
  }
  return !hexadecimal && 2 * units.size() <= texts.size();
}

}  // namespace

FeatureEncoding detail::learn_encoding(Table& table, const SparseColumns& sparse) {
  constexpr Index too_many_for_chance = 10;
  std::set<std::string_view> listed;
  for (const std::string& name : sparse.value_or(std::vector<std::string>()))
    listed.insert(table.columns[table.find(name)].name);
  std::vector<FeatureEncoding::Source> sources;
  for (const Column& column : table.columns) {
    const Index count = std::ssize(column.categories);
    const std::string subject = fmt::format("{}: column {}", table.source, quote(column.name));
    const bool is_wide = count > limits::categories;
    if (is_wide && !sparse) {
      throw InputError(fmt::format(
          "{} is text with {} different values, such as {}, over the limit of {} categories. "
          "List it under `ignore` if it is not a feature",
          subject, count, quote(column.text(0)), limits::categories));
    }
    sources.push_back({.name = column.name,
                       .categories = column.categories,
                       .sparse = is_wide || listed.contains(column.name)});
    if (column.is_declared_text) continue;
    if (count >= too_many_for_chance && 2 * count > table.rows()) {
      table.warnings.push_back(
          fmt::format("{} is text with {} different values in {} rows, and each becomes a feature. "
                      "List it under `ignore` if that is not meant",
                      subject, count, table.rows()));
    } else if (count > 2 && are_quantities(column.categories)) {
      table.warnings.push_back(
          fmt::format("{} has values such as {}, which are read as categories. Remove the unit or "
                      "the text type if they are numbers, or list it under `categorical` if not",
                      subject, quote(column.categories[0])));
    } else if (is_serial(column)) {
      table.warnings.push_back(
          fmt::format("{} only rises, in whole numbers, as an id or a time does. List it under "
                      "`ignore` if it is not a feature",
                      subject));
    }
  }
  try {
    return FeatureEncoding(std::move(sources));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", table.source, error.what()));
  }
}

Dataset::Dataset(Table table, std::string_view target, Missing missing,
                 const SparseColumns& sparse) {
  // A misspelt target comes before any fault in the rows.
  detail::settle_missing(table, missing, {table.columns[table.find(target)].name});
  Column kept = table.take(target);
  encoding_ = detail::learn_encoding(table, sparse);
  feature_names_ = encoding_.feature_names();
  features_ = encoding_.take_rows(table);
  target_ = std::move(table);
  target_.columns.push_back(std::move(kept));
}

Vector Dataset::numeric_target() const {
  const Column& column = target_.columns.front();
  if (column.is_text()) {
    throw InputError(fmt::format("{}: the target must be numbers, but it is text such as {}",
                                 target_.place(0, column.name), quote(column.text(0))));
  }
  return Eigen::Map<const Vector>(column.values.data(), target_.rows());
}

Labels Dataset::binary_target() const { return labels(2, "exactly two"); }

Labels Dataset::class_target() const {
  return labels(limits::categories, fmt::format("from 2 to {}", limits::categories));
}

Labels Dataset::labels(Index most, std::string_view need) const {
  const Column& column = target_.columns.front();
  std::map<double, Index> first_rows;
  for (Index row = 0; row < target_.rows(); ++row) {
    first_rows.try_emplace(column.values[row], row);
    if (std::ssize(first_rows) <= most) continue;
    std::string others;
    for (const auto& [value, first] : first_rows) {
      if (most != 2 || first == row) continue;
      others += (others.empty() ? ", after " : " and ") + quote(column.text(first));
    }
    throw InputError(fmt::format("{}: {} is class number {}{}, but the target must have {} classes",
                                 target_.place(row, column.name), quote(column.text(row)), most + 1,
                                 others, need));
  }
  if (first_rows.size() == 1) {
    throw InputError(fmt::format("{}: the target {} has only one class, {}, but must have {}",
                                 target_.source, quote(column.name), quote(column.text(0)), need));
  }
  Labels labels;
  std::map<double, Index> codes;
  for (const auto& [value, first] : first_rows) {
    codes[value] = std::ssize(labels.names);
    labels.names.push_back(column.text(first));
  }
  for (const double value : column.values) labels.codes.push_back(codes[value]);
  return labels;
}

Dataset read_dataset(const DataOptions& options, const SparseColumns& sparse) {
  if (options.path.empty()) throw InputError("the data needs a `path` to a CSV file");
  if (options.target.empty()) throw InputError("the data needs a `target`, the column to predict");
  if (std::ranges::count(options.csv.ignore, options.target) > 0) {
    throw InputError(fmt::format("the target {} is listed under `ignore`", quote(options.target)));
  }
  CsvOptions csv = options.csv;
  if (sparse) csv.categorical.insert(csv.categorical.end(), sparse->begin(), sparse->end());
  return {read_table(options.path, csv), options.target, options.missing, sparse};
}

}  // namespace lapsrl
