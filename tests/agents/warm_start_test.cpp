#include <lapsrl/agents/warm_start.hpp>
#include <lapsrl/experiment/episode.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/configured.hpp"
#include "tests/support/files.hpp"
#include "tests/support/game.hpp"

namespace lapsrl::testing {
namespace {

TransitionLog random_log(Environment& env, Index steps) {
  TransitionStore store(env.spec());
  Rng rng(1);
  TransitionLog log;
  log.truncated.resize(steps);
  Observation observation = env.reset();
  std::vector<Index> rows;
  for (Index i = 0; i < steps; ++i) {
    const Action action = env.spec().action_space.sample(rng);
    const Step step = env.step(action);
    store.push_back(observation, action, step);
    rows.push_back(i);
    log.truncated[i] = step.truncated;
    observation = step.terminated || step.truncated ? env.reset() : step.observation;
  }
  store.gather(rows, log);
  return log;
}

}  // namespace

TEST_CASE("a log takes the place of as much of the warm-up as it covers") {
  const auto is_planned_after = [](Index steps) {
    Owned<Environment> env = environment_from("{type: lqr, horizon: 10}");
    Owned<Agent> agent = agent_from("{type: psrl, warmup_episodes: 3}", env->spec());
    observe_all(*agent, env->spec(), random_log(*env, steps));
    play_episode(*env, *agent);
    return !dynamic_cast<PlanningAgent&>(*agent).parameters().isZero();
  };
  CHECK_FALSE(is_planned_after(29));
  CHECK(is_planned_after(30));
}

TEST_CASE("a policy can be made from a log alone") {
  for (const char* entry : {"lapsrl", "{type: lapsrl, planner: actor_critic}"}) {
    INFO(std::string(entry));
    Owned<Environment> env = environment_from("{type: cartpole, discrete: true}");
    Owned<Agent> agent = agent_from(entry, env->spec());
    observe_all(*agent, env->spec(), random_log(*env, 1500));
    const std::vector<double> returns = evaluate_policy(*env, policy_of(*agent), 5);
    CHECK_GT(std::ranges::min(returns), 100);  // The log's episodes last about 22 steps.
  }
}

TEST_CASE("a log with one bad row is refused whole") {
  Owned<Environment> env = environment_from("river_swim");
  Owned<Agent> agent = agent_from("psrl", env->spec());
  const std::string before = bytes_of(*agent);
  const auto spoiled = [&](auto spoil) {
    TransitionLog log = random_log(*env, 50);
    spoil(log);
    return error_of([&] { observe_all(*agent, env->spec(), log); });
  };
  CHECK_CONTAINS(spoiled([](auto& log) { log.rewards[49] = std::nan(""); }),
                 "transition 49 of the log, counted from 0: the reward is NaN");
  CHECK_CONTAINS(spoiled([](auto& log) { log.rewards[49] = 1e200; }), "transition 49");
  CHECK_CONTAINS(spoiled([](auto& log) { log.actions(7, 0) = 2; }), "from 0 to 1");
  CHECK_CONTAINS(spoiled([](auto& log) { log.truncated.resize(49); }),
                 "50 observations, but 49 flags `truncated`");
  CHECK_CONTAINS(spoiled([](auto& log) { log.next_states.setZero(50, 2); }), "has 2 entries");
  CHECK(bytes_of(*agent) == before);
}

TEST_CASE("a CSV file's transitions are found by the names of their columns") {
  const ScratchFolder scratch;
  const auto read = [&](std::string_view text, const TransitionLogOptions& options = {}) {
    return read_transitions(scratch.write("log.csv", text), options);
  };
  const TransitionLog log = read(
      "note;observation_1;Observation_0;action;reward;next_observation_0;next_observation_1;"
      "terminated\n;2;1;0;0,5;3;4;False\nx;4;3;1;-1,5;5;6;TRUE\n");
  CHECK(log.states == Matrix{{1, 2}, {3, 4}});
  CHECK(log.next_states == Matrix{{3, 4}, {5, 6}});
  CHECK(log.rewards == Vector{{0.5, -1.5}});
  CHECK((!log.terminated[0] && log.terminated[1] && !log.truncated.any()));

  const TransitionLogOptions named{.observation = {"s"},
                                   .action = {"a"},
                                   .reward = "r",
                                   .next_observation = {"t"},
                                   .terminated = "end"};
  CHECK(read("s,a,r,t,end,truncated\n1,0,2,3,0,1\n", named).truncated[0]);
  CHECK_FAILS(read("s,a,r,t,end\n1,0,2,3,2\n", named), "row 2, column 'end': 2 is neither 0 nor 1");
  CHECK_FAILS(read("s,a,r,t,end\n1,0,2,3,0\n1,0,,3,0\n", named),
              "row 3, column 'r': the value is missing");
  CHECK_FAILS(read("s,a,r,t,end\n1,up,2,3,0\n", named), "'up' is not a number");
  CHECK_FAILS(read("s,a,r,t,end\n1,0,2,3,0\n"), "needs a column `terminated`");
  CHECK_FAILS(read("s,a,r,t,terminated\n1,0,2,3,0\n"), "'observation'");
}

}  // namespace lapsrl::testing
