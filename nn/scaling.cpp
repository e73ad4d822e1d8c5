#include <fmt/format.h>

#include <lapsrl/nn/scaling.hpp>

namespace lapsrl {

// The loops are plain, as Eigen does not vectorise a change of precision.

void Scaling::apply(const Eigen::Ref<const Matrix>& values, FloatBatch scaled, Index first) const {
  if (values.rows() != scaled.rows() || scaled.cols() != scale.size() || first < 0 ||
      first + values.cols() > scale.size()) {
    throw InputError("the values do not fit the batch that they are to be scaled into");
  }
  for (Index j = first; j < first + values.cols(); ++j) {
    const double* from = values.col(j - first).data();
    float* to = scaled.col(j).data();
    const double shift = center[j];
    const double factor = inverse_scale(j);
    for (Index i = 0; i < values.rows(); ++i)
      to[i] = static_cast<float>((from[i] - shift) * factor);
  }
}

void Scaling::undo(const ConstFloatBatch& scaled, Matrix& values) const {
  if (scaled.cols() != scale.size())
    throw InputError(
        fmt::format("the scaling has {} columns, not {}", scale.size(), scaled.cols()));
  values.resize(scaled.rows(), scaled.cols());
  for (Index j = 0; j < scaled.cols(); ++j) {
    const float* from = scaled.col(j).data();
    double* to = values.col(j).data();
    const double shift = center[j];
    const double factor = scale[j];
    for (Index i = 0; i < scaled.rows(); ++i) to[i] = from[i] * factor + shift;
  }
}

Matrix ScaledNetwork::predict(const Eigen::Ref<const Matrix>& batch, NetworkPass& pass) const {
  if (const Index wanted = network.shape().inputs; batch.cols() != wanted)
    throw InputError(fmt::format("the network has {} inputs, not {}", wanted, batch.cols()));
  inputs.apply(batch, pass.inputs(batch.rows()));
  network.forward(pass);
  Matrix predictions;
  outputs.undo(pass.outputs(), predictions);
  return predictions;
}

}  // namespace lapsrl
