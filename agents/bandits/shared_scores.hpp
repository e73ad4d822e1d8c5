#pragma once

#include <vector>

#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl::detail {

/// The scores of arms that share weights, as draws of the shared part and moments of the rest.
class SharedScores {
 public:
  void read(const BanditModel& model, const ScoreGaussian& gaussian, const Observation& context,
            const Offer& offer, Index draws, Rng& rng);

  /// Each arm's mean, and the variance of its own part.
  const std::vector<Moments>& moments() const { return moments_; }
  /// What the shared weights add to that mean: a row for each draw, and a column for each arm.
  Matrix& shifts() { return shifts_; }

 private:
  ArmScore score_;
  std::vector<Moments> moments_;
  Matrix shifts_;
  std::vector<Vector> heads_;
  Vector white_;
};

}  // namespace lapsrl::detail
