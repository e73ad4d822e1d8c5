#pragma once

#include <map>
#include <string>
#include <vector>

#include <lapsrl/envs/dataset_bandit.hpp>

namespace lapsrl::detail {

/// What each arm of a DatasetBandit pays for each class.
class RewardTable {
 public:
  /// Throws OptionError unless `entries` is empty or gives each pair a reward.
  RewardTable(const std::vector<std::string>& classes, const std::vector<ClassReward>& entries);

  const std::vector<std::string>& arms() const { return arms_; }
  bool is_binary() const { return is_binary_; }
  /// A row for each arm, and a column for each class.
  const Matrix& means() const { return means_; }
  double draw(Index arm, Index label, Rng& rng) const;

 private:
  struct Outcomes {
    std::vector<double> rewards;
    std::vector<double> weights;
  };
  static constexpr Index any_class = -1;

  /// Null if the pair has none.
  const Outcomes* outcomes(Index arm, Index label) const;

  std::vector<std::string> arms_;
  std::map<std::pair<Index, Index>, Outcomes> outcomes_;
  Matrix means_;
  bool is_binary_ = true;
};

}  // namespace lapsrl::detail
