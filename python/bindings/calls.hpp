#pragma once

// The arguments and the results of a user's functions. These are called millions of times, so they
// go through Python's buffers, at a tenth of the cost of nanobind's arrays. All require the GIL.

#include <span>

#include "values.hpp"

namespace lapsrl::python {

/// A new NumPy array of this shape, with a copy of the numbers, which are in C's order.
nb::object argument_of(std::span<const double> numbers, std::initializer_list<Index> shape);
nb::object argument_of(const Eigen::Ref<const Vector>& values);
nb::object argument_of_rows(const Matrix& rows);

/// The numbers of anything from NumPy, JAX or PyTorch, in C's order.
Vector numbers_in(nb::handle given);

/// Reads `(value, gradient)` into `gradient`, which has the right length, and returns the value.
/// Throws InputError for anything else.
double read_value_and_gradient(nb::handle given, Vector& gradient);

/// Reads a number for each row. Throws InputError, with `who` as its subject, for another count.
Vector column_in(nb::handle given, Index rows, std::string_view who);

}  // namespace lapsrl::python
