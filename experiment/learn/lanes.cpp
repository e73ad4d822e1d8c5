// learn() on a VectorEnvironment.

#include <utility>

#include <lapsrl/agents/abilities.hpp>
#include <lapsrl/experiment/learn/ledger.hpp>

namespace lapsrl {
namespace {

class LanePlayer {
 public:
  LanePlayer(const EnvSpec& spec, Agent& agent, detail::Ledger& ledger)
      : spec_(spec),
        agent_(agent),
        switcher_(dynamic_cast<PlaysInLanes*>(&agent)),
        ledger_(ledger) {}
  LanePlayer(const LanePlayer&) = delete;
  LanePlayer& operator=(const LanePlayer&) = delete;
  ~LanePlayer() { switch_to(0); }

  void take_in(std::vector<LaneUpdate> updates) {
    lanes_.resize(updates.size());
    for (std::size_t k = 0; k < lanes_.size(); ++k) {
      Lane& lane = lanes_[k];
      if (updates[k].step) advance(lane, *std::move(updates[k].step));
      if (updates[k].start) lane.observation = std::move(updates[k].start);
      lane.mask = std::move(updates[k].mask);
    }
  }

  std::vector<Action> act() {
    std::vector<Action> actions;
    for (Lane& lane : lanes_) {
      switch_to(std::ssize(actions));
      if (lane.observation) {
        if (lane.steps == 0) agent_.begin_episode();
        lane.action = lane.mask.empty() ? agent_.act(*lane.observation)
                                        : agent_.act_within(*lane.observation, lane.mask);
      }
      actions.push_back(lane.action);
    }
    return actions;
  }

  void flush_all() {
    for (Lane& lane : lanes_) flush(lane);
  }

 private:
  /// The agent is told of a lane's steps this many at a time, so that it finds paths in its data.
  static constexpr std::size_t stretch = 16;

  struct Move {
    Observation observation;
    Action action;
    Step step;
  };
  struct Lane {
    std::optional<Observation> observation;  ///< There is none between episodes.
    Mask mask;
    Action action;
    Index steps = 0;
    double total_reward = 0;
    std::vector<Move> unobserved;
  };

  void switch_to(Index lane) {
    if (switcher_ != nullptr) switcher_->switch_lane(lane);
  }

  void flush(Lane& lane) {
    for (const Move& move : std::exchange(lane.unobserved, {}))
      agent_.observe(move.observation, move.action, move.step);
  }

  void advance(Lane& lane, Step step) {
    if (!lane.observation) throw InputError("a lane took a step between its episodes");
    spec_.check(step);
    std::optional<Observation> next = step.observation;
    if (step.terminated || step.truncated) next.reset();
    // One lane cannot be reset, so past a horizon that is the agent's alone it goes on as it is.
    ++lane.steps;
    if (spec_.has_time_limit && lane.steps == spec_.horizon && !step.terminated)
      step.truncated = true;
    const bool is_last = step.terminated || step.truncated;
    lane.total_reward += step.reward;
    lane.unobserved.push_back(
        {*std::exchange(lane.observation, std::move(next)), lane.action, std::move(step)});
    if (is_last || lane.unobserved.size() == stretch) flush(lane);
    ledger_.count_step();
    if (!is_last) return;
    const double total_reward = std::exchange(lane.total_reward, 0);
    const Index steps = std::exchange(lane.steps, 0);
    switch_to(std::ssize(lanes_));  // A callback may play an episode of its own.
    if (ledger_.wants_episodes()) ledger_.count_episode(total_reward, steps);
  }

  const EnvSpec& spec_;
  Agent& agent_;
  PlaysInLanes* switcher_;
  detail::Ledger& ledger_;
  std::vector<Lane> lanes_;
};

}  // namespace

std::vector<double> learn(VectorEnvironment& environment, Agent& agent,
                          const LearnOptions& options) {
  detail::Ledger ledger(agent, options);
  LanePlayer player(environment.spec(), agent, ledger);
  player.take_in(environment.reset(options.seed));
  try {
    while (!ledger.is_done()) player.take_in(environment.step(player.act()));
  } catch (...) {
    player.flush_all();
    throw;
  }
  player.flush_all();
  return std::move(ledger).close();
}

}  // namespace lapsrl
