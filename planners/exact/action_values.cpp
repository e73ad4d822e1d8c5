#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/planners/exact/action_values.hpp>

namespace lapsrl {

namespace {

double expectation(const FiniteMdp& mdp, Index pair, const Vector& values) {
  return mdp.transitions.col(pair).dot(values);
}

double expectation(const SparseMdp& mdp, Index pair, const Vector& values) {
  double sum = 0;
  for (const auto [next, chance] : mdp.outcomes(pair)) sum += chance * values[next];
  return sum;
}

}  // namespace

Index ActionValues::best_action(Vector scores, Index state) const {
  if (penalties_.size() > 0) scores += penalties_.segment(state * actions_, actions_);
  Index action = 0;
  scores.maxCoeff(&action);
  return action;
}

void ActionValues::back_up(const auto& mdp, Index column, Vector& later) {
  for (Index pair = 0; pair < values_.rows(); ++pair)
    values_(pair, column) = mdp.rewards[pair] + expectation(mdp, pair, later);
  for (Index state = 0; state < mdp.states(); ++state)
    later[state] = mdp.terminal[state] ? 0 : best(state, column);
}

bool ActionValues::induce(const auto& mdp, Index horizon) {
  actions_ = mdp.actions();
  values_.resize(mdp.rewards.size(), horizon);
  Vector later = Vector::Zero(mdp.states());
  for (Index time = horizon - 1; time >= 0; --time) back_up(mdp, time, later);
  return values_.allFinite();
}

bool ActionValues::solve(const FiniteMdp& mdp, Index horizon) { return induce(mdp, horizon); }

bool ActionValues::solve(const SparseMdp& mdp, Index horizon) {
  const bool is_full = 3 * mdp.outcome_count() > mdp.states() * mdp.rewards.size();
  return is_full ? induce(mdp.dense(), horizon) : induce(mdp, horizon);
}

bool ActionValues::iterate(const auto& mdp, Index steps) {
  const double discount = 1 - 0.1 / static_cast<double>(steps);
  const double settled = 1e-6 * (mdp.rewards.maxCoeff() - mdp.rewards.minCoeff());
  actions_ = mdp.actions();
  values_.resize(mdp.rewards.size(), 1);
  Vector later = Vector::Zero(mdp.states());
  for (Vector before; steps > 0; --steps) {
    before = later;
    back_up(mdp, 0, later);
    later *= discount;
    if ((later - before).cwiseAbs().maxCoeff() < settled) break;
  }
  return values_.allFinite();
}

bool ActionValues::solve_unlimited(const FiniteMdp& mdp, Index steps) {
  return iterate(mdp, steps);
}
bool ActionValues::solve_unlimited(const SparseMdp& mdp, Index steps) {
  return iterate(mdp, steps);
}

// A policy's gain g and relative values h solve g + h = r + P h, with h = 0 in the first state.
// That has no single solution if the policy splits the states into several closed sets, so P
// carries a discount that is too slight to change any choice.
bool ActionValues::solve_endless(const FiniteMdp& mdp) {
  constexpr double leak = 1e-9;
  // Only rounding, between policies that are as good, takes over a few.
  constexpr int most_rounds = 100;
  const Index states = mdp.states();
  actions_ = mdp.actions();
  values_.resize(mdp.rewards.size(), 1);
  const double reward_range = mdp.rewards.maxCoeff() - mdp.rewards.minCoeff();
  Vector relative = Vector::Zero(states);
  Vector expected(mdp.rewards.size());
  const auto sweep_once = [&] {
    detail::set_transpose_times(mdp.transitions, relative, expected);
    values_.col(0) = mdp.rewards + (1 - leak) * expected;
  };
  for (int round = 0; round < most_rounds; ++round) {
    // A solve improves only the neighbours of good states. As many sweeps as states cost no more,
    // and carry values much further.
    for (Index sweep = 0; sweep < states; ++sweep) {
      sweep_once();
      for (Index state = 0; state < states; ++state) relative[state] = best(state, 0);
    }
    Matrix system = Matrix::Identity(states, states);
    Matrix rewards(states, 1);
    std::vector<Index> policy(states);
    for (Index state = 0; state < states; ++state) {
      policy[state] = best_action(at(state, 0), state);
      const Index pair = mdp.pair(state, policy[state]);
      system.row(state) -= (1 - leak) * mdp.transitions.col(pair).transpose();
      rewards(state, 0) = mdp.rewards[pair];
    }
    system.col(0).setOnes();
    relative = detail::solve(system, rewards);
    gain_ = std::exchange(relative[0], 0);
    sweep_once();
    if (!values_.allFinite()) return false;
    double improvement = 0;
    for (Index state = 0; state < states; ++state) {
      improvement = std::max(improvement, best(state, 0) - at(state, 0)[policy[state]]);
    }
    if (improvement <= 1e-10 * reward_range + 1e-14 * values_.cwiseAbs().maxCoeff()) break;
  }
  has_one_gain_ = leak * (relative.maxCoeff() - relative.minCoeff()) <=
                  1e-4 * reward_range + 1e-15 * std::abs(gain_);
  return true;
}

}  // namespace lapsrl
