#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/core/offer.hpp>

namespace lapsrl {

struct ItemsOptions {
  std::filesystem::path path{};
  std::optional<std::string> key{};
  CsvOptions csv{};  ///< In YAML, its fields stand beside the others.

  void fields(auto& field) {
    field("path", path, "A CSV file with a header and a row per arm. Required.");
    field("key", key,
          "The column that names the arm; the rest are its features. Default: the log's `action`.");
    csv.fields(field);
  }
};

struct DecisionLogOptions {
  std::filesystem::path path{};
  std::string action = "action";
  std::string reward = "reward";
  std::optional<std::string> propensity{};
  Missing missing = Missing::error;
  CsvOptions csv{};  ///< In YAML, its fields stand beside the others.
  // These three shape a problem that is learned from the file.
  std::optional<bool> standardize{};
  std::optional<bool> binary_rewards{};
  std::optional<double> noise_std{};
  // And so do these.
  std::vector<std::string> sparse{};
  std::optional<ItemsOptions> items{};
  std::vector<std::string> pairs{};

  std::optional<std::string> eligible{};
  std::vector<std::string> policies{};

  void fields(auto& field) {
    field("path", path,
          "A CSV file with a header and a row per decision, or a live agent's store. Required.");
    field("action", action, "The column that names the chosen arm.");
    field("reward", reward, "The column of rewards.");
    field("propensity", propensity,
          "The column with the logged probability of the chosen arm. Default: `propensity`, if "
          "there is one.");
    field("missing", missing, "Whether a missing value is an error or drops its row.");
    csv.fields(field);
    field("standardize", standardize,
          "Give each numeric feature mean 0 and variance 1 over the file. Default: true.");
    field("binary_rewards", binary_rewards,
          "Whether a reward can only be 0 or 1. Default: if all are, and there is no `noise_std`.");
    field("noise_std", noise_std, positive,
          "Standard deviation of the noise on non-binary rewards. Default: agents learn it.");
    detail::sparse_field(field, sparse);
    field("items", items,
          "The arms and their features. Default: the actions that occur, with none.");
    field("pairs", pairs,
          "Numeric features that depend on both the arm and the context. Each has one column per "
          "arm, whose name is this prefix followed by the arm's.");
    field("eligible", eligible,
          "The column that lists the available arms, with `|` between them. Default: all were.");
    field("policies", policies,
          "Policies to evaluate. Each has one column of probabilities per arm, whose name is this "
          "prefix followed by the arm's.");
  }
};

/// A policy as the chances that it would have given in a log's decisions.
struct LoggedPolicy {
  std::string name{};
  Matrix chances{};  ///< A row for each decision, and a column for each arm.

  void persist(Archive& archive);
};

/// Past decisions of a bandit, oldest first.
struct DecisionLog {
  BanditProblem problem{};
  /// A row of encoded features for each decision.
  Matrix contexts{};
  /// Positions in problem.arms.
  std::vector<Index> actions{};
  std::vector<double> rewards{};
  /// The chance that each logged action had when it was chosen. Empty if that is not known.
  std::vector<double> propensities{};
  /// For the user to see: rows that were dropped, a title that was skipped, and the like.
  std::vector<std::string> warnings{};
  /// Without propensities: a feature whose name and values suggest that it holds them, if any.
  std::string likely_propensity{};
  /// The arms on offer in each decision, in ascending order. Empty if all always were.
  std::vector<std::vector<Index>> eligible{};
  /// What problem.pair_encoding made. Row `decision * arms + arm` is that pair's.
  Matrix pair_features{};
  std::vector<LoggedPolicy> policies{};
  /// The slot of each decision in its slate, from 0. Empty if all were first.
  std::vector<Index> slots{};
  /// The first id of the store that it was read from, or 0.
  std::uint64_t origin = 0;

  Index rows() const { return std::ssize(actions); }
  /// Without propensities, each arm on offer is taken to have had the same.
  double propensity(Index row) const;
  /// With the features of its slot and of the chosen arm, if the problem has any.
  Observation context(Index row) const;
  /// Overwrites `offer` with a decision's.
  void fill_offer(Index row, Offer& offer) const;
  /// What followed a decision, as Agent::observe() takes it.
  Step step(Index row) const {
    return {.observation = context(row), .reward = rewards[row], .truncated = true};
  }

  /// A number under 2^53 that tells logs apart, and stays the same as one grows: its origin, or
  /// else a hash of its first rows.
  std::uint64_t fingerprint() const;

  /// For a log that was put together by hand. Throws InputError unless the lengths agree and each
  /// value fits the problem.
  void check() const;

  void persist(Archive& archive);
};

/// Reads a log and learns its problem: the arms are the actions that occur, and every other column
/// is a feature. Throws InputError, which names the file and, for a cell, its row and column.
/// A live agent's store gives its decisions that have a reward, and takes no other option.
DecisionLog read_decision_log(const DecisionLogOptions& options);

/// Reads a log of a known problem. Columns that its encoding does not name are passed over. An
/// action is the arm of that name, or else the one arm that spells the same number.
DecisionLog read_decision_log(const DecisionLogOptions& options, const BanditProblem& problem);

}  // namespace lapsrl
