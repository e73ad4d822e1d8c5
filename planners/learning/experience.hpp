#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/numerics/outliers.hpp>
#include <lapsrl/core/reward_doubts.hpp>
#include <lapsrl/core/transition_store.hpp>

namespace lapsrl::detail {

/// Real transitions as a planner learns from them: as they were applied, with wild values tamed.
class Experience {
 public:
  explicit Experience(const EnvSpec& spec);

  /// Reads those that are new. The store must last until the next call. A `prize` is not wild.
  void take_in(const TransitionStore& store, const std::optional<Prize>& prize);
  Index size() const { return size_; }
  const ValueRange& state_range(Index entry) const { return outliers_.range(entry); }
  /// Of the rewards of all steps, ends included.
  double reward_width() const;

  /// Overwrites `batch` with random ones, among which recent ones are more likely. While prizes
  /// are rare, up to `prize_share` are from the steps that led to one.
  void sample(Index count, double prize_share, Rng& rng, Transitions& batch);
  /// Makes each transition of the last sample go on for up to so many `steps` in all, with their
  /// discounted rewards summed. `discounts` are those of what follows.
  void extend(Index steps, double discount, Transitions& batch, Vector& discounts) const;
  /// Overwrites `batch` with the newest.
  void newest(Transitions& batch);

 private:
  void gather(Transitions& batch) const;
  /// Which of the outliers' quantities the reward of such a step is.
  Index reward_quantity(bool is_end) const { return states_ + (is_end ? 1 : 0); }

  Index states_;
  Space actions_;
  Index horizon_;
  const TransitionStore* store_ = nullptr;
  Index size_ = 0;
  Index ends_ = 0;
  Outliers outliers_;
  std::vector<Index> prizes_;  ///< The transitions that had one.
  std::vector<Index> rows_;
};

}  // namespace lapsrl::detail
