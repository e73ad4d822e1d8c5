#pragma once

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/models/autodiff/differentiable.hpp>

namespace lapsrl {

namespace detail {

/// The operations that one thread has recorded.
struct Tape {
  /// A result, with the two earlier nodes that it depends on and its derivative by each.
  struct Node {
    int first;
    int second;
    double by_first;
    double by_second;
  };

  Node* nodes = nullptr;
  // Not of type int, so that the compiler knows that writing a node leaves them alone.
  Index size = 0;
  Index capacity = 0;

  int push(const Node& node) {
    if (size == capacity) [[unlikely]]
      grow();
    nodes[size] = node;
    return static_cast<int>(size++);
  }
  /// Throws InputError past 2^26 nodes, which with their adjoints take 2 GB.
  [[gnu::cold]] void grow();
};

inline constinit thread_local Tape tape;

}  // namespace detail

/// A number for reverse-mode automatic differentiation, whose gradient costs a few evaluations
/// however many parameters there are. It has the functions of Dual, mixes with `double`, and can
/// fill Eigen's matrices. One that depends on a parameter lasts only as long as its Recording.
class Var : public detail::Differentiable<Var> {
 public:
  double value{};

  /// A constant.
  Var(double constant = 0) : value(constant) {}

  /// f(this), for a function of your own whose value and derivative here are given.
  Var chain(double result, double derivative) const {
    return {result, node_, detail::chained_slope(derivative, slope_)};
  }
  /// The same for a function of `a` and `b`.
  static Var of(double result, const Var& a, double by_a, const Var& b, double by_b) {
    if (b.slope_ == 0) return a.chain(result, by_a);
    if (a.slope_ == 0) return b.chain(result, by_b);
    return {result, detail::tape.push({a.node_, b.node_, by_a * a.slope_, by_b * b.slope_}), 1};
  }

 private:
  friend class Recording;

  Var(double result, int node, double slope) : value(result), node_(node), slope_(slope) {}

  // It is a function of one node, with this slope. So only where two variables meet is a node made.
  int node_ = 0;
  double slope_ = 0;
};

using VarVector = Eigen::Matrix<Var, Eigen::Dynamic, 1>;
using VarMatrix = Eigen::Matrix<Var, Eigen::Dynamic, Eigen::Dynamic>;

/// One evaluation of a function of Vars, on the thread that made it.
class Recording {
 public:
  /// Starts a function of `inputs` numbers.
  explicit Recording(Index inputs);
  ~Recording() { detail::tape.size = first_; }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  /// Input number `i`, which has this value.
  Var input(Index i, double value) const { return {value, first_ + static_cast<int>(i), 1}; }
  /// Adds the derivative of `output` by each input to `gradient`, which has an entry for each.
  /// It must not depend on a Var from another recording. That gives a wrong gradient, or throws
  /// InputError.
  void add_gradient(const Var& output, Vector& gradient) const;

 private:
  int first_;
  int inputs_;
};

/// The logarithm of the Gaussian density at `x`, less a constant.
inline Var log_gaussian(const Var& x, const Var& mean, const Var& deviation) {
  return -0.5 * square((x - mean) / deviation) - log(deviation);
}

}  // namespace lapsrl

template <>
struct Eigen::NumTraits<lapsrl::Var> : Eigen::NumTraits<double> {
  using Real = lapsrl::Var;
  using NonInteger = lapsrl::Var;
  using Nested = lapsrl::Var;
  enum { RequireInitialization = 1 };
};

template <class Operation>
struct Eigen::ScalarBinaryOpTraits<lapsrl::Var, double, Operation> {
  using ReturnType = lapsrl::Var;
};

template <class Operation>
struct Eigen::ScalarBinaryOpTraits<double, lapsrl::Var, Operation> {
  using ReturnType = lapsrl::Var;
};
