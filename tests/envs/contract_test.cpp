// What every environment must do. Each case runs on every registered type, with its defaults.

#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/envs/bernoulli_bandit.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>

#include "tests/support/average.hpp"
#include "tests/support/files.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

Owned<Environment> make_environment(const std::string& yaml) {
  const Registry& registry = Registry::builtin();
  return registry.catalogs().environments.prepare(parse_yaml(yaml), registry).example;
}

/// Calls `check(yaml)` for each type, and for the options that change a space or the way it ends.
void for_each_environment(auto check) {
  std::vector<std::string> configs = {
      "{type: cartpole, discrete: true}",
      "{type: tabular_mdp, terminal_states: [4]}",
      "{type: pixel_deep_sea, stochastic: true}",
      "{type: cartpole_swingup, all_observations: true}",
      "{type: linear_bandit, rewards: logistic, features: 12}",
      "{type: lqr, states: 12, inputs: 11, prior: {type: gaussian, std: 0.1}}"};
  for (const std::string& type : Registry::builtin().catalogs().environments.types()) {
    const std::string required =
        type == "dataset_bandit"
            ? fmt::format(", data: {{path: '{}', target: germinated}}, with_replacement: true",
                          source_path("examples/seeds.csv").string())
            : "";
    configs.push_back(fmt::format("{{type: {}{}}}", type, required));
  }
  for (const std::string& yaml : configs) {
    CAPTURE(yaml);
    check(yaml);
  }
}

Action any_action(const Environment& env, Rng& rng) {
  const Offer* offer = env.current_offer();
  return offer != nullptr ? Action(offer->arms[rng.index(offer->size())])
                          : env.spec().action_space.sample(rng);
}

/// Every number that some episodes of fixed random actions show, after a reset with `seed`.
std::vector<double> trace(Environment& env, std::uint64_t seed) {
  std::vector<double> seen;
  const auto note = [&](const Observation& observation) {
    for (Index i = 0; i < observation.size(); ++i) seen.push_back(observation[i]);
  };
  Rng rng(1);
  note(env.reset(seed));
  for (int count = 0; count < 300; ++count) {
    const Step step = env.step(any_action(env, rng));
    note(step.observation);
    seen.push_back(step.reward);
    if (step.terminated || step.truncated) note(env.reset());
  }
  return seen;
}

Owned<Agent> make_oracle(const std::string& yaml, const Environment& env) {
  const ConfigNode config = parse_yaml(fmt::format("{{env: {}, agents: [oracle]}}", yaml));
  const AgentEntry entry = load_experiment(config).experiment.agents[0];
  return entry.make_oracle(env.spec(), *env.ground_truth(), 1);
}

bool has_gaps(const Environment& env) {
  return env.ground_truth() != nullptr &&
         env.ground_truth()->regret_kind() == RegretKind::optimality_gaps;
}

}  // namespace

TEST_CASE("steps stay in their spaces, and the horizon sets truncated alone") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    const EnvSpec& spec = env->spec();
    Rng rng(1);
    for (int episode = 0; episode < 10; ++episode) {
      CHECK(spec.observation_space.contains(env->reset()));
      for (Index time = 1;; ++time) {
        const Step step = env->step(any_action(*env, rng));
        REQUIRE(time <= spec.horizon);
        CHECK(spec.observation_space.contains(step.observation));
        CHECK(step.truncated == (time == spec.horizon && !step.terminated));
        if (spec.binary_rewards) CHECK((step.reward == 0 || step.reward == 1));
        if (step.terminated || step.truncated) break;
      }
    }
  });
}

TEST_CASE("any task that publishes its reward function can keep it to itself, and plays the same") {
  for_each_environment([](const std::string& yaml) {
    auto open = make_environment(yaml);
    if (!open->spec().reward_function) return;
    auto secret = make_environment("{publish_reward: false, " + yaml.substr(1));
    CHECK_FALSE(secret->spec().reward_function);
    CHECK(trace(*secret, 3) == trace(*open, 3));
  });
}

TEST_CASE("a step before a reset or after the end is an error") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    Rng rng(1);
    CHECK_FAILS(env->step(env->spec().action_space.sample(rng)), "before the first step");
    env->reset();
    const Action action = any_action(*env, rng);
    for (Step step; !step.terminated && !step.truncated;) step = env->step(action);
    CHECK_FAILS(env->step(action), "the episode has ended");
  });
}

