// A policy for simulated dynamics, by classification-based modified policy iteration (Scherrer et
// al., 2015). In each round:
//
//   1. The policy plays episodes in the dynamics, from the starts of real ones.
//   2. A Teacher improves on it in the states that it met, and in real ones.
//   3. The network imitates the examples of the last few rounds.
//
// The result is the policy of the round whose episodes earned most.

#include <algorithm>
#include <cmath>
#include <deque>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/frozen/teacher.hpp>

namespace lapsrl::detail {
namespace {

/// With no time limit, the horizon is twice the longest path so far.
EnvSpec bounded_spec(const Freezing& task, const std::vector<Visit>& visits) {
  EnvSpec spec = task.spec;
  if (spec.has_time_limit) return spec;
  // The mean length serves where the rows of a log are out of order.
  const Index mean = task.transitions.size() / (task.transitions.ends() + 1);
  const Index longest = std::max(std::ranges::max(visits, {}, &Visit::time).time + 1, mean);
  spec.horizon = std::min(std::max(2 * longest, Outlook::short_plan), spec.horizon);
  return spec;
}

class PolicyIteration {
 public:
  PolicyIteration(const Dynamics& dynamics, const Freezing& task, Index states, Rng& rng)
      : dynamics_(dynamics),
        masks_(task.masks),
        rng_(rng),
        visits_(visits_of(task.transitions, 4096, false)),
        spec_(bounded_spec(task, visits_)),
        is_timed_(spec_.has_time_limit && !spec_.continuing),
        starts_(first_places(task.transitions)),
        teacher_(dynamics, spec_, masks_, starts_[0].state, states, rng),
        student_(task, teacher_.box(), rng),
        episode_seed_(rng()) {}

  Policy run();

 private:
  Place place_of(const Point& state, Index time) const {
    return {state, is_timed_ ? std::max<Index>(spec_.horizon - time, 1) : spec_.horizon};
  }
  std::vector<Place> first_places(const TransitionStore& transitions) const;
  /// Returns the mean return, and overwrites `met_`.
  double play(const Policy& policy);
  std::vector<Place> places_to_improve();

  const Dynamics& dynamics_;
  const KnownMasks& masks_;
  Rng& rng_;
  std::vector<Visit> visits_;
  EnvSpec spec_;
  bool is_timed_;
  std::vector<Place> starts_;
  Teacher teacher_;
  Student student_;
  std::uint64_t episode_seed_;  ///< Every round's episodes meet the same noise.
  std::vector<Place> met_;
};

std::vector<Place> PolicyIteration::first_places(const TransitionStore& transitions) const {
  constexpr Index episodes = 64;
  const std::vector<Visit> starts = visits_of(transitions, episodes, !spec_.continuing);
  std::vector<Place> places(episodes);
  for (Index k = 0; k < episodes; ++k)
    places[k] = place_of(dynamics_.state_of(starts[k % std::ssize(starts)].observation), 0);
  return places;
}

double PolicyIteration::play(const Policy& policy) {
  constexpr Index most_steps = 1000;
  Rng rng(episode_seed_);
  Rollouts rollouts(dynamics_, 1, &masks_);
  rollouts.start_each(states_of(starts_, 1));
  Matrix normals(starts_.size(), rollouts.noise_dimension());
  met_.clear();
  for (Index time = 0; time < std::min(spec_.horizon, most_steps); ++time) {
    for (Index i = 0; i < normals.rows(); ++i) {
      if (rollouts.weights()[i] > 0)
        met_.push_back(place_of(rollouts.states().row(i).transpose(), time));
    }
    rng.fill_normal(normals);
    rollouts.step(actions_of(policy, rollouts, masks_), normals);
  }
  return rollouts.returns().mean();
}

std::vector<Place> PolicyIteration::places_to_improve() {
  constexpr Index trials = 8192;
  std::vector<Place> places;
  while (std::ssize(places) < std::clamp<Index>(trials / teacher_.trials(), 128, 2048)) {
    const Visit& real = visits_[rng_.index(std::ssize(visits_))];
    places.push_back(place_of(dynamics_.state_of(real.observation), real.time));
    places.push_back(met_[rng_.index(std::ssize(met_))]);
  }
  return places;
}

Policy PolicyIteration::run() {
  // A policy that learns from its last round alone swings between good and bad.
  constexpr Index remembered_rounds = 8;
  constexpr Index training_steps = 500;
  // It stops after so many rounds that add under this share to all that it has gained.
  constexpr Index patience = 16;
  constexpr double least_progress = 0.01;
  constexpr Index most_rounds = 80;

  Policy policy = student_.policy();
  Policy best = policy;
  const double first = play(policy);
  double highest = -infinity;
  double to_beat = -infinity;
  std::deque<Examples> lessons;
  for (Index round = 0, last = patience; round < std::min(last, most_rounds); ++round) {
    lessons.push_back(teacher_.improve(policy, places_to_improve(), round > 0));
    if (std::ssize(lessons) > remembered_rounds) lessons.pop_front();
    Examples all;
    for (const Examples& lesson : lessons) all.append(lesson);
    student_.imitate(all, training_steps, rng_);
    policy = student_.policy();

    const double earned = play(policy);
    if (earned < highest) continue;
    best = policy;
    highest = earned;
    if (earned <= to_beat) continue;
    to_beat = earned + (std::isfinite(first) ? least_progress * std::abs(earned - first) : 0);
    last = round + 1 + patience;
  }
  return best;
}

}  // namespace

Policy freeze_search(const Dynamics& dynamics, const Freezing& task, Index states, Rng& rng) {
  return PolicyIteration(dynamics, task, states, rng).run();
}

}  // namespace lapsrl::detail
