#pragma once

// Kernels on an upper triangle S whose size is a multiple of four. It is stored column by column,
// each padded with zeros to a multiple of four, so that no loop has a remainder.

#include <lapsrl/core/index.hpp>

namespace lapsrl::detail {

inline constexpr Index triangle_panel = 4;

constexpr Index padded_for_triangle(Index size) {
  return (size + triangle_panel - 1) / triangle_panel * triangle_panel;
}

/// Where column j begins. For j = size, the number of values.
constexpr Index triangle_column(Index j) {
  const Index before = j / triangle_panel * triangle_panel;
  return before * (before + triangle_panel) / 2 + (j - before) * (before + triangle_panel);
}

/// a . b, of any size.
double dot(const double* a, const double* b, Index size);

/// y += S z.
void add_triangle_times(const double* triangle, Index size, const double* z, double* y);
/// z = S' x. Returns |z|^2.
double triangle_transpose_times(const double* triangle, Index size, const double* x, double* z);

/// With z = S' x, adds `precision` x x' to the inverse of S S', by Carlson's (1973) update, which
/// keeps it positive definite. Overwrites `gain` with the old S z. Requires precision |z|^2 > -1.
void narrow_triangle(double* triangle, Index size, const double* z, double precision, double* gain);

}  // namespace lapsrl::detail
