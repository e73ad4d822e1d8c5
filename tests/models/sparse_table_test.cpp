// Tables that learn their own sparsity, and finite boxes as tables.

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/models/tabular.hpp>
#include <lapsrl/planners/value_iteration.hpp>
#include <lapsrl/samplers/langevin.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

/// A square room, observed as two whole numbers. Each step costs 1 until the far corner.
class Room final : public Environment {
 public:
  static constexpr double last = 11;

  explicit Room(bool has_time_limit)
      : Environment(
            {.observation_space = Space::whole_box(Vector::Zero(2), Vector::Constant(2, last)),
             .action_space = Space::discrete(4),
             .horizon = 100,
             .has_time_limit = has_time_limit}) {}

 private:
  Observation start(Rng& /*rng*/) override { return place_ = {0, 0}; }
  Step advance(const Action& action, Rng& /*rng*/) override {
    place_[action.index() / 2] += action.index() % 2 == 0 ? 1 : -1;
    place_ = spec().observation_space.clip(place_);
    return {.observation = place_, .reward = -1, .terminated = place_.vector().sum() == 2 * last};
  }

  Point place_;
};

Index episode_length(Environment& env, Agent& agent) {
  Observation observation = env.reset();
  agent.begin_episode();
  for (Index steps = 1;; ++steps) {
    const Action action = agent.act(observation);
    const Step step = env.step(action);
    agent.observe(observation, action, step);
    if (step.terminated || step.truncated) return steps;
    observation = step.observation;
  }
}

}  // namespace

TEST_CASE("a table learns the concentration that its transitions were drawn with") {
  constexpr Index states = 300;
  for (const double concentration : {0.0, 0.3, 3.0}) {
    Tabular model({Space::discrete(states), Space::discrete(1), 10});
    Rng rng(1);
    for (Index state = 0; state < states; ++state) {
      std::vector<Index> nexts;  // By Polya's urn.
      while (nexts.size() < 20) {
        const auto earlier = static_cast<double>(nexts.size());
        const bool is_new = rng.uniform() * (earlier + concentration) >= earlier;
        nexts.push_back(is_new ? rng.index(states) : nexts[rng.index(std::ssize(nexts))]);
        model.observe(state, 0, {.observation = nexts.back()});
      }
    }
    CHECK_NEAR(model.learned_concentration(), concentration, 0.001 + 0.15 * concentration);
    Vector parameters;
    model.draw_exact(rng, parameters);
    const SparseMdp& world = model.world(parameters);
    CHECK(world.outcome_count() < 20 * states);
    CHECK(world.dense().transitions.colwise().sum().isOnes(1e-12));
  }
}

TEST_CASE("a room of 576 pairs is learned in a few tries of each, with a time limit or none") {
  for (const bool has_time_limit : {true, false}) {
    CAPTURE(has_time_limit);
    Room env(has_time_limit);
    REQUIRE(Tabular::suits(env.spec()));
    LaPsrl agent(Tabular(env.spec()), ValueIteration(), AutoSampler());
    for (Index steps = 0; steps < 5000;) steps += episode_length(env, agent);
    Index steps = 0;
    for (int episode = 0; episode < 50; ++episode) steps += episode_length(env, agent);
    CHECK_LT(steps, 50 * 24);  // The shortest way has 22.
  }
  CHECK_FAILS(Ucrl2(Room(false).spec()), "ucrl2 needs a time limit");
}

TEST_CASE("with no time limit, the first end is already worth seeking") {
  Tabular model(Room(false).spec());
  model.observe({0, 0}, 0, {.observation = {1, 0}, .reward = -1, .terminated = true});
  Vector parameters;
  model.point_estimate(parameters);
  CHECK(model.world(parameters).terminal.back());
}

TEST_CASE("the points of a finite box are numbered one to one") {
  EnvSpec spec{.observation_space = Space::box(Vector{{0, 0, 0, -2}}, Vector{{1, 1, 1, 2}}),
               .state_parts = {{3, true}, {5}}};
  const FiniteStates states(spec);
  REQUIRE(states.count() == 15);
  for (Index number = 0; number < 15; ++number) {
    CHECK(spec.observation_space.contains(states.observation(number)));
    CHECK(states.number(states.observation(number)) == number);
  }
  CHECK(states.number({0, 0, 1, 1e300}) == 14);
  spec.state_parts.pop_back();
  CHECK_FAILS(FiniteStates{spec}, "state_parts do not fit");
  spec.state_parts.clear();
  CHECK(FiniteStates(spec).count() == 0);
}
