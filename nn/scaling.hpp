#pragma once

#include <lapsrl/nn/network.hpp>

namespace lapsrl {

/// The map from values to (value - center) / scale, for each column of a batch, and so from the
/// data's units and precision to a network's. A scale of 0 marks a constant, which is mapped to 0.
struct Scaling {
  Vector center{};
  Vector scale{};

  static Scaling uniform(Index columns, double scale) {
    return {Vector::Zero(columns), Vector::Constant(columns, scale)};
  }
  double inverse_scale(Index column) const { return scale[column] > 0 ? 1 / scale[column] : 0; }

  /// Writes the columns of `scaled` from `first` on. Throws InputError if they do not fit.
  void apply(const Eigen::Ref<const Matrix>& values, FloatBatch scaled, Index first = 0) const;
  /// Overwrites `values`. Throws InputError for the wrong number of columns.
  void undo(const ConstFloatBatch& scaled, Matrix& values) const;
};

/// A network between two scalings, so that it takes and gives values in their own units.
struct ScaledNetwork {
  Network network;
  Scaling inputs{};
  Scaling outputs{};

  /// Throws InputError for the wrong number of columns.
  Matrix predict(const Eigen::Ref<const Matrix>& batch, NetworkPass& pass) const;
};

}  // namespace lapsrl
