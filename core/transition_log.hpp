#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/dynamics.hpp>

namespace lapsrl {

/// Past steps, for an agent to start from. A row that begins where the one before it ended
/// continues that episode, so keep them in their order.
struct TransitionLog : Transitions {
  Eigen::Array<bool, Eigen::Dynamic, 1> truncated{};
};

struct TransitionLogOptions {
  std::vector<std::string> observation{};
  std::vector<std::string> action{};
  std::string reward = "reward";
  std::vector<std::string> next_observation{};
  std::optional<std::string> terminated{};
  std::optional<std::string> truncated{};
  CsvOptions csv{};

  void fields(auto& field) {
    field("observation", observation,
          "The columns of its entries. Default: `observation`, or `observation_0` and so on.");
    field("action", action, "Default: `action`, or `action_0` and so on.");
    field("reward", reward, "The column of rewards.");
    field("next_observation", next_observation,
          "Default: `next_observation`, or `next_observation_0` and so on.");
    field("terminated", terminated,
          "A column of 0 and 1, or of true and false. Default: `terminated`, which must be there.");
    field("truncated", truncated, "The same. Default: `truncated`, if it is there.");
    csv.fields(field);
  }
};

/// Reads a CSV file with a row for each transition, and passes over its other columns. Throws
/// InputError, which names the file and, for a cell, its row and column.
TransitionLog read_transitions(const std::filesystem::path& path,
                               const TransitionLogOptions& options = {});

}  // namespace lapsrl
