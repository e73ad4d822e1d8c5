// Tasks whose reward a random or a short-sighted agent never finds.

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/run/load.hpp>
#include <lapsrl/experiment/run/runner.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

TEST_CASE("LaPSRL learns to drive up the mountain in three episodes") {
  // The goal pays 100, and nothing else pays.
  const Results results = run_experiment(
      load_experiment(parse_yaml("{runs: 3, episodes: 4, env: {type: mountain_car, horizon: 200}, "
                                 "planner: value_search, agents: [lapsrl, random]}"))
          .experiment);
  for (Index run = 0; run < 3; ++run) {
    CHECK(results.agents[0].run_returns.at(run).back() > 80);
    CHECK(results.agents[1].run_returns.at(run).back() < 0);
  }
}
