#pragma once

// Runs a function, and then its derivative, as a list of operations on whole vectors.

#include <vector>

#include <lapsrl/models/var.hpp>

namespace lapsrl::detail {

/// Steps work on whole vectors, so each run of slots or of constants is padded to this length.
/// Padding constants are 0. Padding slots may hold anything, and their adjoints stay 0.
constexpr int padded(int count) { return (count + 7) / 8 * 8; }

/// A vector that a step reads.
struct Operand {
  enum class Source {
    slots,      ///< From the one at `start` on.
    one_slot,   ///< That one, as often as is needed.
    constants,  ///< Of the program.
  };

  Source source = Source::slots;
  int start = 0;
};

/// Reads `count` values of each operand, and writes to the slots from `out` on.
struct VectorStep {
  enum class Kind {
    gather,    ///< out[i] = the slot that indices[a.start + i] names.
    affine,    ///< out[i] = a[i] b[i] + c[i], where b is constant, and c is too or is `out`.
    dot,       ///< out[0] = the sum of a[i] b[i], plus c[0], where b and c are constant.
    product,   ///< out[i] = a[i] b[i]
    square,    ///< out[i] = a[i]^2
    quotient,  ///< out[i] = a[i] / b[i]
    call,      ///< out[i] = rule(a[i], b[i]). Runs of the derivatives by a and by b follow.
  };

  Kind kind = Kind::gather;
  int out = 0;
  int count = 0;
  Operand a{};
  Operand b{};
  Operand c{};
  Rule rule = nullptr;
};

struct VectorSteps {
  int slots = 0;  ///< The inputs have the first ones.
  std::vector<VectorStep> steps;
  std::vector<double> constants;
  std::vector<int> indices;
};

void run_forward(const VectorSteps& program, double* values);
/// Overwrites `adjoints` with the derivative of `weight` times the slot `output` by each slot.
void run_backward(const VectorSteps& program, const double* values, int output, double weight,
                  double* adjoints);

}  // namespace lapsrl::detail
