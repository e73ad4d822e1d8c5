#pragma once

#include <unordered_map>
#include <vector>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl::detail {

/// Rows whose inputs are exactly alike, as where a state is a count. Their scatter shows how noisy
/// that input is. Without it, an outcome that is certain would count for as little as a chancy one,
/// and a smooth network would not fit it: doing nothing with an empty stock would seem to pay.
class Repeats {
 public:
  /// Adds a row, whose first so many entries are its `inputs`.
  void add(const Vector& row, Index inputs);
  /// Whether no input has recurred.
  bool empty() const { return groups_.empty(); }

  /// The variance of a row's target, where `usual` is that of all rows. That counts as one
  /// observation, as under a normal-gamma prior.
  double variance(Index row, Index target, double usual) const {
    const Index group = group_of_row_[row];
    return group < 0 ? usual : (usual + groups_[group].squares[target]) / groups_[group].count;
  }

 private:
  struct Group {
    double count;
    Vector means;
    Vector squares;  ///< Sums of squared distances from those.
  };
  struct First {
    Index row;
    Vector targets;  ///< Until its inputs recur.
  };

  std::unordered_map<std::size_t, First> firsts_;  ///< By the hash of their inputs.
  std::vector<Index> group_of_row_;                ///< It is -1 for a row that is alone.
  std::vector<Group> groups_;
};

}  // namespace lapsrl::detail
