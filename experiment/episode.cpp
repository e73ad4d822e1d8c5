#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/run/play.hpp>

namespace lapsrl {
namespace {

/// A gap that is negative by rounding, beside the values that it is a difference of, counts as 0.
double settle_negative(double gap, const GroundTruth& truth, const Observation& start, Index time) {
  const auto scale = [&] {
    try {
      return std::max(1.0, std::abs(truth.optimal_value(start)));
    } catch (const InputError&) {
      return 1.0;  // It states gaps alone.
    }
  };
  if (gap >= -1e-9 * scale()) return 0;
  throw NumericalError(fmt::format(
      "the ground truth gives step {} an optimality gap of {}, but none can be negative", time,
      gap));
}

}  // namespace

Action detail::choose_in(const Environment& environment, Agent& agent, Observation& observation) {
  const Offer* offer = environment.current_offer();
  if (offer == nullptr) {
    const Mask mask = environment.action_mask();
    return mask.empty() ? agent.act(observation) : agent.act_within(observation, mask);
  }
  const Index position = offer->checked(agent.choose_among(observation, *offer, {}));
  offer->show(position, observation);
  return offer->arms[position];
}

Episode detail::play_from(const Observation& start, Environment& environment,
                          const GroundTruth* truth, Agent& agent, const ParallelOptions& parallel) {
  const RegretKind kind = truth != nullptr ? truth->regret_kind() : RegretKind::planner_shortfall;
  Episode episode;
  double gaps = 0;
  Observation observation = start;
  if (environment.current_offer() == nullptr) agent.begin_episode();
  while (true) {
    parallel.check_stop();
    const Index time = episode.steps++;
    const Action action = choose_in(environment, agent, observation);
    Step step = environment.step(action);  // First, as it checks the action.
    if (kind == RegretKind::optimality_gaps) {
      const double gap = truth->gap(observation, action, time);
      gaps += gap < 0 ? settle_negative(gap, *truth, start, time) : gap;
    }
    episode.total_reward += step.reward;
    agent.observe(observation, action, step);
    episode.diverged = step.diverged;
    if (step.terminated || step.truncated) break;
    observation = std::move(step.observation);
  }
  if (kind == RegretKind::optimality_gaps) episode.regret = gaps;
  if (kind == RegretKind::return_shortfall) {
    episode.regret = truth->optimal_value(start) - episode.total_reward;
  }
  if (!std::isfinite(episode.total_reward)) throw NumericalError("the return is not finite");
  if (!std::isfinite(episode.regret.value_or(0))) throw NumericalError("the regret is not finite");
  return episode;
}

Episode play_episode(Environment& environment, Agent& agent, std::optional<std::uint64_t> seed) {
  const Observation start = environment.reset(seed);
  return detail::play_from(start, environment, environment.ground_truth(), agent, {});
}

}  // namespace lapsrl
