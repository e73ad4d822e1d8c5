#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include <lapsrl/core/data/csv/cells.hpp>
#include <lapsrl/core/data/log/log_arms.hpp>
#include <lapsrl/core/data/log/log_faults.hpp>
#include <lapsrl/core/data/log/log_frames.hpp>
#include <lapsrl/core/data/name_index.hpp>
#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/estimate.hpp>
#include <lapsrl/core/store/store_log.hpp>
#include <lapsrl/core/text/characters.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

using detail::lower_case;
using detail::propensity_fault;
using detail::reward_fault;
using detail::spelt_number;

bool lists(const std::vector<std::string>& columns, std::string_view name) {
  return std::ranges::count(columns, lower_case(name), lower_case) > 0;
}

bool resembles_propensities(const Column& column) {
  const std::string name = lower_case(column.name);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  const bool named =
      std::ranges::any_of(std::array{"prob", "propens", "pscore", "p_score", "chance", "p_action"},
                          has) ||
      name == "p";
  return named && !column.is_text() && std::ranges::all_of(column.values, [](double value) {
           return std::isnan(value) || propensity_fault(value).empty();
         });
}

class LogReader {
 public:
  LogReader(const DecisionLogOptions& options, detail::LogFrames frames, const BanditProblem* known)
      : options_(validated(options)), frames_(std::move(frames)), known_(known) {}

  DecisionLog read() && {
    read_columns();
    if (known_ != nullptr) {
      log_.problem = *known_;
    } else if (options_.items) {
      std::ranges::copy(detail::read_items(options_, std::move(frames_.items), log_.problem),
                        std::back_inserter(table_.warnings));
    } else {
      log_.problem.arms = learn_arms();
    }
    read_actions();
    if (known_ == nullptr && !options_.items && !eligible_) warn_of_lone_arm();
    read_arm_columns();
    read_rewards();
    read_propensities();
    if (known_ == nullptr) log_.problem.encoding = detail::learn_encoding(table_, options_.sparse);
    log_.contexts = log_.problem.encoding.take_rows(table_);
    if (known_ == nullptr && options_.standardize.value_or(true)) {
      log_.problem.encoding.standardize(log_.contexts);
    }
    log_.problem.spec();  // Checks the problem.
    log_.warnings = std::move(table_.warnings);
    return std::move(log_);
  }

 private:
  [[noreturn]] void fail(Index row, const Column& column, std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", table_.place(row, column.name), problem));
  }

  /// Null if the log is a file, or has no such column.
  const detail::FrameColumn* frame_column(std::string_view name) const {
    if (!frames_.log) return nullptr;
    const auto found = std::ranges::find(
        frames_.log->columns, name,
        [](const detail::FrameColumn& column) -> std::string_view { return column.cells.name; });
    return found == frames_.log->columns.end() ? nullptr : &*found;
  }

  /// Leaves complete rows: the features in the table, and the other columns apart.
  void read_columns() {
    if (!frames_.log && options_.path.empty())
      throw InputError("the log needs a `path` to a CSV file");
    const detail::FrameColumn* actions = frame_column(options_.action);
    are_arms_text_ = lists(options_.csv.categorical, options_.action) ||
                     (actions != nullptr && !actions->is_numeric);
    CsvOptions csv = options_.csv;
    // As text, a name keeps its spelling even if it is a number.
    csv.categorical.push_back(options_.action);
    if (options_.eligible) csv.categorical.push_back(*options_.eligible);
    std::ranges::copy(options_.sparse, std::back_inserter(csv.categorical));
    for (const auto& source : sources()) {
      // A float has no spelling to keep, and is encoded as it is in a live context.
      const detail::FrameColumn* given = frame_column(source.name);
      const bool is_floats = given != nullptr && !given->cells.is_text();
      if (source.is_text() && !is_floats) csv.categorical.push_back(source.name);
    }
    table_ = frames_.log ? detail::frame_table(std::move(*frames_.log), csv)
                         : read_table(options_.path, csv);

    std::vector<std::string> names = {options_.action, options_.reward};
    const std::optional<std::string> propensity = propensity_column();
    if (propensity) names.push_back(*propensity);
    if (options_.eligible) names.push_back(*options_.eligible);
    for (const auto& source : sources()) names.push_back(source.name);
    const std::set<std::string> needed = keep_columns(names);
    for (const auto& source : sources())
      table_.columns[table_.find(source.name)].is_optional = source.optional;
    detail::settle_missing(table_, options_.missing, needed);
    action_ = table_.take(options_.action);
    reward_ = table_.take(options_.reward);
    if (propensity) propensity_ = table_.take(*propensity);
    if (options_.eligible) eligible_ = table_.take(*options_.eligible);
  }

