// With a time limit, the best action depends on the clock, which a policy lacks. So a state scores
// each action by its mean advantage over the times at which the best plan gets there. Values that
// look ahead without a limit break the ties, and serve the states that the plan never reaches.

#include <algorithm>

#include <lapsrl/planners/exact/action_values.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>

namespace lapsrl::detail {
namespace {

/// The expected return of an episode in which `choose(state, time, chance of being there)` acts.
double walk(const SparseMdp& mdp, const Vector& starts, Index horizon, auto choose) {
  double total = 0;
  Vector chances = starts / starts.sum();
  for (Index time = 0; time < horizon; ++time) {
    Vector later = Vector::Zero(mdp.states());
    for (Index state = 0; state < mdp.states(); ++state) {
      if (chances[state] == 0 || mdp.terminal[state]) continue;
      const Index pair = mdp.pair(state, choose(state, time, chances[state]));
      total += chances[state] * mdp.rewards[pair];
      for (const auto [next, chance] : mdp.outcomes(pair)) later[next] += chances[state] * chance;
    }
    chances = std::move(later);
  }
  return total;
}

void require_solved(bool is_solved) {
  if (!is_solved) throw NumericalError("the values of the estimated MDP are not finite");
}

/// Scores have a column for each state.
Matrix untimed_scores(const SparseMdp& mdp, const EnvSpec& spec, ActionValues& values) {
  require_solved(spec.continuing ? values.solve_endless(mdp)
                                 : values.solve_unlimited(mdp, spec.horizon));
  Matrix scores(mdp.actions(), mdp.states());
  for (Index state = 0; state < mdp.states(); ++state) scores.col(state) = values.at(state, 0);
  return scores;
}

Matrix timed_scores(const SparseMdp& mdp, const Vector& starts, Index horizon,
                    const Matrix& untimed, ActionValues& values) {
  constexpr double tie_breaker = 1e-6;
  require_solved(values.solve(mdp, horizon));
  Matrix sums = Matrix::Zero(mdp.actions(), mdp.states());
  Vector visits = Vector::Zero(mdp.states());
  walk(mdp, starts, horizon, [&](Index state, Index time, double chance) {
    const Vector scores = values.at(state, time) + tie_breaker * untimed.col(state);
    const Index best = values.best_action(scores, state);
    sums.col(state).array() += chance * (scores.array() - scores[best]);
    visits[state] += chance;
    return best;
  });
  for (Index state = 0; state < mdp.states(); ++state)
    sums.col(state) = visits[state] > 1e-100 ? Vector(sums.col(state) / visits[state])
                                             : Vector(untimed.col(state));
  return sums;
}

}  // namespace

Policy freeze_table(const SparseMdp& mdp, const EnvSpec& spec, const Vector& starts,
                    const KnownMasks& masks) {
  const Vector penalties = masks.penalties(mdp.states());
  ActionValues values;
  values.rule_out(penalties);
  Matrix scores = untimed_scores(mdp, spec, values);
  if (spec.has_time_limit && !spec.continuing && starts.sum() > 0) {
    const auto worth = [&](const Matrix& table) {
      return walk(mdp, starts, spec.horizon, [&](Index state, Index /*time*/, double /*chance*/) {
        return values.best_action(table.col(state), state);
      });
    };
    Matrix timed = timed_scores(mdp, starts, spec.horizon, scores, values);
    if (worth(timed) > worth(scores)) scores = std::move(timed);
  }
  // What a state has never allowed comes last, even where no mask is given.
  if (penalties.size() > 0) {
    const double last = scores.minCoeff() - std::abs(scores.minCoeff()) - 1;
    scores.reshaped() = (penalties.array() < 0).select(last, scores.reshaped());
  }
  return {spec, Policy::Table{scores.leftCols(FiniteStates(spec).count()).transpose()}};
}

}  // namespace lapsrl::detail
