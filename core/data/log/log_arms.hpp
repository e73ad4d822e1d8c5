#pragma once

// What a log of decisions, and its file of items, say of each arm. All throw InputError.

#include <functional>
#include <string>
#include <vector>

#include <lapsrl/core/data/frame.hpp>
#include <lapsrl/core/data/name_index.hpp>
#include <lapsrl/core/decision_log.hpp>

namespace lapsrl::detail {

/// Finds arms by the names in a log's cells.
class ArmFinder {
 public:
  /// Unless they are `text`, a name also stands for the one arm that spells the same number.
  ArmFinder(const std::vector<std::string>& arms, bool text)
      : arms_(&arms), index_(arms), text_(text) {}

  /// `place` begins the message, and is called only then.
  Index find(const std::string& name, const std::function<std::string()>& place) const;

 private:
  const std::vector<std::string>* arms_;
  NameIndex index_;
  bool text_;
};

/// Sets the problem's arms and their features, from `frame` or else the file. Returns its
/// warnings.
std::vector<std::string> read_items(const DecisionLogOptions& options, std::optional<Frame> frame,
                                    BanditProblem& problem);

/// The names in a cell of eligible arms, which is a list or has vertical bars.
std::vector<std::string> listed_arms(std::string_view cell);

// Each fills in its part of a log that has its arms and actions, in this order. The last two take
// their columns out of `table`.
void read_eligible(const Table& table, const Column& column, const ArmFinder& arms,
                   DecisionLog& log);
void read_pairs(Table& table, DecisionLog& log);
void read_policy(Table& table, const std::string& name, DecisionLog& log);

}  // namespace lapsrl::detail
