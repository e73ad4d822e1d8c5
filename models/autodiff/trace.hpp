#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include <lapsrl/models/var.hpp>

namespace lapsrl::detail {

/// The operations of one evaluation of a function of Vars, on the thread that made it. A Recording
/// keeps their derivatives at one point. This keeps the operations themselves, so that they can be
/// repeated at other points.
class Trace {
 public:
  /// In place of a node, for an argument that depends on no input.
  static constexpr int constant = -1;

  /// The first nodes are the inputs, and have no arguments.
  struct Node {
    Operation operation = Operation::other;
    int first = constant;
    int second = constant;
    double fixed = 0;  ///< The value of the constant argument, if there is one.
    Rule rule = nullptr;
  };

  /// The function has branched on a comparison, so the trace holds only where it has this outcome.
  struct Guard {
    int node;
    double outcome;
  };

  explicit Trace(Index inputs);
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// Input number `i`, which has this value.
  static Var input(Index i, double value) { return {value, ~static_cast<int>(i), 0}; }
  static int node_of(const Var& x) { return place(x.node_); }

  /// Notes that the function has done something that no node can repeat.
  void abandon() { is_complete_ = false; }
  bool is_complete() const { return is_complete_; }

  Index inputs() const { return inputs_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Guard>& guards() const { return guards_; }

 private:
  friend class lapsrl::Var;

  /// Of the `node_` of a Var.
  static int place(int code) { return code < 0 ? ~code : constant; }
  /// Throws InputError if this thread has none.
  static Trace& current();
  int add(Node node);

  Trace* outer_;
  Index inputs_;
  bool is_complete_ = true;
  std::vector<Node> nodes_;
  std::vector<Guard> guards_;
  /// Calls by their rule and arguments. A loop often repeats one, such as a deviation's logarithm.
  std::map<std::tuple<std::uintptr_t, int, int, std::uint64_t>, int> calls_;
};

}  // namespace lapsrl::detail
