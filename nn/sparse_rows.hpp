#pragma once

#include <vector>

#include <lapsrl/core/linalg.hpp>

namespace lapsrl {

/// The nonzeros of a batch, row after row. It keeps its memory when it is cleared.
class SparseRows {
 public:
  explicit SparseRows(Index columns) : columns_(columns) {}

  Index rows() const { return std::ssize(starts_) - 1; }
  Index columns() const { return columns_; }
  void clear();

  /// Adds a row of zeros.
  void add_row() { starts_.push_back(starts_.back()); }
  /// Adds a row with the nonzeros of `values`. Throws InputError for the wrong length.
  void add_row(const Eigen::Ref<const Vector>& values);
  /// Adds `value` to an entry of the last row. Throws InputError if there is no such entry.
  void add(Index column, float value);

  /// Row i has the nonzeros from `starts()[i]` up to `starts()[i + 1]`.
  const std::vector<Index>& starts() const { return starts_; }
  /// The column of each nonzero.
  const std::vector<Index>& indices() const { return indices_; }
  const std::vector<float>& values() const { return values_; }

 private:
  Index columns_;
  std::vector<Index> starts_{0};
  std::vector<Index> indices_;
  std::vector<float> values_;
};

}  // namespace lapsrl
