#pragma once

// The inner loops of layer normalisation, of a layer with sparse inputs, and of Adam.

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// A row for each unit, `pitch` apart, which is used up to the end of the examples' last vector.
struct UnitRows {
  float* values;
  Index units;
  Index examples;
  Index pitch;
};

/// Brings each example's `sums` to mean 0 and variance 1, and writes what that multiplied them by
/// in one more row. `room` is for one row.
void normalize(const UnitRows& sums, float* room);
/// Turns the gradient by what normalize() left in `normalized` into that by its sums. `room` is for
/// two rows.
void normalize_backward(const UnitRows& slopes, const float* normalized, float* room);

/// A view of SparseRows.
struct Nonzeros {
  const Index* starts;
  const Index* indices;
  const float* values;
  Index rows;
};

// Weights and their gradient have a dense row of `units` for each of the `inputs`, and then one of
// biases. Sums and their slopes have such a row for each example.

void sparse_multiply(const Nonzeros& batch, const float* weights, Index inputs, Index units,
                     float* sums);
/// The weights' part is multiplied by `scale`.
void add_sparse_gradient(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                         float scale, float* gradient);
void add_sparse_gradient(const Nonzeros& batch, const float* slopes, Index inputs, Index units,
                         double scale, double* gradient);

double squared_norm(const float* values, Index count);

/// With g = clipping gradient, each mean moves towards g or g^2 at its rate. Then
/// weight -= decay weight + step_size mean / (sqrt(mean_square) + epsilon), and gradient = 0.
struct AdamStep {
  float* weights;
  float* gradient;
  float* means;
  float* mean_squares;
  Index count;
  float clipping;
  float mean_rate;
  float square_rate;
  float step_size;
  float epsilon;
  float decay;
};

void adam_step(const AdamStep& step);

}  // namespace lapsrl::detail
