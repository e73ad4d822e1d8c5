#include <algorithm>
#include <cmath>
#include <vector>

#include <lapsrl/models/values/corrections.hpp>
#include <lapsrl/models/values/value_network.hpp>

namespace lapsrl::detail {
namespace {

using Pair = CellGraph::Pair;

/// tau, from the mean `rewards` of the pairs that were tried.
///
/// Costs say nothing of what there is to win. So while there is room to try every state, an untried
/// action may pay back those of a whole episode. Once there is a prize, the variance is as if one
/// of the pairs so far had been a surprise.
double prior_deviation(const CorrectionProblem& problem, const Eigen::ArrayXd& rewards) {
  constexpr double surprise = 3;  // In widths.
  if (rewards.size() == 0) return surprise * problem.reward_width;
  const double best = rewards.maxCoeff();
  // What most cells offer is no prize.
  const Index offers = (rewards >= best - problem.reward_width / 100).count();
  const bool has_prize = best > 0 && 2 * problem.network.rows() * offers <= rewards.size();
  const Cells& cells = problem.graph.cells();
  if (!has_prize && cells.are_states() && !cells.is_full())
    return problem.reward_width * static_cast<double>(problem.horizon);
  // A prize that has not yet recurred lies outside the width.
  double width = std::max(problem.reward_width, best - rewards.minCoeff());
  // As values grow, the network's output for an untried action may be left far behind.
  if (cells.are_states())
    width = std::max(width, problem.network.maxCoeff() - problem.network.minCoeff());
  return surprise * width / std::sqrt(static_cast<double>(1 + rewards.size()));
}

Eigen::ArrayXd tried_rewards(const CellGraph& graph) {
  std::vector<double> rewards;
  for (const Pair& pair : graph.pairs()) {
    if (pair.count() > 0) rewards.push_back(pair.rewards.mean());
  }
  return Eigen::ArrayXd::Map(rewards.data(), std::ssize(rewards));
}

/// The targets of each pair, where V is the best of f alone.
struct Targets {
  Vector errors;   ///< T - f. A step to no cell counts as if f were right.
  Vector squares;  ///< The sum of their squared distances from T.
};

Targets find_targets(const CorrectionProblem& problem, const Vector& values) {
  const Index count = problem.network.size();
  Targets targets{Vector::Zero(count), Vector::Zero(count)};
  for (Index p = 0; p < count; ++p) {
    const Pair& pair = problem.graph.pairs()[p];
    const double known = pair.count() - pair.strays;
    if (known == 0) continue;
    double sum = 0;
    double squares = 0;
    for (const auto [next, steps] : pair.edges) {
      sum += steps * problem.discount * values[next];
      squares += steps * square(problem.discount * values[next]);
    }
    targets.errors[p] =
        known / pair.count() * (pair.rewards.mean() + sum / known - problem.network(p));
    targets.squares[p] = pair.rewards.squares() + std::max(squares - square(sum) / known, 0.0);
  }
  return targets;
}

/// sigma^2 / n, or infinity for a pair that is untried. Besides its own scatter, a pair's variance
/// has one observation's worth of what others show. As under a normal-gamma prior, a mean reward
/// far from the `usual` one may itself be noise.
Vector variances_of_means(const CorrectionProblem& problem, const Targets& targets, double usual) {
  const std::vector<Pair>& pairs = problem.graph.pairs();
  double repeats = 0;
  double repeated = 0;
  double variances = 0;
  for (Index p = 0; p < std::ssize(pairs); ++p) {
    if (pairs[p].count() < 2) continue;
    repeats += pairs[p].count() - 1;
    ++repeated;
    variances += targets.squares[p] / (pairs[p].count() - 1);
  }
  const double pooled =
      variances / std::max(repeated, 1.0) + square(problem.reward_width) / (1 + repeats);
  Vector found = Vector::Constant(std::ssize(pairs), infinity);
  for (Index p = 0; p < std::ssize(pairs); ++p) {
    if (const double count = pairs[p].count(); count > 0) {
      const double surprise = square(pairs[p].rewards.mean() - usual) / count;
      found[p] = (pooled + targets.squares[p] + surprise) / square(count);
    }
  }
  return found;
}

/// Adds to each w its share of how far all the corrections raise the `values` of what follows. New
/// cells mostly follow old ones, so each sweep starts at the newest.
void back_up(const CorrectionProblem& problem, const Vector& values, const Eigen::ArrayXd& shares,
             Corrections& corrections) {
  constexpr int most_sweeps = 300;
  Matrix& w = corrections.of_cells;
  const Matrix own = w;
  Vector rises = Vector::Zero(w.cols());
  double moved = infinity;
  for (int sweep = 0; sweep < most_sweeps && moved > 1e-3 * corrections.deviation; ++sweep) {
    moved = 0;
    for (Index cell = w.cols() - 1; cell >= 0; --cell) {
      double rise = -infinity;
      for (Index p = cell * w.rows(); p < (cell + 1) * w.rows(); ++p) {
        const Pair& pair = problem.graph.pairs()[p];
        double sum = 0;
        for (const auto [next, steps] : pair.edges) sum += steps * rises[next];
        w(p) = own(p) + shares[p] * problem.discount * sum / std::max(pair.count(), 1.0);
        if (problem.allowed.size() > 0 && !problem.allowed(cell, p % w.rows())) continue;
        rise = std::max(rise, problem.network(p) + w(p) - values[cell]);
      }
      moved = std::max(moved, std::abs(rise - rises[cell]));
      rises[cell] = rise;
    }
    corrections.cost += w.size();
  }
}

}  // namespace

Corrections solve_corrections(const CorrectionProblem& problem) {
  const Eigen::ArrayXd rewards = tried_rewards(problem.graph);
  const double usual = rewards.size() > 0 ? rewards.mean() : 0;
  const double tau = prior_deviation(problem, rewards);
  const Vector values = best_values(problem.network, problem.allowed);
  const Targets targets = find_targets(problem, values);
  const Eigen::ArrayXd shares =
      1 / (1 + variances_of_means(problem, targets, usual).array() / square(tau));

  Corrections corrections{Matrix(problem.network.rows(), problem.network.cols()), tau};
  // Where a cell holds many states, the errors at its centre are not theirs. It then only adds
  // doubt.
  const bool corrects = problem.graph.cells().are_states();
  for (Index p = 0; p < shares.size(); ++p) {
    corrections.of_cells(p) =
        (corrects ? shares[p] * targets.errors[p] : 0) +
        tau * std::sqrt(1 - shares[p]) * problem.normals[p % problem.normals.size()];
  }
  back_up(problem, values, shares, corrections);
  return corrections;
}

}  // namespace lapsrl::detail
