#pragma once

// The local part of a posterior over values. With the network f, the value of the action a in a
// state s of the cell c is f(s, a) + w(c, a), and each w has the prior N(0, tau^2) on its own. So
// data in other cells can never make the posterior sure of this one.
//
// Given f and the next values V, a pair that was tried n times has a Gaussian posterior. If its
// targets r + g V(c') have the mean T and the variance sigma^2, then
//
//   w = k (T - f(c, a)) + tau sqrt(1 - k) z,    k = tau^2 / (tau^2 + sigma^2 / n),
//
// where z is standard normal. V is the best of f + w, so all are solved for together. That backs
// doubt up over the whole horizon in each draw, as randomised value iteration does (Osband et al.,
// 2019).

#include <lapsrl/core/mask.hpp>
#include <lapsrl/models/values/cell_graph.hpp>

namespace lapsrl::detail {

/// What the corrections of one draw follow from.
struct CorrectionProblem {
  const CellGraph& graph;
  const Matrix& network;  ///< f, with a row for each action and a column for each cell.
  const Vector& normals;  ///< z. Pairs take them in turn, and start again when they run out.
  const Masks& allowed;   ///< A row for each cell, or none.
  double reward_width;
  double discount;
  Index horizon;
};

struct Corrections {
  Matrix of_cells{};     ///< w, laid out as f is.
  double deviation = 0;  ///< tau.
  Index cost = 0;        ///< In updates of a pair.
};

Corrections solve_corrections(const CorrectionProblem& problem);

}  // namespace lapsrl::detail
