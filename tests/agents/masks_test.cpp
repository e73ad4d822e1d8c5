#include <numeric>

#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/core/multi_discrete.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/configured.hpp"
#include "tests/support/corridor.hpp"
#include "tests/support/game.hpp"
#include "tests/support/play.hpp"
#include "tests/support/seeds.hpp"

namespace lapsrl::testing {
namespace {

struct MaskedCase {
  const char* agent;
  Corridor::Look look;
  Index episodes;
};

const std::vector<MaskedCase>& masked_cases() {
  using enum Corridor::Look;
  static const std::vector<MaskedCase> cases = {
      {"psrl", number, 60},
      {"lapsrl", number, 60},
      {"{type: epsilon_greedy, epsilon: 0.5}", number, 600},
      {"{type: ucrl2, width_scale: 0.1}", number, 200},
      {"{type: ucbvi, bonus_scale: 0.01}", number, 200},
      {"rlsvi", number, 200},
      {"{type: lapsrl, warmup_episodes: 40}", position, 45},
      {"{type: lapsrl, planner: {type: actor_critic, units: 16}, warmup_episodes: 40}", position,
       70},
      {"{type: lmc_lsvi, model: {hidden: [16]}, warmup_episodes: 100}", position, 200}};
  return cases;
}

}  // namespace

TEST_CASE("every agent keeps to masks, and its policy finds the best way within them") {
  for (const auto& [entry, look, episodes] : masked_cases()) {
    INFO(std::string(entry));
    Corridor env(look);
    Owned<Agent> agent = agent_from(entry, env.spec());
    train(env, *agent, episodes);
    CHECK_NEAR(evaluate_policy(env, policy_of(*agent), 1)[0], 6, 1e-9);
  }
  Corridor env;
  CHECK_EQ(train(env, *agent_from("random", env.spec()), 20).size(), 20);
}

TEST_CASE("a plan is not lured by actions that it can never try") {
  for_each_seed(3, [](Rng& rng) {
    Corridor env;
    Owned<Agent> agent = agent_from("psrl", env.spec(), rng());
    train(env, *agent, 100);
    const std::vector<double> late = train(env, *agent, 100);
    CHECK_GT(std::reduce(late.begin(), late.end()) / 100, 5.7);
  });
}

TEST_CASE("masks are saved, so a loaded agent goes on as it would have") {
  for (const auto& [entry, look, episodes] : masked_cases()) {
    INFO(std::string(entry));
    Corridor env(look);
    Owned<Agent> agent = agent_from(entry, env.spec());
    train(env, *agent, 42);
    agent->begin_episode();
    agent->act_within(0, {false, true, true, false});
    Owned<Agent> loaded = agent_from(entry, env.spec(), 2);
    load_bytes(*loaded, bytes_of(*agent));
    const Mask open = {true, true, true, false};
    for (Index place = 1; place < Corridor::last; ++place)
      CHECK(agent->act_within(place, open) == loaded->act_within(place, open));
    CHECK(train(env, *agent, 2) == train(env, *loaded, 2));
  }
}

TEST_CASE("a bad mask is refused, and changes nothing") {
  for (const char* entry : {"lapsrl", "epsilon_greedy", "ucrl2", "random"}) {
    Corridor env;
    Owned<Agent> agent = agent_from(entry, env.spec());
    agent->begin_episode();
    const std::string before = bytes_of(*agent);
    CHECK_FAILS(agent->act_within(0, Mask(4)), "the mask allows no action");
    CHECK_FAILS(agent->act_within(0, Mask(3, true)), "3 entries, but there are 4 actions");
    CHECK(bytes_of(*agent) == before);
  }
  Owned<Environment> pendulum = environment_from("pendulum");
  CHECK_FAILS(agent_from("random", pendulum->spec())->act_within({}, {true}), "discrete actions");
  CHECK_FAILS(always(0).act_within(0, {false, true}), "does not override Agent::act_within");
}

TEST_CASE("a bandit's agents take the best arm that is allowed") {
  for (const char* entry : {"lapsrl", "ucb", "kl_ucb", "ids", "bayes_moss"}) {
    Owned<Environment> env = environment_from("{type: gaussian_bandit, means: [0, 5, 10]}");
    Owned<Agent> agent = agent_from(entry, env->spec());
    for (Index pull = 0; pull < 300; ++pull) {
      env->reset();
      agent->observe({}, pull % 3, env->step(pull % 3));
    }
    agent->begin_episode();
    CHECK_EQ(agent->act_within({}, {true, true, false}).index(), 1);
  }
}

TEST_CASE("a rule of masks is learned for states that were never seen, in any units") {
  for_each_seed(5, [](Rng& rng) {
    KnownMasks known(
        {.observation_space = Space::unbounded(6), .action_space = Space::discrete(3)});
    const auto draw = [&] {
      Vector state(6);
      rng.fill_normal(state);
      state[4] *= 1e-6;
      return std::pair(Point(state), Mask{state[4] > 0, state[1] < 1 || state[2] > 0, true});
    };
    for (int k = 0; k < 2000; ++k)
      std::apply([&](const auto&... own) { known.add(own...); }, draw());
    int wrong = 0;
    for (int k = 0; k < 1000; ++k) {
      const auto [state, mask] = draw();
      wrong += known.at(state) != mask ? 1 : 0;
    }
    CHECK_LT(wrong, 30);  // To allow everything would be wrong 540 times.
  });
}

TEST_CASE("actions of several parts are numbered while they are few, and else are a box") {
  const MultiDiscrete few({3, 4}, Space::unbounded(2));
  CHECK_EQ(few.space().count(), 12);
  CHECK_EQ(few.join({2.0, 1.0}).index(), 9);
  for (Index action = 0; action < 12; ++action)
    CHECK_EQ(few.join(few.split(action)).index(), action);
  CHECK_FAILS(few.join({0.0, 4.0}), "whole numbers under [3, 4]");

  const MultiDiscrete many({10, 10}, Space::unbounded(2));
  CHECK_EQ(many.space().describe(), "box(2)");
  CHECK(many.split({3.4, 12.0}) == Point{3.0, 9.0});
  CHECK_EQ(MultiDiscrete({10, 10}, Space::discrete(5)).space().count(), 100);
  CHECK_FAILS(MultiDiscrete(std::vector<Index>(100, 2), {}), "the limit is 100000");
}

}  // namespace lapsrl::testing
