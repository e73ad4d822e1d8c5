#include <cmath>

#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/cartpole.hpp>
#include <lapsrl/envs/deep_sea.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>
#include <lapsrl/models/linear_dynamics.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/riccati.hpp>
#include <lapsrl/planners/value_iteration.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// The mean regret per episode over `episodes` more of them.
double mean_regret(Environment& env, Agent& agent, int episodes) {
  double total = 0;
  for (int episode = 0; episode < episodes; ++episode) total += play(env, agent).regret;
  return total / episodes;
}

}  // namespace

TEST_CASE("posterior sampling solves deep sea, and epsilon-greedy does not") {
  DeepSea env({.size = 8});
  Psrl exact(Tabular(env.spec()), ValueIteration(), {.seed = 1});
  LaPsrl langevin(Tabular(env.spec()), ValueIteration(), AutoSampler(), {.seed = 1});
  EpsilonGreedy dithering(Tabular(env.spec()), ValueIteration(), {.seed = 1});
  const auto late_regret = [&](Agent& agent) {
    mean_regret(env, agent, 900);
    return mean_regret(env, agent, 100);
  };
  CHECK(late_regret(exact) < 0.5);
  CHECK(late_regret(langevin) < 0.5);
  CHECK(late_regret(dithering) > 0.9);
}

TEST_CASE("LaPSRL has exact PSRL's Bayesian regret on drawn MDPs") {
  TabularMdp env({.states = 4, .terminal_states = {3}, .horizon = 6});
  Average difference;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Psrl exact(Tabular(env.spec()), ValueIteration(), {.seed = seed});
    LaPsrl langevin(Tabular(env.spec()), ValueIteration(), AutoSampler(), {.seed = seed});
    env.reset(seed);
    const double regret = mean_regret(env, exact, 40);
    env.reset(seed);
    difference.add(mean_regret(env, langevin, 40) - regret);
  }
  CHECK_MEAN(difference, 0.0);
}

TEST_CASE("LaPSRL balances the cartpole after ten episodes, with either kind of action") {
  for (const bool discrete : {false, true}) {
    CAPTURE(discrete);
    CartPole env({.discrete = discrete, .horizon = 200});
    Average regret;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      env.reset(seed);
      LaPsrl agent(LinearDynamics(env.spec()), Riccati(), AutoSampler(), {.seed = seed});
      mean_regret(env, agent, 10);
      regret.add(mean_regret(env, agent, 10));
    }
    CHECK(regret.mean() <= 5);
  }
}

TEST_CASE("without a warm-up, episodes diverge and the agents still learn LQR") {
  Lqr env({.horizon = 100});
  for (const bool exact : {true, false}) {
    int diverged = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      CAPTURE(seed);
      env.reset(seed);
      Psrl psrl(LinearDynamics(env.spec()), Riccati(), {.warmup_episodes = 0, .seed = seed});
      LaPsrl lapsrl(LinearDynamics(env.spec()), Riccati(), AutoSampler(),
                    {.warmup_episodes = 0, .seed = seed});
      Agent& agent = exact ? static_cast<Agent&>(psrl) : lapsrl;
      for (int episode = 0; episode < 30; ++episode) {
        const Played played = play(env, agent);
        REQUIRE(std::isfinite(played.regret));
        diverged += played.last.diverged ? 1 : 0;
      }
      // Doing nothing has a regret in the tens of thousands.
      CHECK(mean_regret(env, agent, 10) < 10);
    }
    CHECK(diverged >= 10);
  }
}

TEST_CASE("an agent whose draws are all unstabilisable redraws a bounded number of times") {
  class Unstabilisable final : public Model {
   public:
    explicit Unstabilisable(const EnvSpec& spec) : Model(spec), inner_(spec) {}
    std::string_view name() const override { return "unstabilisable"; }
    Index blocks() const override { return 1; }
    const Potential& block(Index i) const override { return inner_.block(i); }
    const World& world(const Vector& /*parameters*/) override {
      return inner_.world(Vector{{2, 0}});
    }

   private:
    void add(const Observation& /*state*/, const Action& /*action*/,
             const Step& /*step*/) override {}
    LinearDynamics inner_;
  };
  Lqr env({.states = 1});
  int draws = 0;
  LaPsrl agent(Unstabilisable(env.spec()), Riccati({.stationary = true}), AutoSampler(),
               {.observer = [&](const DrawEvent& /*event*/) { ++draws; }});
  CHECK(play(env, agent).steps == 20);
  CHECK(draws == PlanningAgent::max_choices);
}

TEST_CASE("UCRL2's optimistic value has the widths of Jaksch et al.") {
  // State 0 is tried n times: it pays 0.2 and stays. State 1 is never tried, and so may pay 1.
  constexpr double n = 10'000;
  Ucrl2 agent(TabularMdp({.states = 2, .actions = 1, .horizon = 2}).spec(),
              {.min_reward = 0, .max_reward = 1});
  for (int k = 0; k < n; ++k) agent.observe(0, 0, {.observation = 0, .reward = 0.2});
  agent.begin_episode();
  const double reward = 0.2 + std::sqrt(7 * std::log(2 * 2 * (n + 1) / 0.05) / (2 * n));
  const double escape = std::sqrt(14 * 2 * std::log(2 * (n + 1) / 0.05) / n) / 2;
  CHECK_NEAR(agent.optimistic_value(0), reward + escape + (1 - escape) * reward, 1e-12);
  CHECK(agent.optimistic_value(1) == 2);
}

TEST_CASE("UCRL2 stays optimistic on RiverSwim, and learns it") {
  RiverSwim env;
  Ucrl2 agent(env.spec(), {.min_reward = 0, .max_reward = 1, .seed = 1});
  for (int episode = 0; episode < 4000; ++episode) {
    const double optimum = play(env, agent).optimal_value;
    REQUIRE(agent.optimistic_value(0) >= optimum);
  }
  // Random play has 3.35.
  CHECK(mean_regret(env, agent, 500) < 1);
}

TEST_CASE("UCRL2 learns a termination and no time limit, and widens its range of rewards") {
  const EnvSpec spec = TabularMdp({.states = 3, .actions = 1, .terminal_states = {2}}).spec();
  Ucrl2 agent(spec, {.width_scale = 0, .max_reward = 1});
  agent.observe(0, 0, {.observation = 0, .reward = 5, .truncated = true});
  agent.observe(1, 0, {.observation = 2, .reward = 5, .terminated = true});
  CHECK_FAILS(agent.act(0), "begin_episode");
  agent.begin_episode();
  CHECK(agent.optimistic_value(0) == 50);
  CHECK(agent.optimistic_value(1) == 5);
  CHECK_FAILS(Ucrl2(Lqr().spec()), "ucrl2 needs discrete states and actions");
  CHECK_FAILS(Ucrl2(spec, {.min_reward = 1, .max_reward = 1}), "max_reward: must be above");
}