  /// Whether a column may be one of those that each arm has.
  bool is_of_arm(const Column& column) const {
    const auto begins = [&](const std::string& stem) { return column.name.starts_with(stem); };
    return std::ranges::any_of(options_.policies, begins) ||
           std::ranges::any_of(options_.pairs, begins) ||
           (known_ != nullptr && std::ranges::any_of(known_->pair_encoding.sources(), begins,
                                                     &FeatureEncoding::Source::name));
  }

  void read_arm_columns() {
    FeatureEncoding& pairs = log_.problem.pair_encoding;
    if (known_ == nullptr) {
      std::vector<FeatureEncoding::Source> numbers(options_.pairs.size());
      for (std::size_t j = 0; j < numbers.size(); ++j) numbers[j].name = options_.pairs[j];
      pairs = FeatureEncoding(std::move(numbers));
    }
    detail::read_pairs(table_, log_);
    if (known_ == nullptr && pairs.size() > 0 && options_.standardize.value_or(true))
      pairs.standardize(log_.pair_features);
    for (const std::string& name : options_.policies) detail::read_policy(table_, name, log_);
  }

  std::span<const FeatureEncoding::Source> sources() const {
    if (known_ == nullptr) return {};
    return known_->encoding.sources();
  }

  std::optional<std::string> propensity_column() {
    if (options_.propensity) return options_.propensity;
    for (const Column& column : table_.columns) {
      if (lower_case(column.name) == "propensity") return "propensity";
    }
    if (known_ != nullptr) return {};
    for (const Column& column : table_.columns) {
      if (column.name == options_.reward || is_of_arm(column) || !resembles_propensities(column))
        continue;
      if (log_.likely_propensity.empty()) log_.likely_propensity = column.name;
      table_.warn(
          fmt::format("column {} is read as a feature. If it holds the chance of each action, "
                      "name it as `propensity`",
                      quote(column.name)));
    }
    return {};
  }

  /// Checks that each of `names` is a column of its own, and returns their spellings. A known
  /// problem needs no other.
  std::set<std::string> keep_columns(std::span<const std::string> names) {
    std::set<std::string> used;
    for (const std::string& name : names) {
      if (std::ranges::count(options_.csv.ignore, name) > 0) {
        throw InputError(
            fmt::format("the column {} is needed, but listed under `ignore`", quote(name)));
      }
      if (used.insert(table_.columns[table_.find(name)].name).second) continue;
      throw InputError(fmt::format(
          "{}: column {} can be only one of the action, the reward, the propensity and a feature",
          table_.source, quote(name)));
    }
    if (known_ == nullptr) return used;
    std::erase_if(table_.columns, [&](const Column& column) {
      return !used.contains(column.name) && !is_of_arm(column);
    });
    return used;
  }

  /// The reader's rule for any column, which reading the actions as text has passed by.
  void refuse_stray_word() const {
    std::vector<bool> is_word;
    is_word.reserve(action_.categories.size());
    for (const std::string& name : action_.categories) {
      is_word.push_back(!detail::parse_cell(name, {}));
    }
    const auto holds_word = [&](double code) -> bool {
      return is_word[static_cast<std::size_t>(code)];
    };
    const Index words = std::ranges::count_if(action_.values, holds_word);
    const bool two_labels = is_word.size() == 2 && words > 1;
    if (words == 0 || 2 * words > table_.rows() || two_labels) return;
    const Index row = std::ranges::find_if(action_.values, holds_word) - action_.values.begin();
    fail(row, action_,
         fmt::format("{} is a word among numbers. Correct it, or list the column under "
                     "`categorical` if it is an arm",
                     quote(action_.text(row))));
  }

  /// A slip of the keyboard makes an arm, which an agent that explores would keep choosing.
  void warn_of_lone_arm() {
    constexpr Index usual_rows = 20;
    std::vector<Index> counts(log_.problem.arms.size());
    if (log_.rows() < usual_rows * std::ssize(counts)) return;
    for (const Index arm : log_.actions) ++counts[arm];
    const auto lone =
        std::ranges::find_if(log_.actions, [&](Index arm) { return counts[arm] == 1; });
    if (lone == log_.actions.end()) return;
    table_.warnings.push_back(fmt::format("{}: {} is in no other row, but becomes an arm",
                                          table_.place(lone - log_.actions.begin(), action_.name),
                                          quote(log_.problem.arms[*lone])));
  }

