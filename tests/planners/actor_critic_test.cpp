#include <cmath>
#include <functional>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/planners/actor_critic.hpp>
#include <lapsrl/samplers/langevin.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

constexpr Index time_limit = 200;

struct PolesOptions {
  Index poles = 6;
  bool is_discrete = false;
  double unit = 1;  ///< Of speeds, torques and rewards.
};

/// Upright poles that lean on each other, each with its own torque. A step pays up to one unit,
/// until a pole falls. Under random torques that takes about 20 steps.
class Poles final : public Environment {
 public:
  explicit Poles(const PolesOptions& options)
      : Environment(spec_of(options)), unit_(options.unit), angles_(options.poles) {}

 private:
  static EnvSpec spec_of(const PolesOptions& options) {
    const Vector most = Vector::Constant(options.poles, options.unit);
    return {.observation_space = Space::unbounded(2 * options.poles),
            .action_space = options.is_discrete ? Space::discrete(3) : Space::box(-most, most),
            .horizon = time_limit};
  }

  Observation observe() const {
    Vector seen(2 * angles_.size());
    seen << angles_, unit_ * speeds_;
    return seen;
  }

  Observation start(Rng& rng) override {
    for (double& angle : angles_) angle = 0.1 * rng.normal();
    speeds_.setZero(angles_.size());
    return observe();
  }

  Step advance(const Action& action, Rng& rng) override {
    const bool is_discrete = spec().action_space.is_discrete();
    const Eigen::ArrayXd torques =
        is_discrete ? action.vector().array() - 1 : (action.vector().array() / unit_).eval();
    speeds_ += 0.05 * (6 * angles_.sin() + (angles_.reverse() - angles_) + 5 * torques);
    for (double& speed : speeds_) speed += 0.02 * rng.normal();
    angles_ += 0.05 * speeds_;
    return {.observation = observe(),
            .reward = unit_ * (1 - angles_.square().mean()),
            .terminated = angles_.abs().maxCoeff() > 1};
  }

  double unit_;
  Eigen::ArrayXd angles_;
  Eigen::ArrayXd speeds_;
};

/// A slow boat on a lake, which drifts back to the middle. Rowing costs, and only one bay pays.
class Lake final : public Environment {
 public:
  Lake()
      : Environment({.observation_space = Space::unbounded(2),
                     .action_space = Space::box(-Vector::Ones(2), Vector::Ones(2)),
                     .horizon = 100}) {}

 private:
  Observation start(Rng& /*rng*/) override { return place_ = Vector::Zero(2); }
  Step advance(const Action& action, Rng& /*rng*/) override {
    place_ += 0.05 * (action.vector() - place_);
    const bool is_in_bay = place_[0] > 0.65 && place_[1] < -0.65;
    return {place_, (is_in_bay ? 1 : 0) - 0.05 * action.vector().cwiseAbs().sum()};
  }

  Vector place_;
};

LaPsrl agent_for(const Environment& env, const ActorCriticOptions& planner = {},
                 Init init = Init::chained) {
  return {MlpDynamics(env.spec()), ActorCritic(planner), AutoSampler(), {.init = init}};
}

using Tamper = std::function<void(Index, Step&)>;

/// Plays whole episodes for so many steps. Returns the mean return of those in the last third.
double late_return(Environment& env, Agent& agent, Index steps, const Tamper& tamper = {}) {
  double total = 0;
  double episodes = 0;
  for (Index time = 0; time < steps;) {
    const bool is_late = 3 * time > 2 * steps;
    episodes += is_late ? 1 : 0;
    Observation observation = env.reset();
    agent.begin_episode();
    for (bool is_over = false; !is_over; ++time) {
      const Action action = agent.act(observation);
      Step step = env.step(action);
      total += is_late ? step.reward : 0;
      if (tamper) tamper(time, step);
      agent.observe(observation, action, step);
      observation = step.observation;
      is_over = step.terminated || step.truncated;
    }
  }
  return total / episodes;
}

}  // namespace

TEST_CASE("actor_critic balances six poles, in odd units and after wild values") {
  Poles env({.unit = 1e4});
  LaPsrl agent = agent_for(env);
  const Tamper glitches = [](Index time, Step& step) {
    if (time == 200) step.reward = -1e9;
    if (time == 400) step.observation[0] = 1e5;
  };
  CHECK_GT(late_return(env, agent, 3600, glitches) / 1e4, 0.9 * time_limit);
  CHECK(agent.sampler_report().divergences == 0);
}

TEST_CASE("actor_critic balances a pole by discrete actions, also from cold starts") {
  for (const Init init : {Init::chained, Init::cold}) {
    Poles env({.poles = 1, .is_discrete = true, .unit = 1e-4});
    LaPsrl agent = agent_for(env, {}, init);
    // A pole that never falls, but leans by 20 degrees, earns 0.88 of the most.
    CHECK_GT(late_return(env, agent, 1800) / 1e-4, 0.8 * time_limit);
  }
}

TEST_CASE("actor_critic pays to seek a far reward and keeps it, unless it has a point estimate") {
  Lake env;
  LaPsrl agent = agent_for(env, {.updates = 1});
  // The time to find the bay has a long tail, and rounding decides which seeds are in it. Two runs
  // in three take under 5,000 steps, and the others about 7,000 more on average.
  Index steps = 1000;
  while (steps < 40'000 && late_return(env, agent, 1000) < 50) steps += 1000;
  CHECK_GT(late_return(env, agent, 3000), 50);  // The best is 71.
  EpsilonGreedy greedy(MlpDynamics(env.spec()), ActorCritic({.updates = 1}), {.noise_std = 0.3});
  CHECK_LT(late_return(env, greedy, steps + 3000), 0);
}

TEST_CASE("the chain's work in a step does not grow with the data") {
  for (const Init init : {Init::chained, Init::cold}) {
    Poles env({.poles = 1});
    LaPsrl agent = agent_for(env, {.updates = 0.01}, init);
    late_return(env, agent, 4000);
    // A budget of 1,024 for a chain that starts cold, and the first draw on credit.
    CHECK_LT(agent.sampler_report().observation_gradients,
             (init == Init::cold ? 1100 : 300) * 4000);
    CHECK_GT(agent.sampler_report().draws, 10);
  }
}

TEST_CASE("actor_critic is the default where a search is of no use") {
  EnvSpec spec = Poles({}).spec();
  CHECK(ActorCritic::default_priority(spec) > 0);
  spec.reward_function = [](Transitions& batch) { batch.rewards.setZero(); };
  CHECK(ActorCritic::default_priority(spec) > 0);
  spec.horizon = 50;
  CHECK(ActorCritic::default_priority(spec) < 0);
  CHECK(ActorCritic::default_priority(Poles({.poles = 3}).spec()) > 0);
  CHECK(ActorCritic::default_priority(Poles({.poles = 1}).spec()) < 0);
}
