#pragma once

// The inner loops of a network's layers. All matrices here are row-major.

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// The distance between rows that leaves room for `length` floats in whole vectors. It is an odd
/// number of cache lines, so that the rows of a column do not compete for a few sets of the cache.
constexpr Index pitch_for(Index length) { return (((length + 15) / 16) | 1) * 16; }

/// gain (x + sqrt(x^2 + rounding)) / 2 - drop.
struct SmoothRelu {
  float gain = 1;
  float rounding = 1;
  float drop = 0;
};

/// What is done to each entry of a product.
enum class Finish {
  none,
  tanh,  ///< Within 2e-6.
  smooth_relu,
  /// Multiplication by the derivative of the function, at the point where it gave `activations`.
  tanh_slope,
  smooth_relu_slope,
};

/// out = finish(left right). `left` has any strides, so it may be a transpose. The rows of `right`,
/// `out` and `activations` lie `pitch` apart, and are used up to the end of the last vector.
struct Product {
  const float* left;
  Index row_stride;
  Index depth_stride;
  const float* right;
  float* out;
  Index rows;
  Index depth;
  Index columns;
  Index pitch;
  Finish finish = Finish::none;
  SmoothRelu relu{};
  const float* activations = nullptr;
};

void multiply(const Product& product);

/// Some rows of floats that lie `pitch` apart.
struct FloatRows {
  const float* values;
  Index rows;
  Index columns;
  Index pitch;
};

void transpose(const FloatRows& source, float* out, Index out_pitch);

/// `activation` is tanh or smooth_relu. `out` has the same pitch, and may be the sums themselves.
/// Both are used up to the end of the last vector.
void activate(const FloatRows& sums, Finish activation, SmoothRelu relu, float* out);

/// out = factor values.
void narrow(const double* values, Index count, double factor, float* out);

/// `gradient` has a dense row per unit, which ends in its bias. Adds `scale` times `weight_sums`
/// to the weights, and the sum of the unit's `slopes` to the bias. Those are read in whole vectors.
void add_layer_gradient(const FloatRows& weight_sums, double scale, const FloatRows& slopes,
                        double* gradient);
void add_layer_gradient(const FloatRows& weight_sums, float scale, const FloatRows& slopes,
                        float* gradient);

}  // namespace lapsrl::detail
