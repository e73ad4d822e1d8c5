#include <fmt/format.h>

#include <lapsrl/nn/kernels/floats.hpp>
#include <lapsrl/nn/kernels/layers.hpp>
#include <lapsrl/nn/network.hpp>

namespace lapsrl {
namespace {

void require_size(std::string_view what, const Eigen::Ref<const Eigen::MatrixXf>& values,
                  Index rows, Index columns) {
  if (values.rows() == rows && values.cols() == columns) return;
  throw InputError(fmt::format("{} must be {} by {}, but is {} by {}", what, rows, columns,
                               values.rows(), values.cols()));
}

}  // namespace

NetworkPass::NetworkPass(const Network& network)
    : shape_(network.shape()),
      sparse_(shape_.inputs),
      values_(shape_.hidden.size() + 2),
      normalized_(shape_.layer_norm ? shape_.hidden.size() : 0) {}

void NetworkPass::resize(Index rows) {
  rows_ = rows;
  if (detail::pitch_for(rows) <= pitch_) return;
  pitch_ = detail::pitch_for(rows);
  if (!shape_.sparse_inputs) values_.front().setOnes(pitch_, shape_.inputs + 1);
  for (std::size_t l = 0; l < shape_.hidden.size(); ++l) {
    values_[l + 1].setOnes(pitch_, shape_.hidden[l] + 1);
    if (shape_.layer_norm) normalized_[l].setOnes(pitch_, shape_.hidden[l] + 1);
  }
  values_.back().setZero(pitch_, shape_.outputs);
}

void NetworkPass::set_inputs(const Eigen::Ref<const Eigen::MatrixXf>& values) {
  require_size("a batch of inputs", values, values.rows(), shape_.inputs);
  inputs(values.rows()) = values;
}

FloatBatch NetworkPass::inputs(Index rows) {
  if (shape_.sparse_inputs) throw InputError("this network takes sparse inputs");
  if (rows < 0) throw InputError(fmt::format("a batch cannot have {} rows", rows));
  stage_ = Stage::inputs;
  resize(rows);
  return {values_.front().data(), rows, shape_.inputs, Eigen::OuterStride<>(pitch_)};
}

SparseRows& NetworkPass::sparse_inputs() {
  if (!shape_.sparse_inputs) throw InputError("this network's shape lacks sparse_inputs");
  stage_ = Stage::inputs;
  sparse_.clear();
  return sparse_;
}

void NetworkPass::require_outputs() const {
  if (stage_ == Stage::inputs || (shape_.sparse_inputs && sparse_.rows() != rows_))
    throw InputError("this batch has not been through forward()");
}

ConstFloatBatch NetworkPass::outputs() const {
  require_outputs();
  return {values_.back().data(), rows_, shape_.outputs, Eigen::OuterStride<>(pitch_)};
}

void NetworkPass::set_output_gradient(const Eigen::Ref<const Eigen::MatrixXf>& values) {
  require_outputs();
  require_size("an output gradient", values, rows_, shape_.outputs);
  output_gradient() = values;
}

FloatBatch NetworkPass::output_gradient() {
  require_outputs();
  stage_ = std::max(stage_, Stage::output_gradient);
  return {detail::with_room(output_gradient_, pitch_ * shape_.outputs), rows_, shape_.outputs,
          Eigen::OuterStride<>(pitch_)};
}

ConstFloatBatch NetworkPass::input_gradient() const {
  if (stage_ != Stage::input_gradient)
    throw InputError("backward() was not asked for the gradient by these inputs");
  return {input_gradient_.data(), rows_, shape_.inputs, Eigen::OuterStride<>(pitch_)};
}

}  // namespace lapsrl
