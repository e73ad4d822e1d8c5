#pragma once

#include <optional>

#include <lapsrl/models/autodiff/trace.hpp>
#include <lapsrl/models/kernels/replay.hpp>

namespace lapsrl::detail {

/// A traced function as operations on whole vectors. It gives the same results as the function, to
/// rounding, and never calls it. Threads may share one.
class Program {
 public:
  /// Empty if the trace is not complete, or if its vectors are too short to gain anything.
  static std::optional<Program> of(const Trace& trace, const Var& output);

  /// Returns `weight` times the function at `x`, and adds the gradient of that. It does neither
  /// where the function would have taken another branch, or where a result is NaN.
  std::optional<double> evaluate(const Vector& x, double weight, Vector& gradient) const;

 private:
  class Builder;

  VectorSteps steps_;
  int slots_ = 0;  ///< The inputs have the first ones.
  int output_ = 0;
  std::vector<std::pair<int, double>> guards_;  ///< Slots, with the values that they must have.
};

}  // namespace lapsrl::detail
