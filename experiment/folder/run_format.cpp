#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>

#include <fmt/format.h>

#include <lapsrl/core/data/csv/rows.hpp>
#include <lapsrl/core/text/numbers.hpp>
#include <lapsrl/core/text/phrases.hpp>
#include <lapsrl/experiment/folder/fingerprint.hpp>
#include <lapsrl/experiment/folder/run_format.hpp>
#include <lapsrl/experiment/output/csv_writer.hpp>

namespace lapsrl::detail {
namespace {

enum Column { agent, point, run, status, cause, seconds, total_return, first_counter };
constexpr std::array<const char*, first_counter> first_names = {
    "agent", "point", "run", "status", "cause", "seconds", "total_return"};

/// A counter that is added here reads as 0 from older files.
void visit_counters(auto& result, auto visit) {
  visit("diverged_episodes", result.diverged_episodes);
  visit("draws", result.sampler.draws);
  visit("steps", result.sampler.steps);
  visit("gradient_evals", result.sampler.gradient_evals);
  visit("observation_gradients", result.sampler.observation_gradients);
  visit("proposals", result.sampler.proposals);
  visit("accepted", result.sampler.accepted);
  visit("divergences", result.sampler.divergences);
  visit("over_budget", result.sampler.over_budget);
  visit("unmixed", result.sampler.unmixed);
  visit("divergent_trajectories", result.sampler.divergent_trajectories);
  visit("correlated", result.sampler.correlated);
  visit("predicted_values", result.predictions.values);
  visit("covered_values", result.predictions.covered);
  visit("prediction_errors", result.predictions.errors);
  visit("draw_differences", result.predictions.differences);
}

std::vector<std::string> column_names(const Design& design) {
  std::vector<std::string> names(first_names.begin(), first_names.end());
  const RunResult example;
  visit_counters(example, [&](const char* name, auto /*count*/) { names.emplace_back(name); });
  for (const std::string& curve : {design.measure.column(), std::string("return")}) {
    for (const Index episode : recorded_episodes(design.options.episodes)) {
      names.push_back(fmt::format("{}_{}", curve, episode));
    }
  }
  for (const Index episode : scored_episodes(design.options))
    names.push_back(fmt::format("policy_return_{}", episode));
  return names;
}

/// At the first `most` cells of a line. A quote that never closes ends them.
CsvRows split(std::string_view line, Index most = std::numeric_limits<Index>::max()) {
  CsvRows row(line, ',', CsvRows::Padding::kept);
  try {
    row.split(most);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // The caller finds cells missing.
  }
  return row;
}

/// Without the apostrophe that CsvWriter puts before a formula.
std::string text_of(std::string_view cell) {
  return std::string(cell.substr(cell.starts_with('\'') ? 1 : 0));
}

}  // namespace

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < 0x20; }, ' ');
  return text;
}

RunFormat::RunFormat(const Design& design)
    : RunFormat(design, join(column_names(design), ",") + ",checksum") {}

RunFormat::RunFormat(const Design& design, std::string_view header)
    : header_(header),
      header_fingerprint_(fingerprint(header)),
      curve_size_(std::ssize(recorded_episodes(design.options.episodes))),
      policy_size_(std::ssize(scored_episodes(design.options))),
      largest_count_(std::numeric_limits<Index>::max() / design.options.runs) {
  std::unordered_map<std::string_view, Index> stored;
  const CsvRows names = split(header);
  for (const std::string_view name : names.cells()) stored.emplace(name, width_++);
  for (const std::string& name : column_names(design)) {
    const auto found = stored.find(name);
    places_.push_back(found != stored.end() ? found->second : -1);
  }
  complete_ = std::count(places_.begin(), places_.begin() + first_counter, -1) == 0 &&
              std::count(places_.end() - 2 * curve_size_ - policy_size_, places_.end(), -1) == 0;
}

// It covers the header, which gives the cells their meaning. The letter keeps it from being read
// as a number.
std::string RunFormat::checksum(std::string_view cells) const {
  return fmt::format(",x{}", fingerprint(header_fingerprint_ + fingerprint(cells)));
}

bool RunFormat::is_intact(std::string_view row) const {
  const std::size_t last = row.rfind(',');
  return complete_ && last != row.npos && row.substr(last) == checksum(row.substr(0, last));
}

std::string RunFormat::write(const RunKey& key, const RunResult& result) const {
  CsvWriter csv;
  csv.cell(on_one_line(key.agent)).cell(on_one_line(key.point)).cell(key.run);
  csv.cell(result.failure ? "failed" : "ok").cell(on_one_line(result.failure.value_or("")));
  csv.cell(result.seconds).cell(result.failure ? std::nullopt : std::optional(result.total_return));
  visit_counters(result, [&](const char* /*name*/, auto count) { csv.cell(count); });
  csv.cells(result.scores).cells(result.returns).cells(result.policy_returns);
  const Index blanks =
      (result.failure ? 2 * curve_size_ : 0) + policy_size_ - std::ssize(result.policy_returns);
  const std::string cells = csv.text() + std::string(blanks, ',');
  return fmt::format("{}{}\n", cells, checksum(cells));
}

std::optional<RunKey> RunFormat::read_key(std::string_view row) const {
  if (!is_intact(row)) return {};
  const Index needed = *std::max_element(places_.begin(), places_.begin() + status + 1) + 1;
  const CsvRows first = split(row, needed);
  const std::vector<std::string_view>& cells = first.cells();
  if (std::ssize(cells) < needed) return {};
  const std::optional<Index> number = parse_as<Index>(cells[places_[run]]);
  if (!number) return {};
  return RunKey{.agent = text_of(cells[places_[agent]]),
                .point = text_of(cells[places_[point]]),
                .run = *number,
                .failed = cells[places_[status]] != "ok"};
}

std::optional<RunResult> RunFormat::read(std::string_view row) const {
  if (!is_intact(row)) return {};
  const CsvRows whole = split(row);
  const std::vector<std::string_view>& cells = whole.cells();
  if (std::ssize(cells) != width_) {
    throw InputError(fmt::format("it has {} cells, and the header has {}", cells.size(), width_));
  }
  RunResult result;
  if (cells[places_[status]] != "ok") {
    result.failure = text_of(cells[places_[cause]]);
    return result;
  }
  auto place = places_.begin() + seconds;
  const auto read_next = [&]<class Number>(Number& value, Number low, Number high) {
    const Index column = *place++;
    if (column < 0) return;
    const std::optional<Number> given = parse_as<Number>(cells[column]);
    value = given.value_or(value);
    if (given && value >= low && value <= high) return;
    throw InputError(fmt::format("its {} cannot be {}", quote(split(header_).cells()[column]),
                                 quote(cells[column])));
  };
  constexpr double largest = std::numeric_limits<double>::max();
  read_next(result.seconds, 0.0, largest);
  read_next(result.total_return, -largest, largest);
  visit_counters(result, [&]<class Number>(const char* /*name*/, Number& count) {
    read_next(count, Number{0},
              std::is_integral_v<Number> ? static_cast<Number>(largest_count_)
                                         : std::numeric_limits<Number>::max());
  });
  for (std::vector<double>* curve : {&result.scores, &result.returns}) {
    curve->resize(curve_size_);
    for (double& value : *curve) read_next(value, -largest, largest);
  }
  if (policy_size_ > 0 && !cells[*place].empty()) result.policy_returns.resize(policy_size_);
  for (double& value : result.policy_returns) read_next(value, -largest, largest);
  return result;
}

}  // namespace lapsrl::detail
