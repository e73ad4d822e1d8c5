#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/kernels/layers.hpp>
#include <lapsrl/core/network.hpp>

namespace lapsrl {
namespace {

using detail::Finish;

/// Copies the columns of `values` to places `pitch` apart. The kernels work in whole vectors, so
/// what follows a column is cleared of earlier batches, whose values may be slow to compute with.
void load(const Eigen::Ref<const Matrix>& values, Index pitch, float* out) {
  const Index rows = values.rows();
  for (Index j = 0; j < values.cols(); ++j, out += pitch) {
    detail::narrow(values.data() + j * values.outerStride(), rows, 1, out);
    for (Index i = rows; i % 16 != 0; ++i) out[i] = 0;
  }
}

float* with_room(Eigen::VectorXf& buffer, Index size) {
  if (buffer.size() < size) buffer.setZero(size);
  return buffer.data();
}

}  // namespace

Network::Network(NetworkShape shape) : shape_(std::move(shape)) {
  if (std::ssize(shape_.hidden) > limits::layers) {
    throw OptionError("hidden", fmt::format("has over {} layers", limits::layers));
  }
  std::vector<Index> sizes = shape_.hidden;
  sizes.insert(sizes.begin(), shape_.inputs);
  sizes.push_back(shape_.outputs);
  for (const Index size : sizes) limits::units.check("hidden", static_cast<double>(size));
  for (std::size_t l = 0; l + 1 < sizes.size(); ++l) {
    const Index count = (sizes[l] + 1) * sizes[l + 1];
    if (parameter_count_ + count > limits::weights) {
      throw OptionError("hidden", fmt::format("gives over {} weights", limits::weights));
    }
    layers_.push_back({sizes[l], sizes[l + 1], parameter_count_,
                       1 / std::sqrt(static_cast<double>(sizes[l])),
                       Eigen::MatrixXf::Zero(sizes[l] + 1, sizes[l + 1])});
    parameter_count_ += count;
  }
}

void Network::set_parameters(const Vector& parameters) {
  if (parameters.size() != parameter_count_) {
    throw InputError(
        fmt::format("the network has {} parameters, not {}", parameter_count_, parameters.size()));
  }
  for (Layer& layer : layers_) {
    const double* values = parameters.data() + layer.first_parameter;
    float* weights = layer.weights.data();
    detail::narrow(values, layer.weights.size(), layer.scale, weights);
    for (Index bias = layer.inputs; bias < layer.weights.size(); bias += layer.inputs + 1) {
      weights[bias] = static_cast<float>(values[bias]);
    }
  }
}

void Network::forward(const Eigen::Ref<const Matrix>& inputs) {
  if (inputs.cols() != shape_.inputs) {
    throw InputError(
        fmt::format("the network has {} inputs, not {}", shape_.inputs, inputs.cols()));
  }
  rows_ = inputs.rows();
  const Index pitch = std::max(detail::pitch_for(rows_), outputs_.rows());
  if (pitch > outputs_.rows()) {
    for (Layer& layer : layers_) layer.incoming.setOnes(pitch, layer.inputs + 1);
    outputs_.resize(pitch, shape_.outputs);
  }
  load(inputs, pitch, layers_.front().incoming.data());
  const Finish activation =
      shape_.activation == Activation::tanh ? Finish::tanh : Finish::smooth_relu;
  for (auto layer = layers_.begin(); layer != layers_.end(); ++layer) {
    const bool is_last = layer + 1 == layers_.end();
    detail::multiply({.left = layer->weights.data(),
                      .row_stride = layer->inputs + 1,
                      .depth_stride = 1,
                      .right = layer->incoming.data(),
                      .out = is_last ? outputs_.data() : layer[1].incoming.data(),
                      .rows = layer->units,
                      .depth = layer->inputs + 1,
                      .columns = rows_,
                      .pitch = pitch,
                      .finish = is_last ? Finish::none : activation});
  }
}

void Network::forward(const Eigen::Ref<const Matrix>& inputs, Matrix& outputs) {
  forward(inputs);
  outputs = this->outputs().cast<double>();
}

Matrix Network::features() const {
  const Layer& last = layers_.back();
  Matrix values = last.incoming.topRows(rows_).cast<double>();
  values.leftCols(last.inputs) *= last.scale;
  return values;
}

void Network::backward(const Eigen::Ref<const Matrix>& slopes, Vector& gradient) {
  if (slopes.rows() != rows_ || slopes.cols() != shape_.outputs ||
      gradient.size() != parameter_count_) {
    throw InputError(
        "backward() needs a slope for each output of forward(), and a gradient with an entry for "
        "each parameter");
  }
  if (rows_ == 0) return;
  const Index pitch = outputs_.rows();
  const Index widest = std::ranges::max_element(layers_, {}, &Layer::units)->units;
  load(slopes, pitch, with_room(slopes_, widest * pitch));
  for (auto layer = layers_.rbegin();; ++layer) {
    add_gradient(*layer, gradient);
    if (layer + 1 == layers_.rend()) return;
    detail::multiply({.left = layer->weights.data(),
                      .row_stride = 1,
                      .depth_stride = layer->inputs + 1,
                      .right = slopes_.data(),
                      .out = with_room(earlier_slopes_, widest * pitch),
                      .rows = layer->inputs,
                      .depth = layer->units,
                      .columns = rows_,
                      .pitch = pitch,
                      .finish = shape_.activation == Activation::tanh ? Finish::tanh_slope
                                                                      : Finish::smooth_relu_slope,
                      .activations = layer->incoming.data()});
    slopes_.swap(earlier_slopes_);
  }
}

void Network::add_gradient(const Layer& layer, Vector& gradient) {
  const Index pitch = outputs_.rows();
  const Index input_pitch = detail::pitch_for(layer.inputs);
  detail::transpose({layer.incoming.data(), layer.inputs, rows_, pitch},
                    with_room(transposed_, pitch * input_pitch), input_pitch);
  detail::multiply({.left = slopes_.data(),
                    .row_stride = pitch,
                    .depth_stride = 1,
                    .right = transposed_.data(),
                    .out = with_room(weight_sums_, layer.units * input_pitch),
                    .rows = layer.units,
                    .depth = rows_,
                    .columns = layer.inputs,
                    .pitch = input_pitch});
  detail::add_layer_gradient({weight_sums_.data(), layer.units, layer.inputs, input_pitch},
                             layer.scale, {slopes_.data(), layer.units, rows_, pitch},
                             gradient.data() + layer.first_parameter);
}

}  // namespace lapsrl
