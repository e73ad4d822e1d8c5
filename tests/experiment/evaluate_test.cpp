#include <fmt/format.h>

#include <lapsrl/core/data/table.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/evaluate/load.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/loader/agent_loader.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// A uniform log without contexts, in which "a" pays 0.2 and "b" pays 0.7.
std::string coin_log() {
  Rng rng(1);
  std::string text = "action,reward\n";
  for (int row = 0; row < 4000; ++row) {
    const bool b = rng.index(2) == 1;
    text += fmt::format("{},{:d}\n", b ? "b" : "a", rng.uniform() < (b ? 0.7 : 0.2));
  }
  return text;
}

}  // namespace

TEST_CASE("one agent loads from its node, and its resolved node loads to itself") {
  const EnvSpec spec = BanditProblem{.arms = {"a", "b"}, .binary_rewards = true}.spec();
  const auto loaded = detail::configure_agent(parse_yaml("lapsrl"), spec);
  CHECK(loaded.resolved.at("model").at("type").value == "bernoulli_arms");
  const std::string yaml = write_yaml(loaded.resolved);
  CHECK(write_yaml(detail::configure_agent(parse_yaml(yaml), spec).resolved) == yaml);
  Owned<Agent> agent = loaded.entry.make(spec, 1);
  agent->begin_episode();
  CHECK(spec.action_space.contains(agent->act({})));
  CHECK_FAILS(detail::configure_agent(parse_yaml("oracle"), spec), "needs the ground truth");
}

TEST_CASE("lapsrl evaluate compares agents with the logging policy, and repeats from its config") {
  const ScratchFolder folder;
  folder.write("log.csv", coin_log());
  const auto config = folder.write(
      "coins.yaml", "log: {path: log.csv}\nagents: [psrl, {name: '=1+1', type: random}]\n");
  const auto out = folder.path() / "out";
  const Exit done = Program({"evaluate", config, "--out", out}).wait();
  REQUIRE(done.status == 0);
  CHECK_CONTAINS(done.out, "(logged)");
  CHECK_CONTAINS(done.err, "the chance 1/2");

  const Table table = read_table(out / "summary.csv");
  CHECK(table.columns[0].text(2) == "'=1+1");
  const std::vector<double>& values = table.columns[table.find("self_normalized")].values;
  const double tolerance = 4 * 0.5 / std::sqrt(2000);
  CHECK_NEAR(values[0], 0.45, tolerance);
  CHECK_NEAR(values[1], 0.7, tolerance);
  CHECK_NEAR(values[2], 0.45, tolerance);

  const auto again = folder.path() / "again";
  CHECK(Program({"evaluate", out / "config.yaml", "--out", again, "--jobs", "1"}).wait().status ==
        0);
  CHECK(read_bytes(again / "summary.csv") == read_bytes(out / "summary.csv"));
  CHECK(Program({"check", config}).wait().out == read_bytes(out / "config.yaml"));
  CHECK(Program({"evaluate", config, "--out", out}).wait().status == 2);
}

TEST_CASE("a bad config for lapsrl evaluate names its line and cause") {
  const ScratchFolder folder;
  folder.write("log.csv", coin_log());
  const auto parse = [&](std::string_view rest) {
    return parse_yaml(fmt::format("log: {{path: log.csv}}\n{}", rest), folder.path() / "c.yaml");
  };
  CHECK_FAILS(load_evaluation(parse("agents: [oracle]")), "c.yaml:2");
  CHECK_FAILS(load_evaluation(parse("agents: [ucb]\ntrain_share: 1")), "c.yaml:3: train_share");
  CHECK_FAILS(load_evaluation(parse("agents: [ucb]\nlern: false")), "Did you mean 'learn'?");
  CHECK_FAILS(load_evaluation(parse("agents: [{name: (logged), type: ucb}]")), "own policy");
  CHECK_CONTAINS(load_evaluation(parse("agents: [ucb]\nlearn: false")).warnings.back(),
                 "never see any data");
  CHECK_FAILS(load_experiment(parse("agents: [ucb]")), "a config for `lapsrl evaluate`");
}
