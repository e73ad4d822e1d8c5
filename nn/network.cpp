#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lapsrl/nn/kernels/floats.hpp>
#include <lapsrl/nn/kernels/layers.hpp>
#include <lapsrl/nn/kernels/training.hpp>
#include <lapsrl/nn/network.hpp>

namespace lapsrl {
namespace {

using detail::Finish;
using detail::with_room;

/// The kernels work in whole vectors, so what follows each column of a batch is cleared of earlier
/// batches, whose values may be slow to compute with.
void clear_padding(float* batch, Index rows, Index columns, Index pitch) {
  for (Index j = 0; rows % 16 != 0 && j < columns; ++j)
    std::fill_n(batch + j * pitch + rows, 16 - rows % 16, 0.0F);
}

detail::SmoothRelu relu_of(Activation activation) {
  if (activation != Activation::centered_relu) return {};
  return {.gain = 1.5F, .rounding = 0.25F, .drop = 0.5F};
}

detail::Nonzeros nonzeros_of(const SparseRows& rows) {
  return {rows.starts().data(), rows.indices().data(), rows.values().data(), rows.rows()};
}

}  // namespace

Network::Network(NetworkShape shape) : shape_(std::move(shape)) {
  if (std::ssize(shape_.hidden) > limits::layers) {
    throw OptionError("hidden", fmt::format("has over {} layers", limits::layers));
  }
  const Range widths = shape_.sparse_inputs ? Range{1, limits::weights} : limits::units;
  widths.check("inputs", static_cast<double>(shape_.inputs));
  limits::units.check("outputs", static_cast<double>(shape_.outputs));
  for (const Index size : shape_.hidden) limits::units.check("hidden", static_cast<double>(size));
  std::vector<Index> sizes = shape_.hidden;
  sizes.insert(sizes.begin(), shape_.inputs);
  sizes.push_back(shape_.outputs);
  Index count = 0;
  for (std::size_t l = 0; l + 1 < sizes.size(); ++l) {
    layers_.push_back({sizes[l], sizes[l + 1], count, 1 / std::sqrt(static_cast<double>(sizes[l])),
                       l == 0 && shape_.sparse_inputs});
    count += layers_.back().size();
  }
  if (count > limits::weights) {
    throw OptionError("hidden", fmt::format("gives over {} weights", limits::weights));
  }
  weights_.setZero(count);
}

void Network::set_parameters(const Eigen::Ref<const Vector>& parameters) {
  if (parameters.size() != parameter_count()) {
    throw InputError(
        fmt::format("the network has {} parameters, not {}", parameter_count(), parameters.size()));
  }
  for (const Layer& layer : layers_) {
    const double* values = parameters.data() + layer.first;
    float* weights = weights_.data() + layer.first;
    detail::narrow(values, layer.size(), layer.scale, weights);
    const Index stride = layer.unit_stride();
    for (Index bias = layer.inputs * layer.input_stride(); bias < layer.size(); bias += stride)
      weights[bias] = static_cast<float>(values[bias]);
  }
}

void Network::draw_parameters(Rng& rng) {
  Vector parameters(parameter_count());
  rng.fill_normal(parameters);
  set_parameters(parameters);
}

void Network::persist(Archive& archive) {
  const auto& [inputs, hidden, outputs, activation, layer_norm, sparse_inputs] = shape_;
  archive.same("network", fmt::format("{}{} inputs, [{}] {} units{}, {} outputs", inputs,
                                      sparse_inputs ? " sparse" : "", fmt::join(hidden, ", "),
                                      choices(activation)[static_cast<std::size_t>(activation)],
                                      layer_norm ? " with layer norm" : "", outputs));
  detail::persist_floats(archive, "weights", weights_);
}

void Network::check(const NetworkPass& pass) const {
  if (pass.shape_ != shape_ || pass.sparse_.columns() != shape_.inputs)
    throw InputError("the pass was made for a network of another shape");
}

void Network::forward(NetworkPass& pass) const {
  check(pass);
  pass.resize(shape_.sparse_inputs ? pass.sparse_.rows() : pass.rows_);
  if (!shape_.sparse_inputs)
    clear_padding(pass.values_.front().data(), pass.rows_, shape_.inputs, pass.pitch_);
  for (std::size_t l = 0; l < layers_.size(); ++l) forward_layer(l, pass);
  pass.stage_ = NetworkPass::Stage::outputs;
}

void Network::forward_layer(std::size_t l, NetworkPass& pass) const {
  const Layer& layer = layers_[l];
  const Index rows = pass.rows_;
  const Index pitch = pass.pitch_;
  const bool is_hidden = l + 1 < layers_.size();
  const bool is_normalized = is_hidden && shape_.layer_norm;
  // The product applies the activation while its sums are in registers, if nothing comes between.
  const bool is_fused = is_hidden && !is_normalized && !layer.is_sparse;
  const Finish activation =
      shape_.activation == Activation::tanh ? Finish::tanh : Finish::smooth_relu;
  float* out = pass.values_[l + 1].data();
  float* sums = is_normalized ? pass.normalized_[l].data() : out;
  if (layer.is_sparse) {
    float* by_example = with_room(pass.transposed_, pitch * layer.units);
    detail::sparse_multiply(nonzeros_of(pass.sparse_), weights_.data(), layer.inputs, layer.units,
                            by_example);
    detail::transpose({by_example, rows, layer.units, layer.units}, sums, pitch);
    clear_padding(sums, rows, layer.units, pitch);
  } else {
    detail::multiply({.left = weights_.data() + layer.first,
                      .row_stride = layer.unit_stride(),
                      .depth_stride = layer.input_stride(),
                      .right = pass.values_[l].data(),
                      .out = sums,
                      .rows = layer.units,
                      .depth = layer.inputs + 1,
                      .columns = rows,
                      .pitch = pitch,
                      .finish = is_fused ? activation : Finish::none,
                      .relu = relu_of(shape_.activation)});
  }
  if (is_normalized)
    detail::normalize({sums, layer.units, rows, pitch}, with_room(pass.sums_, pitch));
  if (is_hidden && !is_fused)
    detail::activate({sums, layer.units, rows, pitch}, activation, relu_of(shape_.activation), out);
}

Matrix Network::features(const NetworkPass& pass) const {
  check(pass);
  pass.require_outputs();
  const Layer& last = layers_.back();
  if (last.is_sparse) throw InputError("a network of one sparse layer has no dense features");
  Matrix values = pass.values_[layers_.size() - 1].topRows(pass.rows_).cast<double>();
  values.leftCols(last.inputs) *= last.scale;
  return values;
}

void Network::backward(NetworkPass& pass, const NetworkGradients& wanted) const {
  check(pass);
  pass.require_outputs();
  if ((wanted.weights != nullptr && wanted.weights->size() != parameter_count()) ||
      (wanted.parameters != nullptr && wanted.parameters->size() < parameter_count())) {
    throw InputError(
        fmt::format("a gradient needs an entry for each of {} parameters", parameter_count()));
  }
  if (pass.stage_ == NetworkPass::Stage::outputs)
    throw InputError("give the pass its output gradient between forward() and backward()");
  const Index pitch = pass.pitch_;
  float* slopes = pass.output_gradient().data();
  clear_padding(slopes, pass.rows_, shape_.outputs, pitch);
  for (std::size_t l = layers_.size() - 1; l > 0; --l) {
    add_gradient(l, slopes, pass, wanted);
    float* earlier =
        with_room(l % 2 == 0 ? pass.slopes_ : pass.earlier_slopes_, pitch * layers_[l].inputs);
    propagate(l, slopes, pass, earlier);
    slopes = earlier;
  }
  add_gradient(0, slopes, pass, wanted);
  if (wanted.inputs)
    propagate(0, slopes, pass, with_room(pass.input_gradient_, pitch * shape_.inputs));
  pass.stage_ =
      wanted.inputs ? NetworkPass::Stage::input_gradient : NetworkPass::Stage::output_gradient;
}

void Network::propagate(std::size_t l, const float* slopes, NetworkPass& pass, float* out) const {
  const Layer& layer = layers_[l];
  const Finish slope =
      shape_.activation == Activation::tanh ? Finish::tanh_slope : Finish::smooth_relu_slope;
  detail::multiply({.left = weights_.data() + layer.first,
                    .row_stride = layer.input_stride(),
                    .depth_stride = layer.unit_stride(),
                    .right = slopes,
                    .out = out,
                    .rows = layer.inputs,
                    .depth = layer.units,
                    .columns = pass.rows_,
                    .pitch = pass.pitch_,
                    .finish = l > 0 ? slope : Finish::none,
                    .relu = relu_of(shape_.activation),
                    .activations = pass.values_[l].data()});
  if (l == 0 || !shape_.layer_norm) return;
  detail::normalize_backward({out, layer.inputs, pass.rows_, pass.pitch_},
                             pass.normalized_[l - 1].data(),
                             with_room(pass.sums_, 2 * pass.pitch_));
}

void Network::add_gradient(std::size_t l, const float* slopes, NetworkPass& pass,
                           const NetworkGradients& wanted) const {
  if (pass.rows_ == 0 || (wanted.weights == nullptr && wanted.parameters == nullptr)) return;
  const Layer& layer = layers_[l];
  const detail::FloatRows by_unit{slopes, layer.units, pass.rows_, pass.pitch_};
  const auto add_each = [&](auto add) {
    if (wanted.weights != nullptr) add(1.0F, wanted.weights->data() + layer.first);
    if (wanted.parameters != nullptr) add(layer.scale, wanted.parameters->data() + layer.first);
  };
  if (layer.is_sparse) {
    float* by_example = with_room(pass.transposed_, pass.pitch_ * layer.units);
    detail::transpose(by_unit, by_example, layer.units);
    add_each([&](auto scale, auto* gradient) {
      detail::add_sparse_gradient(nonzeros_of(pass.sparse_), by_example, layer.inputs, layer.units,
                                  scale, gradient);
    });
    return;
  }
  const Index input_pitch = detail::pitch_for(layer.inputs);
  float* by_example = with_room(pass.transposed_, pass.pitch_ * input_pitch);
  float* sums = with_room(pass.sums_, layer.units * input_pitch);
  detail::transpose({pass.values_[l].data(), layer.inputs, pass.rows_, pass.pitch_}, by_example,
                    input_pitch);
  detail::multiply({.left = slopes,
                    .row_stride = pass.pitch_,
                    .depth_stride = 1,
                    .right = by_example,
                    .out = sums,
                    .rows = layer.units,
                    .depth = pass.rows_,
                    .columns = layer.inputs,
                    .pitch = input_pitch});
  add_each([&](auto scale, auto* gradient) {
    detail::add_layer_gradient({sums, layer.units, layer.inputs, input_pitch}, scale, by_unit,
                               gradient);
  });
}

}  // namespace lapsrl
