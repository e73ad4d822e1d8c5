#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/warm_start.hpp>

namespace lapsrl {
namespace {

void check_lengths(const TransitionLog& log) {
  for (const auto& [what, rows] : {std::pair("actions", log.actions.rows()),
                                   {"rewards", log.rewards.size()},
                                   {"next observations", log.next_states.rows()},
                                   {"flags `terminated`", log.terminated.size()},
                                   {"flags `truncated`", log.truncated.size()}}) {
    if (rows == log.states.rows()) continue;
    throw InputError(
        fmt::format("the log has {} observations, but {} {}", log.states.rows(), rows, what));
  }
}

void for_each_row(const TransitionLog& log, auto visit) {
  for (Index i = 0; i < log.states.rows(); ++i) {
    try {
      visit(Observation(log.states.row(i).transpose()), Action(log.actions.row(i).transpose()),
            Step{log.next_states.row(i).transpose(), log.rewards[i], log.terminated[i],
                 log.truncated[i]});
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("transition {} of the log, counted from 0: {}", i, error.what()));
    }
  }
}

}  // namespace

void observe_all(Agent& agent, const EnvSpec& spec, const TransitionLog& log) {
  check_lengths(log);
  auto* const live = dynamic_cast<LearnsLive*>(&agent);
  for_each_row(log, [&](const Observation& observation, const Action& action, const Step& step) {
    spec.check(observation, action, step);
    spec.observation_space.check_magnitude(observation, "the observation");
    spec.observation_space.check_magnitude(step.observation, "the next observation");
    // Each model refuses numbers from some size on, and none below this.
    const double largest =
        std::max({observation.vector().lpNorm<Eigen::Infinity>(),
                  step.observation.vector().lpNorm<Eigen::Infinity>(),
                  action.vector().lpNorm<Eigen::Infinity>(), std::abs(step.reward)});
    if (largest > 1e29) throw InputError("it has a number over 1e29 in size");
    if (live != nullptr) live->check_reward(step.reward);
  });
  if (live != nullptr) live->check_log(log);
  if (live != nullptr && spec.is_bandit()) {
    live->check_rewards({log.states.rows(), [&](Index i) {
                           return ArmReward{log.states.row(i).transpose(),
                                            static_cast<Index>(log.actions(i, 0)), log.rewards[i]};
                         }});
  }
  for_each_row(log, [&](const Observation& observation, const Action& action, const Step& step) {
    agent.observe(observation, action, step);
  });
}

}  // namespace lapsrl
