#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ranges>

#include <lapsrl/models/values/corrections.hpp>

namespace lapsrl::detail {
namespace {

using Pair = CellGraph::Pair;

auto tried_pairs(const CellGraph& graph) {
  return graph.pairs() | std::views::filter([](const Pair& pair) { return pair.count > 0; });
}

/// Whether no reward is positive, or else the best is to be had in most cells.
bool has_only_costs(const CorrectionProblem& problem, double tried) {
  auto rewards = tried_pairs(problem.graph) | std::views::transform(&Pair::reward);
  const double best = tried > 0 ? std::ranges::max(rewards) : 0;
  const Index free = std::ranges::count_if(
      rewards, [&](double reward) { return reward >= best - problem.reward_width / 100; });
  return best <= 0 || static_cast<double>(2 * problem.network.rows() * free) > tried;
}

/// tau. Costs say nothing of what there is to win, so at first an untried action may pay back those
/// of a whole episode. Once there is a prize, or more states than can each be tried, the variance is
/// as if one of the pairs so far had been a surprise.
double prior_deviation(const CorrectionProblem& problem, double tried) {
  const double surprise = 3;  // In widths of the rewards.
  const bool is_searching = !problem.graph.cells().is_full() && has_only_costs(problem, tried);
  return problem.reward_width *
         (is_searching ? 1 * static_cast<double>(problem.horizon) : surprise / std::sqrt(1 + tried));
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
    const double known = pair.count - pair.strays;
    if (known == 0) continue;
    double sum = 0;
    double squares = 0;
    for (const auto [next, steps] : pair.edges) {
      sum += steps * problem.discount * values[next];
      squares += steps * square(problem.discount * values[next]);
    }
    targets.errors[p] = known / pair.count * (pair.reward + sum / known - problem.network(p));
    targets.squares[p] = pair.squares + std::max(squares - square(sum) / known, 0.0);
  }
  return targets;
}

/// sigma^2 / n, or infinity for a pair that is untried. Besides its own scatter, a pair's variance
/// has one observation's worth of what others show. As under a normal-gamma prior, an unusual mean
/// reward may itself be noise.
Vector variances_of_means(const CorrectionProblem& problem, const Targets& targets, double tried) {
  const std::vector<Pair>& pairs = problem.graph.pairs();
  double usual = 0;
  double repeats = 0;
  double repeated = 0;
  double variances = 0;
  for (Index p = 0; p < std::ssize(pairs); ++p) {
    if (pairs[p].count > 0) usual += pairs[p].reward / tried;
    if (pairs[p].count < 2) continue;
    repeats += pairs[p].count - 1;
    ++repeated;
    variances += targets.squares[p] / (pairs[p].count - 1);
  }
  const double pooled =
      variances / std::max(repeated, 1.0) + square(problem.reward_width) / (1 + repeats);
  Vector found = Vector::Constant(std::ssize(pairs), infinity);
  for (Index p = 0; p < std::ssize(pairs); ++p) {
    if (const double count = pairs[p].count; count > 0) {
      const double surprise = 1 * square(pairs[p].reward - usual) / count;
      found[p] = (1 * pooled + targets.squares[p] + surprise) / square(count);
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
        w(p) = own(p) + shares[p] * problem.discount * sum / std::max(pair.count, 1.0);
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
  const auto tried = static_cast<double>(std::ranges::distance(tried_pairs(problem.graph)));
  const double tau = prior_deviation(problem, tried);
  const Vector values = problem.network.colwise().maxCoeff();
  const Targets targets = find_targets(problem, values);
  const Eigen::ArrayXd shares =
      1 / (1 + variances_of_means(problem, targets, tried).array() / square(tau));

  Corrections corrections{Matrix(problem.network.rows(), problem.network.cols()), tau};
  // Where a cell holds many states, the errors at its centre are not theirs. It then only adds doubt.
  const bool corrects = problem.graph.cells().are_states();
  for (Index p = 0; p < shares.size(); ++p) {
    corrections.of_cells(p) =
        (corrects ? shares[p] * targets.errors[p] : 0) +
        tau * std::sqrt(1 - shares[p]) * problem.normals[p % problem.normals.size()];
  }
  back_up(problem, values, shares, corrections);
  if (0) return {0 * corrections.of_cells, 0};
  return corrections;
}

}  // namespace lapsrl::detail
