// Agents that sample values, on tasks where dithering finds nothing.

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/envs/pixel_deep_sea.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/models/mlp_values.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/langevin.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Deep sea through a random linear map, with noise, so that no observation is sparse or repeats.
class MurkySea final : public Environment {
 public:
  explicit MurkySea(Index size)
      : Environment({.observation_space = Space::unbounded(32),
                     .action_space = Space::discrete(2),
                     .horizon = size}),
        sea_({.size = size}),
        map_(32, size * size) {}

 private:
  void draw_instance(Rng& rng) override {
    sea_.reset(rng());
    rng.fill_normal(map_);
  }
  Observation blurred(const Observation& image, Rng& rng) const {
    Vector seen = map_ * image.vector();
    for (double& entry : seen) entry = 100 + 20 * entry + rng.normal();
    return seen;
  }
  Observation start(Rng& rng) override { return blurred(sea_.reset(), rng); }
  Step advance(const Action& action, Rng& rng) override {
    Step step = sea_.step(action);
    step.observation = blurred(step.observation, rng);
    step.reward *= 1e3;
    return step;
  }

  PixelDeepSea sea_;
  Matrix map_;
};

/// A board with two walls to walk round. Only the far corner pays, and each step may cost.
class Maze final : public Environment {
 public:
  static constexpr Index side = 9;

  explicit Maze(double cost)
      : Environment({.observation_space = Space::unbounded(side * side),
                     .action_space = Space::discrete(4),
                     .horizon = 8 * side}),
        cost_(cost) {}

 private:
  Observation board() const { return Vector(Vector::Unit(side * side, row_ * side + column_)); }
  Observation start(Rng& /*rng*/) override {
    row_ = column_ = 0;
    return board();
  }
  Step advance(const Action& action, Rng& /*rng*/) override {
    const Index sign = action.index() < 2 ? 1 : -1;
    const Index row = std::clamp<Index>(row_ + sign * (action.index() % 2), 0, side - 1);
    const Index column = std::clamp<Index>(column_ + sign * (1 - action.index() % 2), 0, side - 1);
    if (!(column == 3 && row < side - 2) && !(column == 6 && row > 1)) {
      row_ = row;
      column_ = column;
    }
    const bool has_won = row_ == side - 1 && column_ == side - 1;
    return {board(), (has_won ? 1 : 0) - cost_, has_won};
  }

  double cost_;
  Index row_ = 0;
  Index column_ = 0;
};

Experiment in_deep_sea(std::string_view agent, std::string_view rest = "") {
  return load_experiment(
             parse_yaml(fmt::format("{{env: {{type: pixel_deep_sea, size: 12}}, agents: [{}], {}}}",
                                    agent, rest)))
      .experiment;
}

/// The mean return in the last fifth of so many episodes.
double late_return(Environment& env, Agent& agent, Index episodes) {
  Average returns;
  for (Index episode = 0; episode < episodes; ++episode) {
    const double total = play_episode(env, agent).total_reward;
    if (5 * episode >= 4 * episodes) returns.add(total);
  }
  return returns.mean();
}

}  // namespace

TEST_CASE("draws solve deep sea from pixels, and a point estimate that dithers does not") {
  const auto earned = [](std::string_view agent) {
    const Experiment experiment = in_deep_sea(agent);
    Owned<Environment> env = experiment.make_environment();
    env->reset(1);
    return late_return(*env, *experiment.agents[0].make(env->spec(), 1), 300);
  };
  CHECK_GT(earned("lapsrl"), 0.85);
  CHECK_LT(earned("epsilon_greedy"), 0.1);
}

TEST_CASE("they solve it from dense and noisy observations, in other units") {
  MurkySea env(10);
  env.reset(2);
  LaPsrl agent(MlpValues(env.spec()), Greedy());
  CHECK_GT(late_return(env, agent, 300), 850);
}

TEST_CASE("they find the way through a maze, also where each step costs") {
  for (const double cost : {0.0, 0.01}) {
    Maze env(cost);
    LaPsrl agent(MlpValues(env.spec()), Greedy());
    // The shortest way has 28 steps.
    CHECK_GT(late_return(env, agent, 100), 0.95 - 40 * cost);
  }
}

TEST_CASE("a board has a model of values, unless a planner needs dynamics") {
  const auto model_of = [](const Experiment& experiment) {
    Owned<Agent> agent = experiment.agents[0].make(experiment.make_environment()->spec(), 1);
    return std::string(dynamic_cast<PlanningAgent&>(*agent).model().name());
  };
  CHECK(model_of(in_deep_sea("lapsrl")) == "mlp_values");
  CHECK(model_of(in_deep_sea("{type: lapsrl, planner: actor_critic}")) == "mlp_dynamics");
  CHECK(model_of(in_deep_sea("lapsrl", "planner: {updates: 2}")) == "mlp_dynamics");
  const char* named = "{env: acrobot, agents: [lmc_lsvi]}";
  CHECK(model_of(load_experiment(parse_yaml(named)).experiment) == "mlp_values");
  CHECK_FAILS(in_deep_sea("{type: lmc_lsvi, model: mlp_dynamics}"), "must be mlp_values");
}
