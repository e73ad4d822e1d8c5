#pragma once

#include <optional>
#include <span>

#include <lapsrl/models/autodiff/trace.hpp>
#include <lapsrl/models/kernels/replay.hpp>

namespace lapsrl::detail {

/// A traced function as operations on whole vectors. It gives the same results as the function, to
/// rounding, and never calls it. Threads may share one.
class Program {
 public:
  /// Empty if the trace is not complete, or if its vectors are too short to gain anything.
  static std::optional<Program> of(const Trace& trace, std::span<const Var> outputs);

  // These two give nothing where the function would have taken another branch, or where a result
  // is NaN: unlike Vars, the steps make NaN of 0 times infinity.

  /// Writes each output at `x`.
  bool values_at(const Vector& x, std::span<double> outputs) const;
  /// Returns `weight` times the first output at `x`, and adds the gradient of that.
  std::optional<double> evaluate(const Vector& x, double weight, Vector& gradient) const;

 private:
  class Builder;

  /// An operand that starts within a run reads a little past its end.
  Index room() const { return steps_.slots + padded(1); }
  /// Returns this thread's slots, with room for their adjoints after them, or null if a guard
  /// fails.
  double* forward(const Vector& x) const;

  VectorSteps steps_;
  std::vector<int> outputs_;
  std::vector<std::pair<int, double>> guards_;  ///< Slots, with the values that they must have.
};

}  // namespace lapsrl::detail
