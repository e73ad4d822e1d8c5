#pragma once

#include <deque>
#include <string>
#include <tuple>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>

namespace lapsrl::testing {

/// The bytes that save_agent() would write.
inline std::string bytes_of(Agent& agent) {
  return Archive::to_bytes("an agent", [&](Archive& archive) { archive("agent", agent); });
}

inline void load_bytes(Agent& agent, std::string_view bytes) {
  Archive::from_bytes(bytes, "an agent", [&](Archive& archive) { archive("agent", agent); });
}

struct Rules {
  /// As in a config.
  std::string env;
  std::string agent;
  /// The most transitions that the agent keeps, or 0 for all.
  Index window = 0;
  /// The agent starts without this many of the arms, and gains one in every fifth episode.
  Index late_arms = 0;
};

/// An agent in an environment, played one call at a time so that it can be replaced at any point.
class Game {
 public:
  explicit Game(const Rules& rules)
      : Game(load_experiment(parse_yaml(std::string("episodes: 30\nenv: ")
                                            .append(rules.env + "\nagents: [" + rules.agent + "]")))
                 .experiment,
             rules) {}

  /// With the experiment's environment and first agent, in place of those in `rules`.
  explicit Game(Experiment experiment, Rules rules = {})
      : rules_(std::move(rules)),
        experiment_(std::move(experiment)),
        env_(experiment_.make_environment()),
        observation_(env_->reset(3)),
        agent_(new_agent(1)) {}

  Agent& agent() { return *agent_; }

  Owned<Agent> new_agent(std::uint64_t seed = 2) const {
    EnvSpec spec = env_->spec();
    if (rules_.late_arms > 0) {
      spec.action_space = Space::discrete(spec.action_space.count() - rules_.late_arms);
    }
    const AgentEntry& entry = experiment_.agents[0];
    return entry.make ? entry.make(spec, seed)
                      : entry.make_oracle(spec, *env_->ground_truth(), seed);
  }

  /// Replaces the agent with a new one, of another seed, that has loaded `bytes`.
  void load(std::string_view bytes) {
    Owned<Agent> loaded = new_agent();
    load_bytes(*loaded, bytes);
    agent_ = std::move(loaded);
  }

  /// Makes the next call of begin_episode(), act() or observe().
  void advance() {
    if (next_ == Call::begin) return begin();
    if (next_ == Call::observe) return observe();
    action_ = agent_->act(observation_);
    next_ = Call::observe;
  }
  void advance(Index calls) {
    for (Index k = 0; k < calls; ++k) advance();
  }

  /// Makes at least this many calls, and stops before an act().
  void advance_to_act(Index calls) {
    advance(calls);
    while (next_ != Call::act) advance();
  }

  const Observation& observation() const { return observation_; }
  const Action& action() const { return action_; }
  /// What the episode is planned on, if the agent has a model.
  Point parameters() const {
    const auto* planning = dynamic_cast<const PlanningAgent*>(&*agent_);
    return planning != nullptr ? Point(planning->parameters()) : Point();
  }

 private:
  enum class Call { begin, act, observe };

  LearnsLive& live() { return dynamic_cast<LearnsLive&>(*agent_); }

  void begin() {
    ++episodes_;
    if (episodes_ % 5 == 0 && episodes_ / 5 <= rules_.late_arms) live().add_arm();
    agent_->begin_episode();
    next_ = Call::act;
  }

  void observe() {
    const Step step = env_->step(action_);
    agent_->observe(observation_, action_, step);
    if (rules_.window > 0) kept_.emplace_back(observation_, action_, step);
    if (std::ssize(kept_) > rules_.window) {
      std::apply([&](const auto&... oldest) { live().forget(oldest...); }, kept_.front());
      kept_.pop_front();
    }
    const bool over = step.terminated || step.truncated;
    observation_ = over ? env_->reset() : step.observation;
    next_ = over ? Call::begin : Call::act;
  }

  Rules rules_;
  Experiment experiment_;
  Owned<Environment> env_;
  Observation observation_;
  Owned<Agent> agent_;
  Call next_ = Call::begin;
  Action action_;
  Index episodes_ = 0;
  std::deque<std::tuple<Observation, Action, Step>> kept_;
};

}  // namespace lapsrl::testing
