#pragma once

#include <vector>

#include <lapsrl/models/autodiff/trace.hpp>

namespace lapsrl::detail {

/// How one node of a trace follows from earlier ones. A run of sums and constant factors is one
/// linear formula, so a dot product or a running total needs no nodes on the way.
struct Formula {
  struct Term {
    int node;
    double factor;
  };

  int node = 0;
  /// With terms, it is `offset` plus their sum. Without, it is the node's own operation.
  double offset = 0;
  std::vector<Term> terms{};
};

/// The formulas that the `outputs` and the guards need, in groups of one shape: the same operation
/// on arguments of the same groups. So the turns of a loop fall into one group, unless each needs
/// the one before. A group comes after those of its arguments.
std::vector<std::vector<Formula>> grouped_formulas(const Trace& trace, std::vector<int> outputs);

}  // namespace lapsrl::detail