  /// In the order of a target's classes: numbers by value, and texts by their bytes.
  std::vector<std::string> learn_arms() {
    std::set<std::string> distinct(action_.categories.begin(), action_.categories.end());
    for (std::size_t k = 0; eligible_ && k < eligible_->categories.size(); ++k) {
      for (std::string& name : detail::listed_arms(eligible_->categories[k]))
        distinct.insert(std::move(name));
    }
    std::vector<std::string> names(distinct.begin(), distinct.end());
    if (std::ssize(names) > limits::categories && !eligible_) {
      throw InputError(
          fmt::format("{}: column {} has {} different actions, over the limit of {}. List them in "
                      "a file of `items` if they are all arms",
                      table_.source, quote(action_.name), names.size(), limits::categories));
    }
    const auto is_number = [](const std::string& name) { return spelt_number(name).has_value(); };
    if (are_arms_text_) return names;
    refuse_stray_word();
    if (!std::ranges::all_of(names, is_number)) return names;
    std::map<double, std::string> by_value;
    for (const std::string& name : names) {
      const auto [entry, is_new] = by_value.try_emplace(*spelt_number(name), name);
      if (is_new) continue;
      table_.warn(
          fmt::format("column {}: {} and {} are read as one arm. List the column under "
                      "`categorical` if they are two",
                      quote(action_.name), quote(entry->second), quote(name)));
      if (name.size() < entry->second.size()) entry->second = name;
    }
    std::vector<std::string> arms;
    arms.reserve(by_value.size());
    for (const auto& [value, name] : by_value) arms.push_back(name);
    return arms;
  }

  void read_actions() {
    const detail::ArmFinder arms(log_.problem.arms, are_arms_text_);
    std::vector<Index> arm_of(action_.categories.size(), -1);
    for (Index row = 0; row < table_.rows(); ++row) {
      Index& arm = arm_of[static_cast<std::size_t>(action_.values[row])];
      if (arm < 0)
        arm = arms.find(action_.text(row), [&] { return table_.place(row, action_.name); });
      log_.actions.push_back(arm);
    }
    if (eligible_) detail::read_eligible(table_, *eligible_, arms, log_);
  }

  double number(Index row, const Column& column) const {
    if (!column.is_text()) return column.values[row];
    const std::optional<double> value = detail::parse_cell(column.text(row), options_.csv.decimal);
    if (!value) fail(row, column, quote(column.text(row)) + " is not a number");
    return *value;
  }

  double reward(Index row) const {
    if (reward_.is_text()) {
      const std::string word = lower_case(reward_.text(row));
      if (word == "true" || word == "yes") return 1;
      if (word == "false" || word == "no") return 0;
    }
    return number(row, reward_);
  }

  void read_rewards() {
    for (Index row = 0; row < table_.rows(); ++row) log_.rewards.push_back(reward(row));
    BanditProblem& problem = log_.problem;
    if (known_ == nullptr) {
      problem.noise_std = options_.noise_std;
      problem.binary_rewards = options_.binary_rewards.value_or(
          !options_.noise_std && std::ranges::all_of(log_.rewards, detail::is_binary));
    }
    for (Index row = 0; row < table_.rows(); ++row) {
      const std::string fault = reward_fault(log_.rewards[row], problem.binary_rewards);
      if (!fault.empty()) fail(row, reward_, fault);
    }
    if (known_ != nullptr || problem.binary_rewards) return;
    RunningMean mean;
    for (const double value : log_.rewards) mean.add(value);
    problem.reward_mean = mean.mean();
  }

  void read_propensities() {
    for (Index row = 0; propensity_ && row < table_.rows(); ++row) {
      const double propensity = number(row, *propensity_);
      const std::string fault = propensity_fault(propensity);
      if (!fault.empty()) fail(row, *propensity_, fault);
      log_.propensities.push_back(std::min(propensity, 1.0));
    }
  }

  DecisionLogOptions options_;
  detail::LogFrames frames_;
  const BanditProblem* known_;
  bool are_arms_text_ = false;  ///< Even those that spell numbers.
  Table table_;
  Column action_;
  Column reward_;
  std::optional<Column> propensity_;
  std::optional<Column> eligible_;
  DecisionLog log_;
};

}  // namespace

DecisionLog detail::read_log(const DecisionLogOptions& options, LogFrames frames,
                             const BanditProblem* known) {
  const auto refuse_if = [&](bool given, const char* key) {
    if (given && known != nullptr)
      throw OptionError(key, "has no effect on the log of a problem that is given");
  };
  refuse_if(options.standardize.has_value(), "standardize");
  refuse_if(options.binary_rewards.has_value(), "binary_rewards");
  refuse_if(options.noise_std.has_value(), "noise_std");
  refuse_if(!options.sparse.empty(), "sparse");
  refuse_if(options.items.has_value(), "items");
  refuse_if(!options.pairs.empty(), "pairs");
  if (!frames.log && is_sqlite_file(options.path)) return read_store_log(options, known);
  return LogReader(options, std::move(frames), known).read();
}

DecisionLog read_decision_log(const DecisionLogOptions& options) {
  return detail::read_log(options, {}, nullptr);
}

DecisionLog read_decision_log(const DecisionLogOptions& options, const BanditProblem& problem) {
  return detail::read_log(options, {}, &problem);
}

}  // namespace lapsrl
