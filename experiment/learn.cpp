#include <cmath>
#include <utility>

#include <lapsrl/experiment/learn/ledger.hpp>
#include <lapsrl/experiment/run/play.hpp>

namespace lapsrl {
namespace {

/// The environment's mask, or the arms on offer as one.
Mask allowed_in(const Environment& environment) {
  const Offer* offer = environment.current_offer();
  if (offer == nullptr) return environment.action_mask();
  Mask mask(environment.spec().action_space.count());
  for (const Index arm : offer->arms) mask[arm] = true;
  return mask;
}

}  // namespace

std::map<std::string, double> LearningReport::metrics() const {
  std::map<std::string, double> all{{"episode/return", episode_return},
                                    {"episode/steps", episode_steps}};
  if (sampler.draws > 0) {
    all.insert({{"sampler/draws", sampler.draws},
                {"sampler/gradient_evals", sampler.gradient_evals},
                {"sampler/divergences", sampler.divergences}});
  }
  if (sampler.proposals > 0) {
    all["sampler/acceptance_rate"] =
        static_cast<double>(sampler.accepted) / static_cast<double>(sampler.proposals);
  }
  for (const auto& [name, value] : {std::pair("model/prediction_error", predictions.error()),
                                    {"model/prediction_coverage", predictions.coverage()},
                                    {"model/draw_difference", predictions.difference()}}) {
    if (value) all[name] = *value;
  }
  return all;
}

std::vector<double> learn(Environment& environment, Agent& agent, const LearnOptions& options) {
  const EnvSpec& spec = environment.spec();
  detail::Ledger ledger(agent, options);
  for (std::optional seed = options.seed; !ledger.is_done(); seed.reset()) {
    Observation observation = environment.reset(seed);
    if (environment.current_offer() == nullptr) agent.begin_episode();
    double total_reward = 0;
    Index steps = 0;
    for (bool is_over = false; !is_over; ++steps) {
      const Action action = detail::choose_in(environment, agent, observation);
      Step step = environment.step(action);
      if (!spec.has_time_limit && ledger.overrun() >= spec.horizon && !step.terminated)
        step.truncated = true;
      agent.observe(observation, action, step);
      ledger.count_step();
      total_reward += step.reward;
      is_over = step.terminated || step.truncated;
      observation = std::move(step.observation);
    }
    ledger.count_episode(total_reward, steps);
  }
  return std::move(ledger).close();
}

std::vector<double> evaluate_policy(Environment& environment, const Policy& policy, Index episodes,
                                    std::optional<std::uint64_t> seed) {
  limits::episodes.check("episodes", static_cast<double>(episodes));
  const Index most_steps = 10 * environment.spec().horizon;
  std::vector<double> returns;
  for (; std::ssize(returns) < episodes; seed.reset()) {
    Step step{seed ? environment.reset_apart(*seed) : environment.reset()};
    double& total_reward = returns.emplace_back(0);
    for (Index time = 0; time < most_steps && !step.terminated && !step.truncated; ++time) {
      step = environment.step(policy(step.observation, allowed_in(environment)));
      total_reward += step.reward;
    }
    if (!std::isfinite(total_reward)) throw NumericalError("the policy's return is not finite");
  }
  return returns;
}

}  // namespace lapsrl
