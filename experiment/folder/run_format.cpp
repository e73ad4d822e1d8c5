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

enum Column {
  agent,
  point,
  run,
  status,
  cause,
  stage,
  setting,
  seconds,
  total_return,
  first_counter
};
constexpr std::array<const char*, first_counter> first_names = {
    "agent", "point", "run", "status", "cause", "stage", "setting", "seconds", "total_return"};
/// In the order of RunStage.
constexpr std::array<std::string_view, 3> stage_names = {"comparison", "tuning", "baseline"};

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

std::vector<std::string> column_names(const RunShape& shape) {
  std::vector<std::string> names(first_names.begin(), first_names.end());
  const RunResult example;
  visit_counters(example, [&](const char* name, auto /*count*/) { names.emplace_back(name); });
  const auto add_curve = [&](std::string_view curve, const std::vector<Index>& episodes) {
    for (const Index episode : episodes) names.push_back(fmt::format("{}_{}", curve, episode));
  };
  add_curve(shape.score, shape.recorded);
  add_curve("return", shape.recorded);
  add_curve("policy_return", shape.scored);
  add_curve("steps", shape.metered);
  add_curve("processor_seconds", shape.metered);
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

RunShape RunShape::of(const Design& design, const Trial& trial) {
  const ExperimentOptions options = design.options_for(trial);
  const std::string score = design.points[trial.point].measure.column();
  if (trial.stage == RunStage::tuning)
    return {score, {options.episodes}, {options.episodes}, {}, options.runs};
  const std::vector<Index> recorded = recorded_episodes(options.episodes);
  return {score, recorded, metered_episodes(recorded), scored_episodes(options), options.runs};
}

RunFormat::RunFormat(const RunShape& shape)
    : RunFormat(shape, join(column_names(shape), ",") + ",checksum") {}

RunFormat::RunFormat(const RunShape& shape, std::string_view header)
    : header_(header),
      header_fingerprint_(fingerprint(header)),
      curve_size_(std::ssize(shape.recorded)),
      metered_size_(std::ssize(shape.metered)),
      policy_size_(std::ssize(shape.scored)),
      largest_count_(std::numeric_limits<Index>::max() / shape.runs) {
  std::unordered_map<std::string_view, Index> stored;
  const CsvRows names = split(header);
  for (const std::string_view name : names.cells()) stored.emplace(name, width_++);
  for (const std::string& name : column_names(shape)) {
    const auto found = stored.find(name);
    places_.push_back(found != stored.end() ? found->second : -1);
  }
  const auto has_all = [](auto first, auto end) { return std::count(first, end, -1) == 0; };
  const auto columns = places_.begin();
  const auto meters = places_.end() - 2 * metered_size_;
  complete_ = has_all(columns, columns + stage) &&
              has_all(columns + seconds, columns + first_counter) &&
              has_all(meters - 2 * curve_size_ - policy_size_, meters);
  if (!has_all(meters, places_.end())) metered_size_ = 0;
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
  csv.cell(stage_names[static_cast<std::size_t>(key.stage)]).cell(on_one_line(key.setting));
  csv.cell(result.seconds).cell(result.failure ? std::nullopt : std::optional(result.total_return));
  visit_counters(result, [&](const char* /*name*/, auto count) { csv.cell(count); });
  const auto add_curve = [&](std::span<const double> curve, Index size) {
    const Index given = std::min(size, std::ssize(curve));
    csv.cells(curve.last(given));
    for (Index k = given; k < size; ++k) csv.cell("");
  };
  add_curve(result.scores, curve_size_);
  add_curve(result.returns, curve_size_);
  add_curve(result.policy_returns, policy_size_);
  add_curve(result.steps, metered_size_);
  add_curve(result.processor_seconds, metered_size_);
  return fmt::format("{}{}\n", csv.text(), checksum(csv.text()));
}

std::optional<RunKey> RunFormat::read_key(std::string_view row) const {
  if (!is_intact(row)) return {};
  const Index needed = *std::max_element(places_.begin(), places_.begin() + setting + 1) + 1;
  const CsvRows first = split(row, needed);
  const std::vector<std::string_view>& cells = first.cells();
  if (std::ssize(cells) < needed) return {};
  const std::optional<Index> number = parse_as<Index>(cells[places_[run]]);
  const auto stored_stage = places_[stage] < 0
                                ? stage_names.begin()
                                : std::ranges::find(stage_names, cells[places_[stage]]);
  if (!number || stored_stage == stage_names.end()) return {};
  return RunKey{.agent = text_of(cells[places_[agent]]),
                .point = text_of(cells[places_[point]]),
                .setting = places_[setting] < 0 ? "" : text_of(cells[places_[setting]]),
                .stage = static_cast<RunStage>(stored_stage - stage_names.begin()),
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
    for (Index i = 0; i < curve_size_; ++i) {
      // Cumulative regret stands still for long stretches, and comparing is cheaper than parsing.
      if (i > 0 && place[0] >= 0 && place[-1] >= 0 && cells[place[0]] == cells[place[-1]]) {
        (*curve)[i] = (*curve)[i - 1];
        ++place;
      } else {
        read_next((*curve)[i], -largest, largest);
      }
    }
  }
  if (policy_size_ > 0 && !cells[*place].empty()) result.policy_returns.resize(policy_size_);
  for (double& value : result.policy_returns) read_next(value, -largest, largest);
  place += policy_size_ - std::ssize(result.policy_returns);
  if (metered_size_ == 0 || cells[*place].empty()) return result;
  for (std::vector<double>* spent : {&result.steps, &result.processor_seconds}) {
    spent->resize(metered_size_);
    double before = 0;
    for (double& value : *spent) {
      read_next(value, before, largest_option);
      before = value;
    }
  }
  return result;
}

}  // namespace lapsrl::detail
