#include <array>

#include <fmt/format.h>

#include <lapsrl/core/kernels/prefetch.hpp>
#include <lapsrl/models/networks/network_regression.hpp>

namespace lapsrl {

void NetworkRegression::add(const Eigen::Ref<const Vector>& inputs,
                            const Eigen::Ref<const Vector>& targets) {
  const NetworkShape& shape = options().shape;
  if (inputs.size() != shape.inputs || targets.size() != shape.outputs) {
    throw InputError(
        fmt::format("a row has {} inputs and {} targets, but the network has {} and {}",
                    inputs.size(), targets.size(), shape.inputs, shape.outputs));
  }
  Vector row(row_length());
  row << inputs, targets;
  admit(row);
  rows_.push_back() = row;
}

void NetworkRegression::persist(Archive& archive) {
  rows_.persist(archive);
  NetworkPotential::persist(archive);
}

void NetworkRegression::read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const {
  std::array<const double*, chunk> sources{};
  for (Index k = 0; k < rows.rows(); ++k) {
    sources[k] = rows_[batch[first + k]].data();
    detail::prefetch(sources[k], row_length());
  }
  for (Index j = 0; j < rows.cols(); ++j) {
    double* column = rows.col(j).data();
    for (Index k = 0; k < rows.rows(); ++k) column[k] = sources[k][j];
  }
}

}  // namespace lapsrl
