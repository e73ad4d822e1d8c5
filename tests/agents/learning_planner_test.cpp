#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/learning_planner.hpp>
#include <lapsrl/planners/value_iteration.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;

namespace {

/// Q-learning from each new transition and from a random old one. It ignores the world.
class Replayer final : public LearningPlanner {
 public:
  explicit Replayer(const EnvSpec& spec)
      : values(Matrix::Zero(spec.action_space.count(), spec.observation_space.count())) {}

  std::string_view name() const override { return "replayer"; }
  bool accepts(const World& /*world*/) const override { return true; }
  bool plan(const World& /*world*/, const EnvSpec& /*spec*/) override { return true; }
  Action act(const Observation& observation, Index /*time*/, Rng& rng) override {
    return random_argmax(values.col(observation.index()), rng);
  }
  void learn(const TransitionStore& transitions, Rng& rng) override {
    for (; seen < transitions.size(); ++seen) {
      for (const Index i : {seen, rng.index(seen + 1)}) {
        const TransitionView step = transitions[i];
        double& value = values(step.action_index, static_cast<Index>(step.observation[0]));
        const double later = values.col(static_cast<Index>(step.next_observation[0])).maxCoeff();
        value += 0.5 * (step.reward + 0.9 * later - value);
      }
    }
  }

  Matrix values;
  Index seen = 0;

 private:
  void persist_learned(Archive& archive) override {
    archive("values", values, values.rows(), values.cols());
    archive("seen", seen);
  }
};

/// An agent, and a view of its planner.
struct Learner {
  explicit Learner(const EnvSpec& spec) : Learner(spec, std::make_unique<Replayer>(spec)) {}
  Learner(const EnvSpec& spec, std::unique_ptr<Replayer> owned)
      : planner(owned.get()), agent(Tabular(spec), std::move(owned), {.warmup_episodes = 2}) {}

  const Replayer* planner;
  Psrl agent;
};

void copy_through_a_file(Agent& from, Agent& to) {
  const std::string bytes = Archive::to_bytes("agent", [&](Archive& file) { from.persist(file); });
  Archive::from_bytes(bytes, "agent", [&](Archive& file) { to.persist(file); });
}

}  // namespace

TEST_CASE("a learning planner is shown every transition before it acts, the warm-up's too") {
  RiverSwim env;
  Learner learner(env.spec());
  Index steps = 0;
  for (int episode = 0; episode < 4; ++episode) {
    steps += testing::play(env, learner.agent).steps;
    CHECK(learner.planner->seen == (episode < 2 ? 0 : steps - 1));
  }
  CHECK(learner.planner->values.maxCoeff() > 0);
}

TEST_CASE("a learning planner goes on after a load in mid-episode as if it had not stopped") {
  RiverSwim env;
  Learner first(env.spec());
  for (int episode = 0; episode < 4; ++episode) testing::play(env, first.agent);
  Observation observation = env.reset();
  first.agent.begin_episode();
  Action action = first.agent.act(observation);
  Learner second(env.spec());
  copy_through_a_file(first.agent, second.agent);
  for (Index time = 1; time < env.spec().horizon; ++time) {
    const Step step = env.step(action);
    first.agent.observe(observation, action, step);
    second.agent.observe(observation, action, step);
    observation = step.observation;
    action = first.agent.act(observation);
    CHECK(second.agent.act(observation) == action);
  }
  CHECK(second.planner->values == first.planner->values);
}

TEST_CASE("what a planner has learned outlasts the cache, and another planner's file opens") {
  RiverSwim env;
  Learner first(env.spec());
  for (int episode = 0; episode < 4; ++episode) testing::play(env, first.agent);
  EnvSpec longer = env.spec();
  ++longer.horizon;  // The plan's cache is dropped, as by another release.
  Learner second(longer);
  copy_through_a_file(first.agent, second.agent);
  CHECK(second.agent.parameters().size() == 0);
  CHECK(second.planner->seen == first.planner->seen);
  CHECK(second.planner->values == first.planner->values);

  Psrl plain(Tabular(env.spec()), ValueIteration());
  copy_through_a_file(first.agent, plain);
  Learner third(env.spec());
  copy_through_a_file(plain, third.agent);
  CHECK(third.planner->seen == 0);
  testing::play(env, third.agent);
  CHECK(third.planner->seen == 5 * env.spec().horizon - 1);
}

TEST_CASE("the oracle refuses a learning planner") {
  RiverSwim env;
  env.reset();
  CHECK_FAILS(Oracle(env.spec(), *env.ground_truth(), Replayer(env.spec())),
              "planner: replayer learns from a model's transitions");
}
