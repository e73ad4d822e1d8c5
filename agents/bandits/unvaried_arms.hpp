#pragma once

#include <vector>

#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>

namespace lapsrl::detail {

/// The arms whose rewards have all been the same, as revenue is 0 before a first sale. Where the
/// noise is learned, nothing then bounds what such an arm may pay, however sure its posterior is.
/// So each is tried in 1 / sqrt(n K) of the decisions, after n rewards and among K arms. That costs
/// the order of regret that is unavoidable anyway, and ends when its reward first varies.
class UnvariedArms {
 public:
  /// It keeps no arm where rewards are binary, or their noise is stated.
  explicit UnvariedArms(const ScaledModel& model);

  void add(Index arm, double reward);
  /// Overwrites `positions` with theirs in the offer, and returns the chance of trying one of them.
  double share(const Offer& offer, Index rewards, std::vector<Index>& positions) const;

  /// A file without it gives the model's transitions, which are loaded first.
  void persist(Archive& archive, const Model& model);

 private:
  bool applies_;
  /// The lowest and the highest reward of each arm. They are the wrong way round before the first.
  std::vector<double> lows_;
  std::vector<double> highs_;
};

}  // namespace lapsrl::detail
