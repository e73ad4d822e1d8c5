#pragma once

#include <lapsrl/core/linalg.hpp>
#include <lapsrl/models/autodiff/differentiable.hpp>

namespace lapsrl {

namespace detail {

class Trace;
using Rule = Partials (*)(double, double);

/// The operations that one thread has recorded.
struct Tape {
  /// With their adjoints, these take 2 GB.
  static constexpr int most_nodes = 1 << 26;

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
  Trace* trace = nullptr;  ///< The one that is being made, if any.

  int push(const Node& node) {
    if (size == capacity) [[unlikely]]
      grow();
    nodes[size] = node;
    return static_cast<int>(size++);
  }
  /// Throws InputError past the most nodes.
  [[gnu::cold]] void grow();
};

inline constinit thread_local Tape tape;

[[gnu::cold]] void abandon_trace();
[[noreturn]] void refuse_kept_var();

}  // namespace detail

/// A number for reverse-mode automatic differentiation, whose gradient costs a few evaluations
/// however many parameters there are. It has the functions of Dual, mixes with `double`, and can
/// fill Eigen's matrices. One that depends on a parameter lasts only as long as its Recording.
class Var : public detail::Differentiable<Var> {
 public:
  /// Converts to `double`. What a function does with that cannot be traced, so run_sampling() calls
  /// such a function for every gradient, where it would otherwise compile it.
  class Value {
   public:
    operator double() const {
      leave_trace();
      return number_;
    }

   private:
    friend Var;
    friend detail::Trace;

    explicit Value(double number) : number_(number) {}

    double number_;
  };

  Value value;

  /// A constant.
  Var(double constant = 0) : value(constant) {}

  /// f(this), for a function of your own whose value and derivative here are given.
  Var chain(double result, double derivative) const {
    leave_trace();
    return chained(result, derivative);
  }
  /// The same for a function of `a` and `b`.
  static Var of(double result, const Var& a, double by_a, const Var& b, double by_b) {
    leave_trace();
    return joined({result, by_a, by_b}, a, b);
  }

 private:
  friend class Recording;
  friend detail::Trace;
  friend Differentiable;

  Var(double result, int node, double slope) : value(result), node_(node), slope_(slope) {}

  static void leave_trace() {
    if (detail::tape.trace != nullptr) detail::abandon_trace();
  }
  bool is_traced() const { return node_ < 0; }
  // These take and give only numbers, so that the Vars of an ordinary evaluation stay in registers.
  /// Returns the `node_` of the result. `fixed` is the value of an argument that is not traced.
  [[gnu::cold]] static int trace(detail::Operation operation, detail::Rule rule, int first,
                                 int second, double fixed);
  [[gnu::cold]] static void trace_comparison(int first, int second, double a, double b);

  Var chained(double result, double derivative) const {
    return {result, node_, detail::chained_slope(derivative, slope_)};
  }
  static Var joined(detail::Partials partials, const Var& a, const Var& b) {
    const auto [result, by_a, by_b] = partials;
    if (b.slope_ == 0) return a.chained(result, by_a);
    if (a.slope_ == 0) return b.chained(result, by_b);
    return {result, detail::tape.push({a.node_, b.node_, by_a * a.slope_, by_b * b.slope_}), 1};
  }

  template <detail::Operation operation>
  static Var apply(auto rule, const Var& a, const Var& b) {
    const detail::Partials partials = rule(a.value.number_, b.value.number_);
    if ((a.node_ | b.node_) < 0) {
      const double fixed = a.is_traced() ? b.value.number_ : a.value.number_;
      return {partials.value, trace(operation, rule, a.node_, b.node_, fixed), 0};
    }
    if constexpr (operation == detail::Operation::choice) return partials.by_first == 1 ? a : b;
    return joined(partials, a, b);
  }
  template <detail::Operation operation>
  static Var apply(auto rule, const Var& a, double b) {
    const detail::Partials partials = rule(a.value.number_, b);
    Var result = a.chained(partials.value, partials.by_first);
    if (a.is_traced()) result.node_ = trace(operation, rule, a.node_, 0, b);
    return result;
  }
  static std::partial_ordering compare(const Var& a, const Var& b) {
    if ((a.node_ | b.node_) < 0)
      trace_comparison(a.node_, b.node_, a.value.number_, b.value.number_);
    return a.value.number_ <=> b.value.number_;
  }

  // It is a function of one node of the tape, with this slope. So only where two variables meet is
  // a node made. In a Trace, `node_` is the complement of its own node there.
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
