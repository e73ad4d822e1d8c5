#include <cstdlib>
#include <numeric>

#include <fmt/format.h>

#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/riccati.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/configured.hpp"
#include "tests/support/files.hpp"
#include "tests/support/game.hpp"
#include "tests/support/seeds.hpp"

namespace lapsrl::testing {
namespace {

double mean_return(Environment& env, const Policy& policy, Index episodes) {
  const std::vector<double> returns = evaluate_policy(env, policy, episodes, 0);
  return std::reduce(returns.begin(), returns.end()) / static_cast<double>(episodes);
}

EnvSpec table_spec(Index states, Index horizon) {
  return {.observation_space = Space::discrete(states),
          .action_space = Space::discrete(2),
          .horizon = horizon};
}

Policy frozen_table(const FiniteMdp& mdp, Index horizon) {
  return detail::freeze_table(SparseMdp(mdp), table_spec(mdp.states(), horizon),
                              Vector::Unit(mdp.states(), 0), {});
}

/// One of each kind of rule, with the file in tests/data/policies_v1 that was saved from it.
std::vector<std::pair<std::string, Policy>> sample_policies() {
  const EnvSpec parts{.observation_space = Space::box(Vector::Zero(3), Vector::Ones(3)),
                      .action_space = Space::discrete(2),
                      .state_parts = {{2, true}, {2, false}}};
  const EnvSpec open{.observation_space = Space::unbounded(3),
                     .action_space = Space::box(Vector{{-infinity, -1}}, Vector{{infinity, 1}})};
  Network network({3, {4}, 2, Activation::centered_relu, true});
  network.set_parameters(Vector::LinSpaced(network.parameter_count(), 0, 25).array().sin());
  return {{"table", {parts, Policy::Table{Matrix{{0, 1}, {1, 0}, {0, 1}, {2, 3}}}}},
          {"gain", {open, Policy::Gain{Matrix{{1, 2}, {3, 4}, {5, -6}}, Vector{{0.5, 0}}}}},
          {"network",
           {open,
            Policy::Layers{network, Scaling::uniform(3, 2), 10, Vector{{1, 0}}, Vector{{3, 1}}}}}};
}

}  // namespace

TEST_CASE("a table does not put off a goal that it has time for") {
  FiniteMdp mdp(3, 2);
  for (const Index state : {0, 1, 2}) {
    mdp.transition(state, 0, state) = 1;
    mdp.transition(state, 1, std::min<Index>(state + 1, 2)) = 1;
  }
  mdp.terminal[2] = true;
  mdp.reward(1, 1) = 1;
  mdp.reward(0, 0) = 1e-3;  // A plan with a clock would wait for this until the last moment.
  const Policy policy = frozen_table(mdp, 50);
  CHECK_EQ(policy(0).index(), 1);
  CHECK_EQ(policy(1).index(), 1);
}

TEST_CASE("a table acts for the time at which it meets a state") {
  // The second step is the last, so it should cash in, though to invest would pay in a third.
  FiniteMdp mdp(3, 2);
  mdp.transition(0, 0, 1) = mdp.transition(0, 1, 1) = mdp.transition(1, 0, 0) = 1;
  mdp.transition(1, 1, 2) = mdp.transition(2, 0, 2) = mdp.transition(2, 1, 2) = 1;
  mdp.reward(1, 0) = 1;
  mdp.reward(2, 0) = 10;
  CHECK_EQ(frozen_table(mdp, 2)(1).index(), 0);
  CHECK_EQ(frozen_table(mdp, 3)(1).index(), 1);
}

TEST_CASE("a table keeps to what was tried, whatever that paid") {
  for (const char* entry : {"psrl", "ucrl2"}) {
    for (const auto& [first, second] : {std::pair(1.0, 10.0), {-1, -1}, {0, 0}}) {
      Owned<Agent> agent = agent_from(entry, table_spec(3, 20));
      agent->observe(0, 1, {1, first});
      agent->observe(1, 1, {2, second, true});
      CHECK(policy_of(*agent).act_on_each(Matrix{{0}, {1}}) == Matrix::Ones(2, 1));
    }
  }
}

TEST_CASE("the stretches of episodes that were played side by side are joined up") {
  const EnvSpec spec = table_spec(20, 4);
  TransitionStore store(spec);
  for (const Index from : {0, 1, 10, 11, 2, 3, 12, 13})
    store.push_back(from, 0, {from + 1, 0, from % 10 == 3});
  for (const auto& [observation, time] : detail::visits_of(store, 100, false))
    CHECK_EQ(time, observation.index() % 10);
  CHECK_EQ(detail::visits_of(store, 100, true).size(), 2);
}

TEST_CASE("values that are linear but for a rare context are no gain") {
  struct Exclusive final : ArmValues {
    const Vector& values(const Observation& bits) const override {
      return last = Vector{{0.5, bits[0] != bits[1] ? 1.0 : 0.0}};
    }
    mutable Vector last;
  };
  EnvSpec spec{Space::whole_box(Vector::Zero(2), Vector::Ones(2)), Space::discrete(2)};
  spec.contextual = true;
  TransitionStore store(spec);
  for (int k = 0; k < 160; ++k) {
    const Observation bits{k % 4 == 0 ? 1.0 : 0.0, k % 16 < 4 ? 1.0 : 0.0};
    store.push_back(bits, 0, {bits, 0, false, true});
  }
  Rng rng(1);
  const Policy policy = detail::freeze_values(Exclusive(), {Exclusive(), spec, store, {}}, rng);
  CHECK(policy.act_on_each(Matrix{{0, 0}, {0, 1}, {1, 0}, {1, 1}}) == Matrix{{0}, {1}, {1}, {0}});
}

TEST_CASE("a gain acts as riccati does at an episode's first step") {
  for_each_seed(5, [](Rng& rng) {
    LinearSystem system{
        Matrix(3, 3), Matrix(3, 2), {Matrix::Identity(3, 3), Matrix::Identity(2, 2)}};
    rng.fill_normal(system.A);
    rng.fill_normal(system.B);
    for (const bool is_discrete : {false, true}) {
      EnvSpec spec{Space::unbounded(3), is_discrete ? Space::discrete(5) : Space::unbounded(2), 8};
      for (Index k = 0; k < spec.action_space.count(); ++k)
        spec.discrete_inputs.push_back(Space::unbounded(2).sample(rng));
      Riccati planner;
      REQUIRE(planner.plan(system, spec));
      const Policy policy = planner.freeze({system, spec, TransitionStore(spec), {}}, rng);
      for (int k = 0; k < 20; ++k) {
        const Point state = spec.observation_space.sample(rng);
        CHECK_LT((policy(state).vector() - planner.act(state, 0, rng).vector()).norm(), 1e-9);
      }
    }
  });
}

TEST_CASE("a bandit's policy takes the best arm nearly always") {
  const char* linear = "{type: linear_bandit, arms: 3, features: 4, noise_std: 0.1}";
  for (const auto& [task, entry, kind] :
       {std::tuple("{type: gaussian_bandit, means: [0, 2, 1]}", "lapsrl", 0),
        {"{type: gaussian_bandit, means: [-3, -1, -2]}", "ucb", 0},
        {linear, "lapsrl", 1},
        {linear, "ucb", 1},
        {linear, "{type: lapsrl, model: neural_arms}", 2}}) {
    INFO(std::string(entry), " on ", std::string(task));
    Owned<Environment> env = environment_from(task);
    Owned<Agent> agent = agent_from(entry, env->spec());
    train(*env, *agent, 1000);
    const Policy policy = policy_of(*agent);
    CHECK_EQ(policy.rule().index(), kind);
    double gaps = 0;
    for (int k = 0; k < 1000; ++k) {
      const Observation context = env->reset();
      gaps += env->ground_truth()->gap(context, policy(context), 0);
    }
    CHECK_LT(gaps / 1000, 0.03);  // Random play has about 1.
  }
}

TEST_CASE("a policy without a clock solves what its agent has learned") {
  for (const auto& [task, entry, episodes, least] :
       {std::tuple("{type: deep_sea, size: 6}", "psrl", 300, 0.98),
        {"{type: pixel_deep_sea, size: 6}", "lapsrl", 200, 0.98},
        {"pendulum", "lapsrl", 8, -220.0},
        {"pendulum", "{type: lapsrl, planner: icem}", 8, -220.0},
        {"discrete_mountain_car", "lapsrl", 10, -120.0}}) {
    INFO(std::string(entry), " on ", std::string(task));
    Owned<Environment> env = environment_from(task);
    Owned<Agent> agent = agent_from(entry, env->spec());
    CHECK_FAILS(policy_of(*agent), "no data");
    train(*env, *agent, episodes);
    CHECK_GT(mean_return(*env, policy_of(*agent), 100), least);
  }
}

TEST_CASE("to freeze a policy, or to draw from the posterior, changes no later decision") {
  const char* small = "model: {hidden: [4]}, sampler: {max_steps: 30}";
  for (const auto& [task, entry] : std::vector<std::pair<const char*, std::string>>{
           {"gaussian_bandit", "lapsrl"},
           {"{type: linear_bandit, rewards: logistic}", "lapsrl"},
           {"linear_bandit", "epsilon_greedy"},
           {"linear_bandit", "ucb"},
           {"linear_bandit", "{type: lapsrl, model: {type: neural_arms, hidden: [4]}}"},
           {"river_swim", "lapsrl"},
           {"{type: river_swim, continuing: true}", "psrl"},
           {"river_swim", "ucrl2"},
           {"{type: lqr, horizon: 10}", "lapsrl"},
           {"{type: pixel_deep_sea, size: 6}", "{type: lapsrl, model: {hidden: [4]}}"},
           {"{type: pendulum, horizon: 5}",
            fmt::format("{{type: lapsrl, planner: {{states: 50}}, {}}}", small)},
           {"{type: pendulum, horizon: 80}",
            fmt::format("{{type: lapsrl, planner: {{units: 8, batch_size: 4}}, {}}}", small)}}) {
    INFO(entry, " on ", std::string(task));
    const auto returns_if = [&](bool is_read) {
      Owned<Environment> env = environment_from(task);
      Owned<Agent> agent = agent_from(entry, env->spec());
      train(*env, *agent, 6);
      if (is_read) policy_of(*agent);
      const auto* planning = dynamic_cast<const PlanningAgent*>(&*agent);
      if (is_read && planning != nullptr) planning->posterior(2);
      return train(*env, *agent, 6);
    };
    CHECK(returns_if(true) == returns_if(false));
  }
}

TEST_CASE("policy files of version 1 open, and act as they did") {
  const Matrix seen{{1, 0, 1}, {0, 1, 0}};
  const std::map<std::string, Matrix> expected{{"table", Matrix{{0}, {1}}},
                                               {"gain", Matrix{{6.5, -1}, {3.5, 1}}}};
  const ScratchFolder scratch;
  for (auto& [name, policy] : sample_policies()) {
    INFO(std::string(name));
    const std::filesystem::path stored = source_path("tests/data/policies_v1/" + name + ".policy");
    if (std::getenv("LAPSRL_WRITE_SAMPLES") != nullptr && !exists(stored)) policy.save(stored);
    const Matrix actions = policy.act_on_each(seen);
    if (expected.contains(name)) CHECK(actions == expected.at(name));
    CHECK(load_policy(stored).act_on_each(seen).isApprox(actions, 1e-6));

    policy.metadata = "any\ntext";
    policy.save(scratch.path() / name);
    const Policy loaded = load_policy(scratch.path() / name);
    CHECK_EQ(loaded.metadata, policy.metadata);
    CHECK(loaded.action_space().low() == policy.action_space().low());
    for (Index i = 0; i < seen.rows(); ++i)
      CHECK(loaded(seen.row(i).transpose()) == Point(actions.row(i).transpose()));
  }
}

TEST_CASE("a network that overflows gives no action") {
  const Policy sound = sample_policies()[2].second;
  auto rule = std::get<Policy::Layers>(sound.rule());
  rule.inputs.scale.setConstant(5e-324);  // Its inverse is infinite, and 0 times that is NaN.
  const Policy policy(
      {.observation_space = sound.observation_space(), .action_space = sound.action_space()}, rule);
  CHECK_FAILS(policy({0.0, 0.0, 0.0}), "overflows");
  CHECK_FAILS(policy.act_on_each(Matrix::Zero(2, 3)), "overflows");
}

TEST_CASE("a policy refuses what does not fit it, and a file that is not one") {
  const auto samples = sample_policies();
  const Policy& table = samples[0].second;
  CHECK_EQ(table({1.0, 0.0, 1.0}, {false, true}).index(), 1);
  CHECK_EQ(table.act_on_each(Matrix{{1, 0, 1}}, Masks{{false, true}})(0), 1);
  CHECK_FAILS(table({1.0, 0.0, 1.0}, {false, false}), "allows no action");
  CHECK_FAILS(table({1.0, 0.0}), "has 2 entries");
  CHECK_FAILS(table({1.0, 0.0, std::nan("")}), "NaN");
  CHECK_FAILS(samples[1].second({1e308, 1e308, 0.0}), "overflows");
  CHECK(samples[2].second({1e308, -1e308, 0.0}).vector().allFinite());
  CHECK_FAILS(Policy(table_spec(3, 1), Policy::Table{Matrix::Zero(2, 2)}), "does not fit");

  const std::string bytes = table.to_bytes();
  CHECK_FAILS(Policy::from_bytes(bytes.substr(0, 100)), "truncated");
  CHECK_FAILS(load_policy(source_path("tests/data/agents_v1/psrl.agent")), "an agent");
  const std::string newer = Archive::to_bytes("a policy", [](Archive& archive) {
    Index version = 2;
    archive("version", version);
  });
  CHECK_FAILS(Policy::from_bytes(newer), "needs a newer lapsrl");
}

}  // namespace lapsrl::testing
