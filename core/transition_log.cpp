#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/core/transition_log.hpp>

namespace lapsrl {
namespace {

bool has_column(const Table& table, std::string_view name) {
  return std::ranges::any_of(
      table.columns, [&](const Column& column) { return detail::lower_case(column.name) == name; });
}

/// True and false count as 1 and 0.
Vector numbers_in(const Table& table, std::string_view name) {
  const Column& column = table.columns[table.find(name)];
  Vector numbers = Vector::Map(column.values.data(), table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    if (column.is_missing(row))
      throw InputError(table.place(row, column.name) + ": the value is missing");
    if (!column.is_text()) continue;
    const std::string text = column.text(row);
    const std::string word = detail::lower_case(text);
    const std::optional<double> number = word == "true"    ? 1
                                         : word == "false" ? 0
                                                           : parse_number(text);
    if (!number) {
      throw InputError(
          fmt::format("{}: {} is not a number", table.place(row, column.name), quote(text)));
    }
    numbers[row] = *number;
  }
  return numbers;
}

Matrix points_in(const Table& table, std::vector<std::string> names, std::string_view stem) {
  const auto numbered = [&] { return fmt::format("{}_{}", stem, names.size()); };
  if (names.empty()) {
    while (has_column(table, numbered())) names.push_back(numbered());
  }
  if (names.empty()) names.emplace_back(stem);
  Matrix points(table.rows(), names.size());
  for (Index j = 0; j < points.cols(); ++j) points.col(j) = numbers_in(table, names[j]);
  return points;
}

Eigen::Array<bool, Eigen::Dynamic, 1> flags_in(const Table& table, std::string_view name) {
  const Vector numbers = numbers_in(table, name);
  for (Index row = 0; row < numbers.size(); ++row) {
    if (numbers[row] == 0 || numbers[row] == 1) continue;
    throw InputError(
        fmt::format("{}: {} is neither 0 nor 1", table.place(row, name), numbers[row]));
  }
  return numbers.array() == 1;
}

}  // namespace

TransitionLog read_transitions(const std::filesystem::path& path,
                               const TransitionLogOptions& options) {
  const Table table = read_table(path, options.csv);
  if (!options.terminated && !has_column(table, "terminated")) {
    throw InputError(
        table.source +
        ": it needs a column `terminated`, which says where the task itself ended. Add "
        "one, or name it by the option `terminated`");
  }
  TransitionLog log{{.states = points_in(table, options.observation, "observation"),
                     .actions = points_in(table, options.action, "action"),
                     .next_states = points_in(table, options.next_observation, "next_observation"),
                     .rewards = numbers_in(table, options.reward),
                     .terminated = flags_in(table, options.terminated.value_or("terminated"))}};
  log.truncated.setZero(table.rows());
  if (options.truncated || has_column(table, "truncated"))
    log.truncated = flags_in(table, options.truncated.value_or("truncated"));
  return log;
}

}  // namespace lapsrl
