#pragma once

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

/// Each array has `count` entries. Gradients are measured in `widths`, and `squares` is the running
/// mean of their squares.
struct StepScales {
  const double* gradient;
  const double* widths;
  double* squares;
  double* scales;
  Index count;
  double weight;  ///< Of this gradient in the mean.
  bool renews_all;
};

/// Takes in the gradient, and sets scale = width / (1 + square)^(1/4). Roots cost as much as a
/// gradient, so without `renews_all` it does that only where the square has just jumped.
void follow_gradient(const StepScales& arrays);

}  // namespace lapsrl::detail
