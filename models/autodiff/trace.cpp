#include <bit>
#include <utility>

#include <lapsrl/core/error.hpp>
#include <lapsrl/models/autodiff/trace.hpp>

namespace lapsrl {
namespace detail {

Trace::Trace(Index inputs)
    : outer_(std::exchange(tape.trace, this)), inputs_(inputs), nodes_(inputs) {}

Trace::~Trace() { tape.trace = outer_; }

Trace& Trace::current() {
  if (tape.trace == nullptr) refuse_kept_var();
  return *tape.trace;
}

int Trace::add(Node node) {
  const auto next = static_cast<int>(nodes_.size());
  if (next == Tape::most_nodes) abandon();
  if (!is_complete_) return 0;
  if (std::max(node.first, node.second) >= next) refuse_kept_var();
  if (node.first != constant && node.second != constant) node.fixed = 0;
  if (node.operation == Operation::other) {
    const auto [found, is_new] =
        calls_.try_emplace({reinterpret_cast<std::uintptr_t>(node.rule), node.first, node.second,
                            std::bit_cast<std::uint64_t>(node.fixed)},
                           next);
    if (!is_new) return found->second;
  }
  nodes_.push_back(node);
  return next;
}

void abandon_trace() { tape.trace->abandon(); }

}  // namespace detail

int Var::trace(detail::Operation operation, detail::Rule rule, int first, int second,
               double fixed) {
  using detail::Trace;
  return ~Trace::current().add({operation, Trace::place(first), Trace::place(second), fixed, rule});
}

void Var::trace_comparison(int first, int second, double a, double b) {
  // Each of less, equal, greater and unordered has a number of its own.
  const detail::Rule order = [](double x, double y) {
    return detail::Partials{(x <= y ? 1.0 : 0.0) + (x >= y ? 2.0 : 0.0)};
  };
  const int node = ~trace(detail::Operation::other, order, first, second, first < 0 ? b : a);
  detail::Trace::current().guards_.push_back({node, order(a, b).value});
}

}  // namespace lapsrl
