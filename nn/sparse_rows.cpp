#include <fmt/format.h>

#include <lapsrl/core/error.hpp>
#include <lapsrl/nn/sparse_rows.hpp>

namespace lapsrl {

void SparseRows::clear() {
  starts_.assign(1, 0);
  indices_.clear();
  values_.clear();
}

void SparseRows::add_row(const Eigen::Ref<const Vector>& values) {
  if (values.size() != columns_)
    throw InputError(fmt::format("a row has {} entries, not {}", columns_, values.size()));
  add_row();
  for (Index j = 0; j < columns_; ++j) {
    if (values[j] != 0) add(j, static_cast<float>(values[j]));
  }
}

void SparseRows::add(Index column, float value) {
  if (rows() == 0) throw InputError("call add_row() before adding to a row");
  if (column < 0 || column >= columns_)
    throw InputError(fmt::format("a row of {} entries has no entry {}", columns_, column));
  indices_.push_back(column);
  values_.push_back(value);
  ++starts_.back();
}

}  // namespace lapsrl
