#include <numeric>

#include <lapsrl/agents/saving.hpp>
#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>
#include <lapsrl/experiment/report/tables.hpp>
#include <lapsrl/experiment/runner.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/configured.hpp"
#include "tests/support/files.hpp"
#include "tests/support/game.hpp"

namespace lapsrl::testing {
namespace {

/// Lanes that spend a call on each reset.
class Copies final : public VectorEnvironment {
 public:
  Copies(const char* entry, Index count) {
    for (Index k = 0; k < count; ++k) lanes_.push_back(environment_from(entry));
  }

  const EnvSpec& spec() const override { return lanes_[0]->spec(); }
  std::vector<LaneUpdate> reset(std::optional<std::uint64_t> /*seed*/) override {
    is_over_.assign(lanes_.size(), false);
    std::vector<LaneUpdate> updates(lanes_.size());
    for (std::size_t k = 0; k < lanes_.size(); ++k) updates[k].start = lanes_[k]->reset(k);
    return updates;
  }
  std::vector<LaneUpdate> step(const std::vector<Action>& actions) override {
    std::vector<LaneUpdate> updates(lanes_.size());
    for (std::size_t k = 0; k < lanes_.size(); ++k) {
      auto& [step, start, mask] = updates[k];
      if (is_over_[k]) start = lanes_[k]->reset();
      if (!is_over_[k]) step = lanes_[k]->step(actions[k]);
      is_over_[k] = step && (step->terminated || step->truncated);
    }
    return updates;
  }

