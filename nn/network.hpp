#pragma once

#include <vector>

#include <lapsrl/core/options.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/nn/pass.hpp>

namespace lapsrl {

class Archive;

namespace limits {
inline constexpr Range units{1, 4096};
inline constexpr Index layers = 32;
inline constexpr Index weights = 10'000'000;
}  // namespace limits

/// The gradients that Network::backward() is to compute. It pays for no others.
struct NetworkGradients {
  /// That by Network::weights() is added to this, as an optimiser wants it.
  Eigen::VectorXf* weights = nullptr;
  /// That by the parameters is added to the first entries of this, as a sampler wants it.
  Vector* parameters = nullptr;
  /// That by the inputs is left in NetworkPass::input_gradient().
  bool inputs = false;
};

/// A multilayer perceptron that works on batches, with a row per example, and computes in `float`.
/// It holds only weights. A batch is in a NetworkPass, so threads can share a const network.
///
/// Its parameters go layer by layer and unit by unit: a unit's weights, then its bias. With sparse
/// inputs, the first layer goes input by input instead, and ends in its biases. A layer divides its
/// weights by the square root of their number, so parameters from N(0, 1) give outputs of order 1
/// at any width.
class Network {
 public:
  /// All parameters are 0 at first, from where no training moves them. Throws OptionError past a
  /// limit.
  explicit Network(NetworkShape shape);

  const NetworkShape& shape() const { return shape_; }
  Index parameter_count() const { return weights_.size(); }

  /// Throws InputError for the wrong number.
  void set_parameters(const Eigen::Ref<const Vector>& parameters);
  /// Draws each from N(0, 1).
  void draw_parameters(Rng& rng);

  /// The parameters after that division, in the same order. An optimiser moves them in place.
  Eigen::Ref<Eigen::VectorXf> weights() { return weights_; }
  const Eigen::VectorXf& weights() const { return weights_; }

  /// Computes the outputs of `pass` from its inputs. Throws InputError for a pass of another shape.
  void forward(NetworkPass& pass) const;
  /// From the gradient of a loss by the outputs, which `pass` has been given, to the `wanted` ones.
  /// Requires the weights that forward() had. Throws InputError for a pass that has not been
  /// through forward() or given that gradient, or for one of the wrong length.
  void backward(NetworkPass& pass, const NetworkGradients& wanted) const;
  /// What the last layer multiplied its parameters by in forward(), with a 1 for the bias. Requires
  /// that those were not sparse inputs.
  Matrix features(const NetworkPass& pass) const;

  /// Refuses to load a network of another shape.
  void persist(Archive& archive);

 private:
  struct Layer {
    Index inputs;
    Index units;
    Index first;  ///< The place of its first parameter.
    double scale;
    bool is_sparse;

    Index size() const { return (inputs + 1) * units; }
    /// Between the weights of neighbouring units, and of neighbouring inputs.
    Index unit_stride() const { return is_sparse ? 1 : inputs + 1; }
    Index input_stride() const { return is_sparse ? units : 1; }
  };

  void check(const NetworkPass& pass) const;
  void forward_layer(std::size_t l, NetworkPass& pass) const;
  // `slopes` are the gradient by the sums of layer `l`.
  void add_gradient(std::size_t l, const float* slopes, NetworkPass& pass,
                    const NetworkGradients& wanted) const;
  /// Writes the gradient by the sums of the layer before, or else by the inputs.
  void propagate(std::size_t l, const float* slopes, NetworkPass& pass, float* out) const;

  NetworkShape shape_;
  std::vector<Layer> layers_;
  Eigen::VectorXf weights_;
};

}  // namespace lapsrl
