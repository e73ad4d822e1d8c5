#include <algorithm>
#include <utility>
#include <vector>

#include <lapsrl/core/error.hpp>
#include <lapsrl/models/var.hpp>

namespace lapsrl {

void detail::Tape::grow() {
  thread_local std::vector<Node> storage;
  if (capacity == most_nodes) {
    throw InputError(
        "a log density takes over 67 million operations on pairs of parameters; write its "
        "gradient, as for GradientPotential");
  }
  // Plugins may share one tape, though each has its own copy of this function and its storage.
  std::vector<Node> larger(std::max<Index>(2 * capacity, 1024));
  std::copy_n(nodes, size, larger.data());
  storage = std::move(larger);
  nodes = storage.data();
  capacity = std::ssize(storage);
}

void detail::refuse_kept_var() {
  throw InputError("a Var was kept from another evaluation; keep only its value");
}

Recording::Recording(Index inputs)
    : first_(static_cast<int>(detail::tape.size)), inputs_(static_cast<int>(inputs)) {
  // An input has a place on the tape, but its node is never read.
  while (detail::tape.capacity < first_ + inputs) detail::tape.grow();
  detail::tape.size += inputs;
}

void Recording::add_gradient(const Var& output, Vector& gradient) const {
  if (output.slope_ == 0) return;
  const auto size = static_cast<int>(detail::tape.size);
  const auto own = [from = first_](int node, int before) {
    if (node >= from && node < before) [[likely]]
      return node;
    detail::refuse_kept_var();
  };
  thread_local std::vector<double> scratch;
  scratch.assign(size, 0);
  double* const adjoints = scratch.data();
  const detail::Tape::Node* const nodes = detail::tape.nodes;
  adjoints[own(output.node_, size)] = output.slope_;
  for (int k = output.node_, last = first_ + inputs_; k >= last; --k) {
    const double adjoint = adjoints[k];
    if (adjoint == 0) continue;
    const auto [first, second, by_first, by_second] = nodes[k];
    adjoints[own(first, k)] += detail::chained_slope(adjoint, by_first);
    adjoints[own(second, k)] += detail::chained_slope(adjoint, by_second);
  }
  gradient += Eigen::Map<const Vector>(adjoints + first_, inputs_);
}

}  // namespace lapsrl
