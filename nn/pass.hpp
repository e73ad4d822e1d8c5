#pragma once

#include <vector>

#include <lapsrl/core/network_prior.hpp>
#include <lapsrl/nn/sparse_rows.hpp>

namespace lapsrl {

/// A fully connected network's layers. The last one is linear.
struct NetworkShape {
  Index inputs = 1;
  std::vector<Index> hidden{};
  Index outputs = 1;
  Activation activation = Activation::tanh;
  /// Whether each hidden layer's sums are brought to mean 0 and variance 1 in each example, before
  /// the activation. That has no parameters of its own.
  bool layer_norm = false;
  /// Whether inputs come as SparseRows, so that the first layer costs as much as their nonzeros.
  bool sparse_inputs = false;

  Index last_fan_in() const { return hidden.empty() ? inputs : hidden.back(); }

  friend bool operator==(const NetworkShape&, const NetworkShape&) = default;
};

/// Views of a batch, with a row per example.
using FloatBatch = Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>>;
using ConstFloatBatch = Eigen::Map<const Eigen::MatrixXf, 0, Eigen::OuterStride<>>;

class Network;

/// One batch on its way through a network, with all that is needed to go back. Keep one for each
/// use of a network that is to be differentiated, as for each step of a rollout.
///
/// It allocates only for a larger batch than any before, or a new kind of gradient. Its views are
/// read and written in place, and last until it is given its next inputs.
class NetworkPass {
 public:
  /// It serves any network of this one's shape.
  explicit NetworkPass(const Network& network);

  /// Begins a batch. Throws InputError if inputs are sparse, or for the wrong number of columns.
  void set_inputs(const Eigen::Ref<const Eigen::MatrixXf>& values);
  /// The same, for the caller to fill in place. As with any view of Eigen's, no size is checked.
  FloatBatch inputs(Index rows);
  /// Begins a batch with no rows, for the caller to add. Throws InputError unless they are sparse.
  SparseRows& sparse_inputs();

  /// Throws InputError before Network::forward().
  ConstFloatBatch outputs() const;
  /// Gives the gradient of a loss by the outputs. Throws as outputs() does, or for another size.
  void set_output_gradient(const Eigen::Ref<const Eigen::MatrixXf>& values);
  /// The same, for the caller to fill in place.
  FloatBatch output_gradient();
  /// Throws InputError unless the last Network::backward() of this batch was asked for it.
  ConstFloatBatch input_gradient() const;

 private:
  friend Network;
  enum class Stage { inputs, outputs, output_gradient, input_gradient };

  void resize(Index rows);
  void require_outputs() const;

  NetworkShape shape_;
  Stage stage_ = Stage::inputs;
  Index rows_ = 0;
  /// A batch has a column per unit, this far apart, with the examples along it and room for more.
  Index pitch_ = 0;
  SparseRows sparse_;
  /// What enters each layer, with a last column of ones, and then the outputs.
  std::vector<Eigen::MatrixXf> values_;
  /// With layer_norm: each hidden layer's normalised sums, and then what they were multiplied by.
  std::vector<Eigen::MatrixXf> normalized_;
  // These grow when they are first used.
  Eigen::VectorXf output_gradient_;
  Eigen::VectorXf input_gradient_;
  Eigen::VectorXf slopes_;
  Eigen::VectorXf earlier_slopes_;
  Eigen::VectorXf transposed_;
  Eigen::VectorXf sums_;
};

}  // namespace lapsrl