 private:
  std::vector<Owned<Environment>> lanes_;
  std::vector<bool> is_over_;
};

struct Endless final : Environment {
  Endless() : Environment(make_spec()) {}
  static EnvSpec make_spec() {
    EnvSpec spec{Space::discrete(2), Space::discrete(2), 30};
    spec.has_time_limit = false;
    return spec;
  }
  Observation start(Rng& /*rng*/) override { return 0; }
  Step advance(const Action& action, Rng& /*rng*/) override { return {action, 1}; }
};

const TransitionStore& data_of(Agent& agent) {
  return dynamic_cast<PlanningAgent&>(agent).model().transitions();
}

}  // namespace

TEST_CASE("learn() plays what play_episode() does, in whole episodes") {
  for (const char* task : {"river_swim", "catalogue_bandit"}) {
    Owned<Environment> env = environment_from(task);
    const Index horizon = env->spec().horizon;
    const std::vector<double> returns =
        learn(*env, *agent_from("lapsrl", env->spec()),
              {.steps = 29 * horizon + 1, .progress = false, .seed = 7});
    REQUIRE_EQ(returns.size(), 30);
    Owned<Agent> twin = agent_from("lapsrl", env->spec());
    for (std::optional<std::uint64_t> seed = 7; const double earned : returns)
      CHECK_EQ(play_episode(*env, *twin, std::exchange(seed, {})).total_reward, earned);
  }
}

TEST_CASE("an episode that never ends is cut off, in training and in a test") {
  Endless env;
  Owned<Agent> agent = agent_from("psrl", env.spec());
  CHECK(learn(env, *agent, {.steps = 100, .progress = false}) == std::vector{131.0});
  CHECK(evaluate_policy(env, policy_of(*agent), 1) == std::vector{300.0});
}

TEST_CASE("a callback is told of each episode and can stop, and checkpoints hold the agent") {
  const ScratchFolder scratch;
  const std::filesystem::path file = scratch.path() / "agent";
  Owned<Environment> env = environment_from("{type: river_swim, horizon: 10}");
  Owned<Agent> agent = agent_from("lapsrl", env->spec());
  const auto saved_steps = [&] {
    Owned<Agent> loaded = agent_from("lapsrl", env->spec());
    if (exists(file)) detail::load_into(*loaded, file);
    return data_of(*loaded).size();
  };
  std::vector<Index> saved;
  const auto callback = [&](const LearningReport& report) {
    CHECK_EQ(report.steps, 10 * report.episodes);
    CHECK_EQ(report.metrics().at("episode/return"), report.episode_return);
    CHECK(report.sampler == agent->sampler_report());
    saved.push_back(saved_steps());
    return report.episodes < 4;
  };
  learn(*env, *agent,
        {.episodes = 9,
         .progress = false,
         .checkpoint = file,
         .checkpoint_every = 15,
         .callback = callback});
  CHECK(saved == std::vector<Index>{0, 15, 30, 30});
  CHECK_EQ(saved_steps(), 40);

  CHECK_FAILS(learn(*env, *agent, {}), "needs steps or episodes");
  CHECK_FAILS(learn(*env, *agent, {.steps = 0}), "steps: ");
  CHECK_FAILS(learn(*env, *agent, {.steps = 1, .checkpoint_every = 5}), "needs a checkpoint");
  CHECK_FAILS(learn(*env, *agent, {.steps = 1, .checkpoint = file / "x"}), "a folder that exists");
  CHECK_EQ(data_of(*agent).size(), 40);
}

TEST_CASE("agents learn in lanes, and find paths in their data") {
  for (const auto& [task, entry, episodes, least] :
       {std::tuple("{type: gaussian_bandit, means: [0, 5], noise_std: 0.1}", "lapsrl", 100, 4.5),
        {"river_swim", "psrl", 600, 2.5},
        {"river_swim", "{type: ucrl2, width_scale: 0.01}", 600, 2.5},
        {"pendulum", "lapsrl", 24, -300.0}}) {
    INFO(std::string(entry), " on ", std::string(task));
    Copies lanes(task, 3);
    Owned<Agent> agent = agent_from(entry, lanes.spec());
    const std::vector<double> returns =
        learn(lanes, *agent, {.episodes = episodes, .progress = false});
    REQUIRE_EQ(returns.size(), episodes);
    CHECK_GT(std::reduce(returns.begin() + episodes / 2, returns.end()) / (episodes / 2.0), least);
    play_episode(*environment_from(task), *agent);
  }
  Copies lanes("{type: pendulum, horizon: 64}", 4);
  Owned<Agent> agent = agent_from("lapsrl", lanes.spec());
  CHECK(learn(lanes, *agent, {.steps = 160, .progress = false}).empty());
  const TransitionStore& data = data_of(*agent);
  REQUIRE_EQ(data.size(), 160);
  Index linked = 0;
  for (Index i = 0; i < data.size(); ++i) linked += data.has_successor(i) ? 1 : 0;
  CHECK_EQ(linked, 160 - 4 * 3);
}

TEST_CASE("a callback may play between the steps of lanes, and what it throws loses no step") {
  Copies lanes("{type: cartpole, discrete: true, horizon: 40}", 3);
  Owned<Agent> agent = agent_from("{type: lapsrl, warmup_episodes: 100}", lanes.spec());
  Index steps = 0;
  const auto callback = [&](const LearningReport& report) {
    agent->begin_episode();
    for (int k = 0; k < 40; ++k) agent->act(Vector::Zero(4));
    steps = report.steps;
    return report.episodes < 10 ? true : throw Error("enough");
  };
  CHECK_FAILS(learn(lanes, *agent, {.episodes = 99, .progress = false, .callback = callback}),
              "enough");
  CHECK_EQ(data_of(*agent).size(), steps);
}

TEST_CASE("an experiment scores policies on episodes of their own, and trains as it would have") {
  const std::string base =
      "runs: 3\nepisodes: 25\nagents: [psrl, random]\n"
      "env: {type: gaussian_bandit, means: [0, 10], noise_std: 1}\n";
  const std::string scoring = "score_policy: {every: 10, episodes: 400}";
  const ScratchFolder scratch;
  const auto run = [&](const std::string& config) {
    run_in_folder(load_sweep(parse_yaml(config)), scratch.path());
    return report_folder(scratch.path());
  };
  const Results results = run(base + scoring);
  CHECK_EQ(curves_csv(results),
           curves_csv(run_experiment(load_experiment(parse_yaml(base)).experiment)));
  REQUIRE_EQ(results.agents[0].policy_curve.size(), 3);
  CHECK_NEAR(results.agents[0].policy_curve[2].value, 10, 4 / std::sqrt(1200.0));
  CHECK(results.agents[1].policy_curve.empty());
  CHECK_CONTAINS(read_bytes(scratch.path() / "policy.csv"), "\npsrl,25,");
  CHECK_CONTAINS(read_bytes(scratch.path() / "policy.svg"), "Return of the frozen policy");
  CHECK_FAILS(run(base), "score_policy: is not as it was");
  CHECK_FAILS(run("{env: catalogue_bandit, agents: [lapsrl], score_policy: {}}"),
              "no frozen policy");
  CHECK_FAILS(run("{env: lqr, agents: [psrl], episodes: 2001, score_policy: {every: 1}}"),
              "over 2000");

  Owned<Environment> env = environment_from("linear_bandit");
  const Observation first = env->reset(5);
  const double best = env->ground_truth()->optimal_value(first);
  CHECK_FALSE(env->reset_apart(5) == first);
  CHECK_EQ(env->ground_truth()->optimal_value(first), best);
}

}  // namespace lapsrl::testing
