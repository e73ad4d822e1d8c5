#pragma once

#include <optional>
#include <vector>

#include <lapsrl/planners/graph/neighbours.hpp>
#include <lapsrl/planners/search/rollouts.hpp>

namespace lapsrl::detail {

/// A finite semi-Markov decision process that stands in for simulated dynamics. In each of a set of
/// states an action is held for some steps, and where it leads is shared out among the nearest.
class StateGraph {
 public:
  /// `states` and `actions` have a row for each. The last states are taken as typical.
  StateGraph(Rollouts& rollouts, const Matrix& states, const Matrix& actions, Index horizon,
             Rng& rng);

  Index states() const { return std::ssize(durations_); }
  Index actions() const { return actions_; }
  const Neighbours& neighbours() const { return neighbours_; }
  /// The unit of time, in steps.
  Index stage() const { return stage_; }
  /// For how many stages a state holds its action.
  Index duration(Index state) const { return durations_[state]; }
  /// For how many steps a typical state does.
  Index typical_hold() const { return typical_hold_; }
  /// Whether the noise is large enough for these states to resolve, and so is allowed for.
  bool is_noisy() const { return samples_ > 1; }
  /// At most 0, and at most any finite reward of a hold.
  double lowest_reward() const { return lowest_reward_; }

  /// The mean of a hold's reward plus the value after it. `later` has one for each state.
  double backup(Index state, Index action, const double* later) const {
    const Outcome* outcome = &outcomes_[(state * actions_ + action) * samples_];
    double sum = 0;
    for (Index k = 0; k < samples_; ++k)
      sum += outcome[k].reward + outcome[k].weight * outcome[k].next.of(later);
    return sum;
  }
  /// One of the states that can follow, or none if the task ends.
  std::optional<Index> successor(Index state, Index action, Rng& rng) const;

 private:
  /// Where one sample of the noise leads. Its weight is in both numbers.
  struct Outcome {
    double reward;
    double weight;
    Neighbours::Blend next;
  };

  /// The steps for which each of these states would best hold an action.
  Vector holds(Rollouts& rollouts, const Matrix& states, const Matrix& actions) const;
  bool resolves_noise(Rollouts& rollouts, const Matrix& states, const Matrix& actions,
                      Rng& rng) const;
  /// For states of one duration.
  void find_outcomes(Rollouts& rollouts, const Matrix& states, const std::vector<Index>& rows,
                     const Matrix& actions, Rng& rng);

  Neighbours neighbours_;
  Index actions_;
  Index stage_ = 1;
  Index typical_hold_ = 1;
  Index samples_ = 1;
  double lowest_reward_ = 0;
  std::vector<Index> durations_;
  std::vector<Outcome> outcomes_;
};

}  // namespace lapsrl::detail
