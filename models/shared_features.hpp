#pragma once

#include <vector>

#include <lapsrl/models/bandit_model.hpp>

namespace lapsrl::detail {

/// Turns a context and an arm into features of weights that all arms share. Each feature is
/// multiplied by the deviation of its weight's prior, so that all weights have the prior N(0, 1).
///
/// The head has the intercept, the first numbers, and their products if all fit. The tail has the
/// other numbers and the categories, then the other products, and then each arm's own weights.
class SharedFeatures {
 public:
  static constexpr Index longest_head = 256;
  /// A prime. Later weights wrap round and are shared with earlier ones, as in feature hashing.
  static constexpr Index longest_tail = 4'194'301;

  struct Priors {
    double shared = 1;
    double own = 1;
    bool interactions = false;
  };

  SharedFeatures(const EnvSpec& spec, const Priors& priors);

  Index head() const { return head_; }
  /// The number of weights.
  Index size(Index arms) const;
  /// Overwrites `score`. `context` has the arm's features last.
  void lay_out(const double* context, Index arm, ArmScore& score) const;

 private:
  /// One entry of a context.
  struct Slot {
    Index start = 0;  ///< Among the features of its side, with one for each category.
    bool is_code = false;
    Index head = -1;  ///< Where its own weight is, if that is in the head.
  };
  /// The context's own entries, or the arm's.
  struct Side {
    Index first = 0;
    std::vector<Slot> slots{};
    Index width = 0;
    Index tail = 0;  ///< Where its weights begin.
    /// The features of the last lay_out() that were not 0.
    mutable std::vector<ScoreRow::Entry> present{};
  };

  void read(const Side& side, const double* context, ScoreRow& row) const;

  Side context_;
  Side arm_;
  Index head_ = 1;
  Priors priors_;
  double dilution_;  ///< Keeps a sum over the context's entries as large as one of them.
  bool products_in_head_ = false;
  Index products_ = 0;  ///< Where they begin, in the head or the tail.
  Index own_ = 0;       ///< Where the arms' own weights begin.
};

}  // namespace lapsrl::detail
