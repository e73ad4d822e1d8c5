#pragma once

#include <functional>
#include <vector>

#include <lapsrl/core/numerics/outliers.hpp>
#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl::detail {

/// What the entries of a network's row of data are: its inputs, and then its targets.
struct RowLayout {
  Index inputs = 1;
  Index targets = 1;
  /// How many of the first targets are changes of the first inputs. Angles are looked for there.
  Index changes = 0;

  Index length() const { return inputs + targets; }
  /// The place of one of the OutcomeColumns, which follow any changes.
  Index outcome(Index column) const { return inputs + changes + column; }
  bool has_ends() const { return changes > 0 && targets == changes + OutcomeColumns::count; }
  bool is_reward(Index entry) const {
    return changes > 0 && entry >= outcome(0) && entry != outcome(OutcomeColumns::end);
  }
  /// Whether this entry has a value, in a row that is an end or is not. Only one reward has.
  bool holds(Index entry, bool is_end) const {
    return !has_ends() ||
           entry != outcome(is_end ? OutcomeColumns::reward : OutcomeColumns::end_reward);
  }
};

/// May raise the measured spread of each entry. `data` has some rows of data as its columns, and
/// `seen` has the ranges of all.
using WidenSpreads = std::function<void(const Matrix& data, const Outliers& seen, Vector& spreads)>;

/// How a network's inputs and outputs are scaled.
struct NetworkScalings {
  Scaling inputs;
  Scaling outputs;
  /// The inputs whose changes are fitted as they would be from an angle of 0.
  std::vector<AnglePair> angles{};

  /// From `data`, whose columns are some rows without outliers, and the ranges `seen` in all.
  static NetworkScalings measure(const RowLayout& layout, Matrix data, const Outliers& seen,
                                 const WidenSpreads& widen);

  /// Rewrites the first and the last layer of `parameters`, which had the scalings `before`, to be
  /// the same function under these. An output whose scale fell over `most_shrinkage` times would be
  /// far outside the prior, and is given up.
  void translate(const NetworkScalings& before, const NetworkShape& shape, double most_shrinkage,
                 Eigen::Ref<Vector> parameters) const;

  void persist(Archive& archive, const RowLayout& layout);
};

}  // namespace lapsrl::detail