TEST_CASE("a bad action is an error, and changes nothing") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    auto undisturbed = make_environment(yaml);
    const Space& space = env->spec().action_space;
    env->reset(3);
    undisturbed->reset(3);
    CHECK_FAILS(env->step(Action()), "entries");
    CHECK_FAILS(env->step(Vector::Zero(space.dimension() + 1)), "entries");
    CHECK_FAILS(env->step(Vector::Constant(space.dimension(), NAN)), "NaN");
    CHECK_FAILS(env->step(Vector::Constant(space.dimension(), INFINITY)), "infinite");
    if (space.is_discrete()) {
      for (const Action& action : {Action(-1), Action(space.count()), Action{0.5}}) {
        CHECK_FAILS(env->step(action), "whole number");
      }
    }
    const Action valid = Vector::Zero(space.dimension());
    const Step found = env->step(valid);
    const Step expected = undisturbed->step(valid);
    CHECK(found.observation == expected.observation);
    CHECK(found.reward == expected.reward);
  });
}

TEST_CASE("a reused environment, reseeded, equals a new one, and another seed differs") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    const std::vector<double> other = trace(*env, 8);
    const std::vector<double> reused = trace(*env, 7);
    CHECK(reused == trace(*make_environment(yaml), 7));
    // The sparse pendulum has nothing random.
    CHECK((reused == other) == (yaml == "{type: sparse_pendulum}"));
  });
}

TEST_CASE("the starts do not depend on the actions") {
  for_each_environment([](const std::string& yaml) {
    auto idle = make_environment(yaml);
    auto busy = make_environment(yaml);
    Rng rng(1);
    for (int episode = 0; episode < 5; ++episode) {
      CHECK(idle->reset() == busy->reset());
      busy->step(any_action(*busy, rng));
    }
  });
}

TEST_CASE("an environment and a list of agents are a whole config, and it resolves to itself") {
  for_each_environment([](const std::string& yaml) {
    const ConfigNode config =
        parse_yaml(fmt::format("{{env: {}, agents: [lapsrl, random]}}", yaml));
    const std::string resolved = write_yaml(load_experiment(config).resolved);
    const LoadedExperiment again = load_experiment(parse_yaml(resolved));
    CHECK(write_yaml(again.resolved) == resolved);
    CHECK(trace(*again.experiment.make_environment(), 1) == trace(*make_environment(yaml), 1));
  });
}

TEST_CASE("the oracle's regret is exactly 0, and it earns the stated optimal value") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    const GroundTruth* truth = env->ground_truth();
    if (truth == nullptr || truth->regret_kind() == RegretKind::planner_shortfall) return;
    auto oracle = make_oracle(yaml, *env);
    Average shortfall;
    double regret = 0;
    for (Index steps = 0; steps < 10'000;) {
      const Played played = play(*env, *oracle);
      regret += std::abs(played.regret);
      shortfall.add(played.optimal_value - played.total_reward);
      steps += played.steps;
    }
    CHECK(regret == 0);
    CHECK_NEAR(shortfall.mean(), 0, 4 * shortfall.standard_error() + 1e-12);
  });
}

TEST_CASE("the gaps of random play are never negative, and their mean is the return lost") {
  for_each_environment([](const std::string& yaml) {
    auto env = make_environment(yaml);
    if (!has_gaps(*env)) return;
    RandomAgent agent(env->spec(), {.seed = 1});
    Average excess;
    double least = 0;
    for (int episode = 0; episode < 4000; ++episode) {
      const Played played = play(*env, agent);
      least = std::min(least, played.regret);
      excess.add(played.regret - (played.optimal_value - played.total_reward));
    }
    CHECK(least == 0);
    CHECK_NEAR(excess.mean(), 0, 4 * excess.standard_error() + 1e-12);
  });
}

TEST_CASE("a horizon of 1,000 gives 1,000 steps") {
  for (const char* type : {"gaussian_bandit", "bernoulli_bandit", "mixture_bandit", "river_swim",
                           "tabular_mdp", "lqr", "cartpole"}) {
    const std::string yaml = fmt::format("{{type: {}, horizon: 1000}}", type);
    CAPTURE(yaml);
    auto env = make_environment(yaml);
    const Played played = play(*env, *make_oracle(yaml, *env));
    CHECK(played.steps == 1000);
    CHECK(played.last.truncated);
    CHECK_FALSE(played.last.terminated);
  }
}

TEST_CASE("always pulling 0.7 against 0.9 for 1,000 steps gives 200 on every seed") {
  BernoulliBandit coins({.means = {{0.7, 0.9}}, .horizon = 1000});
  GaussianBandit noisy({.means = {{0.7, 0.9}}, .horizon = 1000});
  auto agent = always(0);
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    for (Environment* env : std::initializer_list<Environment*>{&coins, &noisy}) {
      env->reset(seed);
      CHECK_NEAR(play(*env, agent).regret, 200, 1e-9);
    }
  }
}
