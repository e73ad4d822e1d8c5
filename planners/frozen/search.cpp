// A policy for simulated dynamics, by classification-based modified policy iteration (Scherrer et
// al., 2015). In each round:
//
//   1. The policy plays episodes in the dynamics, from the starts of real ones.
//   2. In the states that it met, and in real ones, some actions are tried. Each is held briefly,
//      the policy then goes on for some steps, and the search's values stand for the rest.
//   3. The network learns to take the best.
//
// The result is the policy of the round whose episodes earned most.

#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/frozen/student.hpp>
#include <lapsrl/planners/search/outlook.hpp>

namespace lapsrl::detail {
namespace {

double knob(const char* name, double fallback) { const char* v = std::getenv(name); return v ? std::atof(v) : fallback; }

/// States, as rows, with the steps that their episodes have left.
struct Places {
  void add(const Point& state, Index left) {
    states.push_back(state);
    steps_left.push_back(left);
  }

  std::vector<Point> states;
  std::vector<Index> steps_left;
};

Matrix rows_of(std::span<const Point> points, Index copies) {
  Matrix rows(std::ssize(points) * copies, points[0].size());
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = points[i / copies].vector();
  return rows;
}

/// With no time limit, the horizon is twice the longest path so far.
EnvSpec bounded_spec(const Freezing& task, const std::vector<Visit>& visits) {
  EnvSpec spec = task.spec;
  if (spec.has_time_limit) return spec;
  const Index longest = std::ranges::max(visits, {}, &Visit::time).time + 1;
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
        starts_(first_states(task.transitions)),
        outlook_(dynamics, spec_, masks_, starts_[0], states, rng),
        box_(finite_actions()),
        student_(task, box_, rng),
        episode_seed_(rng()) {}

  Policy run();

 private:
  std::vector<Point> first_states(const TransitionStore& transitions) const;
  Space finite_actions() const;
  Index steps_left(Index time) const {
    return is_timed_ ? std::max<Index>(spec_.horizon - time, 1) : spec_.horizon;
  }
  Matrix actions_of(const Policy& policy, const Rollouts& rollouts) const;
  double play(const Policy& policy, Places& met) const;
  Examples improve(const Policy& policy, const Places& places, Index follow);
  Matrix trials(Index states);
  Vector try_out(const Policy& policy, const Matrix& trials, const std::vector<Index>& left,
                 Index follow, Matrix& firsts);
  Vector try_under_noise(const Matrix& firsts, const Places& places);
  Index trials_per_state() const {
    return box_.is_discrete() ? box_.count() : 5 + 2 * std::min<Index>(box_.dimension(), 4);
  }

  const Dynamics& dynamics_;
  const KnownMasks& masks_;
  Rng& rng_;
  std::vector<Visit> visits_;
  EnvSpec spec_;
  bool is_timed_;
  std::vector<Point> starts_;
  Outlook outlook_;
  Space box_;
  Student student_;
  std::uint64_t episode_seed_;  ///< Every round's episodes meet the same noise.
};

std::vector<Point> PolicyIteration::first_states(const TransitionStore& transitions) const {
  constexpr Index episodes = 128;
  const std::vector<Visit> starts = visits_of(transitions, episodes, !spec_.continuing);
  std::vector<Point> states;
  for (Index k = 0; k < episodes; ++k)
    states.push_back(dynamics_.state_of(starts[k % std::ssize(starts)].observation));
  return states;
}

Space PolicyIteration::finite_actions() const {
  const Space& space = spec_.action_space;
  if (outlook_.reaches().size() == 0) return space;
  const Matrix& lattice = outlook_.lattice();
  return Space::box(
      space.low().cwiseMax(lattice.colwise().minCoeff().transpose() - 2 * outlook_.reaches()),
      space.high().cwiseMin(lattice.colwise().maxCoeff().transpose() + 2 * outlook_.reaches()));
}

Matrix PolicyIteration::actions_of(const Policy& policy, const Rollouts& rollouts) const {
  const Matrix observations = rollouts.observations();
  return policy.act_on_each(observations, masks_.at_each(observations));
}

double PolicyIteration::play(const Policy& policy, Places& met) const {
  constexpr Index most_steps = 1000;
  Rng rng(episode_seed_);
  Rollouts rollouts(dynamics_, 1, &masks_);
  rollouts.start_each(rows_of(starts_, 1));
  Matrix normals(starts_.size(), rollouts.noise_dimension());
  for (Index time = 0; time < std::min(spec_.horizon, most_steps); ++time) {
    for (Index i = 0; i < normals.rows(); ++i) {
      if (rollouts.weights()[i] > 0) met.add(rollouts.states().row(i).transpose(), steps_left(time));
    }
    rng.fill_normal(normals);
    rollouts.step(actions_of(policy, rollouts), normals);
  }
  return rollouts.returns().mean();
}

/// For each state: every discrete action, or else changes of the policy's. The first is none, and
/// the others come in opposite pairs, on scales from a hundredth of the box to all of it.
Matrix PolicyIteration::trials(Index states) {
  const Index each = trials_per_state();
  if (box_.is_discrete()) return outlook_.lattice().replicate(states, 1);
  Matrix changes = Matrix::Zero(states * each, box_.dimension());
  const Eigen::RowVectorXd widths = box_.high() - box_.low();
  for (Index first = 0; first < changes.rows(); first += each) {
    for (Index k = 1; k < each; k += 2) {
      const double place = (static_cast<double>(k / 2) + rng_.uniform()) / static_cast<double>(each / 2);
      Eigen::RowVectorXd direction(box_.dimension());
      rng_.fill_normal(direction);
      direction *= std::pow(knob("FINE", 0.01), place) / direction.cwiseAbs().maxCoeff();
      changes.row(first + k) = direction.cwiseProduct(widths);
      changes.row(first + k + 1) = -changes.row(first + k);
    }
  }
  return changes;
}

Vector PolicyIteration::try_out(const Policy& policy, const Matrix& trials,
                                const std::vector<Index>& left, Index follow, Matrix& firsts) {
  Rollouts& rollouts = outlook_.rollouts();
  const Index each = trials_per_state();
  const Index hold = std::max<Index>(outlook_.hold(), knob("HOLD", 1));
  const Index steps = std::min(hold + follow, spec_.horizon);
  Vector scores(trials.rows());
  for (Index t = 0; t < steps; ++t) {
    Matrix actions = t < hold && box_.is_discrete() ? trials : actions_of(policy, rollouts);
    for (Index i = 0; t < hold && !box_.is_discrete() && i < actions.rows(); ++i)
      actions.row(i) = spec_.action_space.clip(box_.clip((actions.row(i) + trials.row(i)).transpose())).vector();
    if (t == 0) firsts = actions;
    if (outlook_.is_noisy()) break;
    rollouts.step(actions);
    for (Index i = 0; i < scores.size(); ++i) {
      if (t + 1 != std::min(steps, left[i / each])) continue;
      scores[i] = outlook_.uses_values() || follow == 0 ? outlook_.of(i, left[i / each] - t - 1) : rollouts.returns()[i];
    }
  }
  return scores;
}

/// Later actions answer to the noise, which the values know.
Vector PolicyIteration::try_under_noise(const Matrix& firsts, const Places& places) {
  const Index each = trials_per_state();
  Vector scores(firsts.rows());
  for (Index i = 0; i < std::ssize(places.states); ++i) {
    const NoiseSamples noise(32, outlook_.rollouts().noise_dimension(), rng_);
    scores.segment(i * each, each) = outlook_.of_holds(firsts.middleRows(i * each, each),
                                                       places.states[i], places.steps_left[i], noise);
  }
  return scores;
}

Examples PolicyIteration::improve(const Policy& policy, const Places& places, Index follow) {
  const Index count = std::ssize(places.states);
  const Index each = trials_per_state();
  Rollouts& rollouts = outlook_.rollouts();
  rollouts.start_each(rows_of(places.states, 1));
  Matrix observations = rollouts.observations();
  rollouts.start_each(rows_of(places.states, each));
  Matrix firsts;
  Vector tried = try_out(policy, trials(count), places.steps_left, follow, firsts);
  if (outlook_.is_noisy()) tried = try_under_noise(firsts, places);
  Matrix scores = tried.array().isNaN().select(-infinity, tried).reshaped(each, count).transpose();
  if (!masks_.empty()) scores = masks_.at_each(observations).select(scores, -infinity);

  Examples examples = Examples::of_values(std::move(observations), scores);
  if (box_.is_discrete()) return examples;
  examples.targets.resize(count, box_.dimension());
  for (Index i = 0; i < count; ++i) {
    Index best = 0;
    scores.row(i).maxCoeff(&best);
    examples.targets.row(i) = firsts.row(i * each + best);
  }
  return examples;
}

Policy PolicyIteration::run() {
  const Index rounds = knob("ROUNDS", 16);
  const Index count = std::clamp<Index>(knob("COUNT", 8192) / trials_per_state(), 128, 2048);
  Policy policy = student_.policy();
  Policy best = policy;
  double highest = -infinity;
  Examples last;
  for (Index round = 0;; ++round) {
    Places met;
    const double earned = play(policy, met);
    if (knob("SAY", 0)) fprintf(stderr, "%.4g ", earned);
    if (earned >= highest) {
      highest = earned;
      best = policy;
    }
    if (round == rounds) { if (knob("SAY", 0)) fprintf(stderr, " hold %ld values %d noisy %d\n", outlook_.hold(), outlook_.uses_values(), outlook_.is_noisy()); return best; }
    Places places;
    for (Index k = 0; k < count; ++k) {
      if (k % 2 == 0) {
        const Visit& real = visits_[rng_.index(std::ssize(visits_))];
        places.add(dynamics_.state_of(real.observation), steps_left(real.time));
      } else {
        const Index row = rng_.index(std::ssize(met.states));
        places.add(met.states[row], met.steps_left[row]);
      }
    }
    const Examples fresh = improve(policy, places, round < knob("FIRST", 3) && outlook_.has_values() ? 0 : knob("FOLLOW", 25));
    last.append(fresh);
    student_.imitate(last, knob("STEPS", 500), rng_);
    const Index kept = std::min<Index>(last.stakes.size(), knob("KEEP", 2) * count);
    last = {last.observations.bottomRows(kept), last.targets.bottomRows(kept), last.stakes.tail(kept)};
    policy = student_.policy();
  }
}

}  // namespace

Policy freeze_search(const Dynamics& dynamics, const Freezing& task, Index states, Rng& rng) {
  return PolicyIteration(dynamics, task, states, rng).run();
}

}  // namespace lapsrl::detail
