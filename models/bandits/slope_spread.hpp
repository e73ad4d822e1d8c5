#pragma once

#include <lapsrl/models/bandits/bandit_model.hpp>

namespace lapsrl::detail {

/// The deviation of the prior on the slopes of all arms' regressions, in units of the intercepts'.
/// It is 1 unless it is learned.
class SlopeSpread {
 public:
  /// Starts where all slopes together vary a score as much as the intercept does.
  void start_learning(const EnvSpec& spec);
  /// For AffineFeatures.
  double gain() const { return gain_; }

  /// See ScaledModel::refit_prior(). Each block of `model` has the slopes as its first weights.
  bool refit(const BanditModel& model);
  void hasten_refit() { next_refit_ = 0; }
  void persist(Archive& archive);

 private:
  double first_gain_ = 0;  ///< 0 unless it is learned.
  double gain_ = 1;
  Index next_refit_ = 0;  ///< In transitions added.
};

}  // namespace lapsrl::detail
