#include <algorithm>
#include <cmath>

#include <lapsrl/core/math.hpp>
#include <lapsrl/planners/frozen/teacher.hpp>

namespace lapsrl::detail {

Matrix states_of(std::span<const Place> places, Index copies) {
  Matrix rows(std::ssize(places) * copies, places[0].state.size());
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = places[i / copies].state.vector();
  return rows;
}

Matrix actions_of(const Policy& policy, const Rollouts& rollouts, const KnownMasks& masks) {
  const Matrix observations = rollouts.observations();
  return policy.act_on_each(observations, masks.at_each(observations));
}

Teacher::Teacher(const Dynamics& dynamics, const EnvSpec& spec, const KnownMasks& masks,
                 const Point& start, Index states, Rng& rng)
    : spec_(spec),
      masks_(masks),
      rng_(rng),
      outlook_(dynamics, spec, masks, start, states, rng),
      box_(bounded_actions()) {}

Space Teacher::bounded_actions() const {
  const Space& space = spec_.action_space;
  if (outlook_.reaches().size() == 0) return space;
  const Matrix& lattice = outlook_.lattice();
  const Vector margins = 2 * outlook_.reaches();
  return Space::box(space.low().cwiseMax(lattice.colwise().minCoeff().transpose() - margins),
                    space.high().cwiseMin(lattice.colwise().maxCoeff().transpose() + margins));
}

Index Teacher::trials() const {
  return box_.is_discrete() ? box_.count() : 5 + 2 * std::min<Index>(box_.dimension(), 4);
}

/// For each place: every discrete action, or else changes to the policy's. The first is none, and
/// the others come in opposite pairs, on scales from all of the box to a hundredth of it.
Matrix Teacher::draw_trials(Index places) {
  if (box_.is_discrete()) return outlook_.lattice().replicate(places, 1);
  const Index pairs = trials() / 2;
  const Vector widths = box_.high() - box_.low();
  // A smaller change of a whole number would be rounded away.
  const double finest =
      spec_.action_space.is_whole() ? 0.7 / std::max(widths.maxCoeff(), 1.0) : 0.01;
  Matrix changes = Matrix::Zero(places * trials(), widths.size());
  Vector direction(widths.size());
  for (Index first = 1; first < changes.rows(); first += trials()) {
    for (Index k = 0; k < pairs; ++k) {
      const double depth = (static_cast<double>(k) + rng_.uniform()) / static_cast<double>(pairs);
      rng_.fill_normal(direction);
      direction *= std::pow(finest, depth) / direction.cwiseAbs().maxCoeff();
      changes.row(first + 2 * k) = direction.cwiseProduct(widths);
      changes.row(first + 2 * k + 1) = -direction.cwiseProduct(widths);
    }
  }
  return changes;
}

Matrix Teacher::held(const Policy& policy, const Matrix& trials) {
  if (box_.is_discrete()) return trials;
  Matrix actions = actions_of(policy, outlook_.rollouts(), masks_) + trials;
  for (auto action : actions.rowwise())
    action = spec_.action_space.clip(box_.clip(action.transpose())).vector();
  return actions;
}

Vector Teacher::try_out(const Policy& policy, const Matrix& trials,
                        const std::vector<Place>& places, bool following) {
  Rollouts& rollouts = outlook_.rollouts();
  const bool follows = following || !outlook_.has_values();
  const Index steps =
      std::min(outlook_.hold() + (follows ? outlook_.plan_length() : 0), spec_.horizon);
  Vector scores(trials.rows());
  for (Index taken = 1; taken <= steps; ++taken) {
    rollouts.step(taken <= outlook_.hold() ? held(policy, trials)
                                           : actions_of(policy, rollouts, masks_));
    for (Index i = 0; i < scores.size(); ++i) {
      const Index left = places[i / this->trials()].steps_left;
      if (taken != std::min(steps, left)) continue;
      scores[i] =
          outlook_.uses_values() || !follows ? outlook_.of(i, left - taken) : rollouts.returns()[i];
    }
  }
  return scores;
}

/// Later actions answer to the noise, which the values allow for.
Vector Teacher::try_under_noise(const Matrix& actions, const std::vector<Place>& places) {
  constexpr Index samples = 32;
  Vector scores(actions.rows());
  for (Index first = 0; const auto& [state, steps_left] : places) {
    const NoiseSamples noise(samples, outlook_.rollouts().noise_dimension(), rng_);
    scores.segment(first, trials()) =
        outlook_.of_holds(actions.middleRows(first, trials()), state, steps_left, noise);
    first += trials();
  }
  return scores;
}

Examples Teacher::improve(const Policy& policy, const std::vector<Place>& places, bool following) {
  const Index count = std::ssize(places);
  Rollouts& rollouts = outlook_.rollouts();
  rollouts.start_each(states_of(places, 1));
  Matrix observations = rollouts.observations();

  rollouts.start_each(states_of(places, trials()));
  const Matrix drawn = draw_trials(count);
  const Matrix actions = held(policy, drawn);
  const Vector tried = outlook_.is_noisy() ? try_under_noise(actions, places)
                                           : try_out(policy, drawn, places, following);
  Matrix scores = tried.reshaped(trials(), count).transpose();
  if (!masks_.empty()) scores = masks_.at_each(observations).select(scores, -infinity);

  Examples examples = Examples::of_values(std::move(observations), scores);
  if (box_.is_discrete()) return examples;
  examples.targets.resize(count, box_.dimension());
  for (Index i = 0; i < count; ++i) {
    Index best = 0;
    scores.row(i).maxCoeff(&best);
    examples.targets.row(i) = actions.row(i * trials() + best);
  }
  return examples;
}

}  // namespace lapsrl::detail
