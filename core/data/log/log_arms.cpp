#include <algorithm>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <lapsrl/core/data/log/log_arms.hpp>
#include <lapsrl/core/data/log/log_faults.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

/// Takes the column `stem` + its name for each arm. One that is never on offer needs none.
std::vector<Column> take_arm_columns(Table& table, const std::string& stem,
                                     const DecisionLog& log) {
  const std::vector<std::string>& arms = log.problem.arms;
  std::vector<bool> needed(arms.size(), log.eligible.empty());
  for (const std::vector<Index>& offered : log.eligible) {
    for (const Index arm : offered) needed[arm] = true;
  }
  std::vector<Column> columns(arms.size());
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    const std::string name = stem + arms[arm];
    if (needed[arm] || std::ranges::count(table.columns, name, &Column::name) > 0)
      columns[arm] = table.take(name);
  }
  return columns;
}

}  // namespace

Index ArmFinder::find(const std::string& name, const std::function<std::string()>& place) const {
  Index arm = index_.find(name);
  if (arm < 0 && !text_) {
    if (const std::optional<double> number = spelt_number(name)) arm = index_.find(*number);
  }
  if (arm >= 0) return arm;
  throw InputError(
      fmt::format("{}: {} {}. {}", place(), quote(name),
                  arm == NameIndex::ambiguous ? "could be several arms" : "is not an arm",
                  suggest(name, *arms_)));
}

std::vector<std::string> read_items(const DecisionLogOptions& options, std::optional<Frame> frame,
                                    BanditProblem& problem) {
  const ItemsOptions& items = *options.items;
  if (!frame && items.path.empty()) throw InputError("the items need a `path` to a CSV file");
  const std::string key = items.key.value_or(options.action);
  CsvOptions csv = items.csv;
  csv.categorical.push_back(key);
  Table table = frame ? frame_table(std::move(*frame), csv) : read_table(items.path, csv);
  const Column names = table.take(key);
  std::vector<bool> seen(names.categories.size());
  for (Index row = 0; row < table.rows(); ++row) {
    if (names.is_missing(row)) throw InputError(table.place(row, key) + ": the value is missing");
    problem.arms.push_back(names.text(row));
    auto is_seen = seen[static_cast<std::size_t>(names.values[row])];
    if (is_seen) {
      throw InputError(fmt::format("{}: {} has an earlier row too", table.place(row, key),
                                   quote(names.text(row))));
    }
    is_seen = true;
  }
  problem.arm_encoding = learn_encoding(table, std::vector<std::string>());
  if (problem.arm_encoding.size() > 0) {
    Matrix features = problem.arm_encoding.take_rows(table);
    if (options.standardize.value_or(true)) problem.arm_encoding.standardize(features);
    for (const auto arm : features.rowwise()) problem.arm_features.emplace_back(arm.transpose());
  }
  return std::move(table.warnings);
}

std::vector<std::string> listed_arms(std::string_view cell) {
  std::vector<std::string> names;
  if (cell.starts_with(list_item_mark)) {
    boost::split(names, cell, [](char c) { return c == list_item_mark; });
  } else {
    boost::split(names, cell, [](char c) { return c == '|'; });
    for (std::string& name : names) boost::trim_if(name, [](char c) { return c == ' '; });
  }
  std::erase(names, "");
  return names;
}

void read_eligible(const Table& table, const Column& column, const ArmFinder& arms,
                   DecisionLog& log) {
  for (Index row = 0; row < table.rows(); ++row) {
    const auto place = [&] { return table.place(row, column.name); };
    std::vector<Index>& offered = log.eligible.emplace_back();
    for (const std::string& name : listed_arms(column.text(row)))
      offered.push_back(arms.find(name, place));
    std::ranges::sort(offered);
    offered.erase(std::ranges::unique(offered).begin(), offered.end());
    if (std::ranges::binary_search(offered, log.actions[row])) continue;
    throw InputError(fmt::format("{}: the chosen arm {} is not among the eligible ones", place(),
                                 quote(log.problem.arms[log.actions[row]])));
  }
}

void read_pairs(Table& table, DecisionLog& log) {
  const FeatureEncoding& encoding = log.problem.pair_encoding;
  const Index arms = std::ssize(log.problem.arms);
  if (encoding.size() == 0) return;
  if (log.rows() * arms > limits::table_cells / encoding.size()) {
    throw InputError(fmt::format(
        "{}: the features of all pairs of a row and an arm are over the limit of {} cells",
        table.source, limits::table_cells));
  }
  log.pair_features.setZero(log.rows() * arms, encoding.size());
  Index first = 0;
  for (const FeatureEncoding::Source& source : encoding.sources()) {
    std::vector<Column> columns = take_arm_columns(table, source.name, log);
    Table one{.source = table.source, .columns = {Column()}, .file_rows = table.file_rows};
    for (Index arm = 0; arm < arms; ++arm) {
      if (columns[arm].values.empty()) continue;
      FeatureEncoding::Source own = source;
      own.name = (one.columns[0] = std::move(columns[arm])).name;
      log.pair_features(Eigen::seqN(arm, log.rows(), arms), Eigen::seqN(first, source.width())) =
          FeatureEncoding({own}, encoding.unknown_category()).encode_rows(one);
    }
    first += source.width();
  }
}

void read_policy(Table& table, const std::string& name, DecisionLog& log) {
  const std::vector<Column> columns = take_arm_columns(table, name, log);
  if (log.rows() * std::ssize(columns) > limits::table_cells) {
    throw InputError(fmt::format("{}: a policy's chances are over the limit of {} cells",
                                 table.source, limits::table_cells));
  }
  LoggedPolicy policy{name, Matrix::Zero(log.rows(), std::ssize(columns))};
  for (Index arm = 0; arm < std::ssize(columns); ++arm) {
    const Column& column = columns[arm];
    if (column.is_text()) {
      throw InputError(fmt::format("{}: the column must be numbers, but it is text such as {}",
                                   table.place(0, column.name), quote(column.text(0))));
    }
    std::ranges::copy(column.values, policy.chances.col(arm).begin());
  }
  for (Index row = 0; row < log.rows(); ++row) {
    const std::string fault = policy_fault(log, policy, row);
    if (fault.empty()) continue;
    throw InputError(fmt::format("{}: row {}: {}", table.source, table.file_rows[row], fault));
  }
  log.policies.push_back(std::move(policy));
}

}  // namespace lapsrl::detail
