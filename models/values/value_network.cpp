#include <algorithm>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/values/value_network.hpp>
#include <lapsrl/nn/kernels/layers.hpp>

namespace lapsrl::detail {

void set_observations(const ObservationUnits& units, std::span<const double* const> observations,
                      Eigen::MatrixXf& buffer, NetworkPass& pass) {
  const Index count = std::ssize(observations);
  if (buffer.cols() < count) buffer.resize(units.length(), count);
  for (Index k = 0; k < count; ++k) units.see(observations[k], buffer.col(k).data());
  FloatBatch inputs = pass.inputs(count);
  transpose({buffer.data(), count, units.length(), units.length()}, inputs.data(),
            inputs.outerStride());
}

Vector best_values(const Matrix& values, const Masks& allowed) {
  if (allowed.size() == 0) return values.colwise().maxCoeff();
  return allowed.transpose().select(values, -infinity).colwise().maxCoeff();
}

ValueNetwork::ValueNetwork(const NetworkShape& shape, const NetworkScalings& scalings,
                           const Eigen::Ref<const Vector>& parameters)
    : network_(shape), units_(scalings.inputs), outputs_(scalings.outputs), pass_(network_) {
  network_.set_parameters(parameters);
}

const Matrix& ValueNetwork::values(std::span<const double* const> observations) const {
  constexpr Index chunk = 64;
  values_.resize(network_.shape().outputs, std::ssize(observations));
  for (Index first = 0; first < values_.cols(); first += chunk) {
    const Index count = std::min(chunk, values_.cols() - first);
    set_observations(units_, observations.subspan(first, count), buffer_, pass_);
    network_.forward(pass_);
    values_.middleCols(first, count) = pass_.outputs().transpose().cast<double>();
  }
  values_ = (outputs_.scale.asDiagonal() * values_).colwise() + outputs_.center;
  return values_;
}

}  // namespace lapsrl::detail
