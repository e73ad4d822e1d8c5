// The rows of docs/limits.md. Past each, the program exits with status 2 and writes nothing.

#include <fmt/format.h>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace lapsrl::testing {
namespace {

namespace fs = std::filesystem;

/// `pattern` for each number from 1 to `count`, which takes the place of any {0} in it.
std::string repeated(int count, std::string_view pattern, std::string_view separator = ",") {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    text.append(i > 1 ? separator : "").append(fmt::format(fmt::runtime(pattern), i));
  }
  return text;
}

std::string list_of(int count, std::string_view pattern) {
  return fmt::format("[{}]", repeated(count, pattern));
}

struct Attempt {
  ScratchFolder scratch;

  /// The message with which the command is refused.
  std::string refusal(std::vector<std::string> arguments) const {
    const fs::path out = scratch.path() / "out";
    arguments.insert(arguments.end(), {"--out", out});
    const Exit exit = Program(arguments).wait();
    CHECK_MESSAGE(exit.status == 2, exit.err);
    CHECK_FALSE(fs::exists(out));
    return exit.err;
  }

  std::string refusal(const char* command, const std::string& config) const {
    return refusal({command, scratch.write("config.yaml", config)});
  }

  std::string run(std::string_view env, std::string_view agents = "[psrl]",
                  std::string_view rest = "") const {
    return refusal("run", fmt::format("env: {{type: {}}}\nagents: {}\n{}", env, agents, rest));
  }

  std::string sample(const fs::path& data, std::string_view rest = "") const {
    return refusal(
        "sample",
        fmt::format(
            "data: {{path: '{}', target: y}}\nmodel: {{type: linear_regression, noise_std: 1}}\n{}",
            data.string(), rest));
  }

  fs::path wide_file(int features) const {
    return scratch.write("wide.csv", fmt::format("y,{}\n1,{}\n", repeated(features, "x{}"),
                                                 repeated(features, "1")));
  }
};

TEST_CASE_FIXTURE(Attempt, "the limits of an experiment") {
  const char* bandit = "gaussian_bandit";
  const auto agents = [](int count) { return list_of(count, "{{name: a{}, type: random}}"); };
  CHECK_CONTAINS(run(bandit, "[psrl]", "runs: 10000001"), "runs: must be from 1 to 10000000");
  CHECK_CONTAINS(run(bandit, "[psrl]", "episodes: 2e9"), "episodes: must be from 1 to 1000000000");
  CHECK_CONTAINS(run("gaussian_bandit, horizon: 1000001"), "horizon: must be from 1 to 1000000");
  CHECK_CONTAINS(run("gaussian_bandit, noise_std: 1e101"), "from 1e-100 to 1e+100");
  CHECK_CONTAINS(run(bandit, agents(1001)), "from 1 to 1000 agents");
  CHECK_CONTAINS(run(bandit, agents(3), "runs: 1e7"), "runs: times the agents");
  CHECK_CONTAINS(run(bandit, fmt::format("[{{type: psrl, name: {:x<201}}}]", "")),
                 "1 to 200 bytes");
  const std::string config = scratch.write("good.yaml", "{env: lqr, agents: [psrl]}");
  CHECK_CONTAINS(refusal({"run", config, "--jobs", "4097"}), "4096");
  CHECK_CONTAINS(refusal({"run", config, "--set", "env=" + std::string(99, '[')}), "limit of 64");
}

TEST_CASE_FIXTURE(Attempt, "the limits of a sweep") {
  // The environment is not valid, so these two refusals come before any point is built.
  CHECK_CONTAINS(run("none", "[psrl, ucb]", "sweep: {env.arms: " + list_of(1001, "{}") + "}"),
                 "its points times the agents are over 2000");
  CHECK_CONTAINS(run("none", "[psrl]", "sweep: {" + repeated(33, "env.k{}: [1]") + "}"),
                 "has over 32 keys");
  CHECK_CONTAINS(run("gaussian_bandit, means: " + list_of(5000, "0.30000000000000004"), "[random]",
                     "sweep: {env.horizon: " + list_of(2000, "{}") + "}"),
                 "with its defaults written out");
}

TEST_CASE_FIXTURE(Attempt, "the limits of environments") {
  CHECK_CONTAINS(run("gaussian_bandit, arms: 100001"), "from 1 to 100000");
  CHECK_CONTAINS(run("mixture_bandit, components: " + list_of(101, "{{}}")),
                 "from 1 to 100 entries");
  CHECK_CONTAINS(run("linear_bandit, features: 10001"), "from 1 to 10000");
  CHECK_CONTAINS(run("linear_bandit, arms: 1e5, features: 1e4"), "at most 20000000");
  CHECK_CONTAINS(run("lqr, states: 201"), "from 1 to 200");
  CHECK_CONTAINS(run("lqr, B: " + list_of(201, "1")), "from 1 to 200");
  CHECK_CONTAINS(run("tabular_mdp, states: 4000, actions: 1e5"), "cannot hold 4000 states");
  CHECK_CONTAINS(run("river_swim, states: 3000, horizon: 1e6"), "over 1000000 steps");
  CHECK_CONTAINS(run("deep_sea, size: 65"), "from 2 to 64");
  CHECK_CONTAINS(run("neural_mdp, hidden: " + list_of(33, "1")), "over 32 layers");
  CHECK_CONTAINS(run("neural_mdp, hidden: [4097]"), "from 1 to 4096");
  CHECK_CONTAINS(run("neural_mdp, hidden: [4096, 4096]"), "over 10000000 weights");
}

TEST_CASE_FIXTURE(Attempt, "the limits of agents") {
  const char* wide = "linear_bandit, arms: 100, features: 1000";
  CHECK_CONTAINS(run(wide, "[ucb]"), "ucb cannot hold 100 arms");
  CHECK_CONTAINS(run(wide), "linear_arms cannot hold 100 arms with 1001 weights each");
  CHECK_CONTAINS(run(wide, "[{type: lapsrl, model: {type: neural_arms, hidden: [4096, 2048]}}]"),
                 "over 10000000 weights");
  CHECK_CONTAINS(
      run("neural_mdp", "[{type: psrl, model: {type: neural_linear_dynamics, hidden: [4096]}}]"),
      "cannot hold 4 outputs with 4097 weights each");
  const std::string icem = "{type: icem, population: 1e4}";
  const char* plans = "population x horizon x actions";
  CHECK_CONTAINS(run("neural_mdp, actions: 1000", "[{type: oracle, planner: " + icem + "}]"),
                 plans);
  CHECK_CONTAINS(run("neural_mdp, actions: 1000, reference_planner: " + icem, "[random]"), plans);
}

TEST_CASE_FIXTURE(Attempt, "the limits of sample and optimize") {
  CHECK_CONTAINS(sample(wide_file(20), "chains: 1000\ndraws: 1e4"), "chains x draws x parameters");
  CHECK_CONTAINS(sample(wide_file(10'000)), "from 1 to 10000");
  const auto optimize = [&](std::string_view objective, std::string_view rest = "") {
    return refusal("optimize", fmt::format("objective: {{type: {}}}\n{}", objective, rest));
  };
  CHECK_CONTAINS(optimize("double_well", "runs: 100001"), "from 1 to 100000");
  CHECK_CONTAINS(optimize("double_well, dimension: 1e4", "runs: 1e5"), "over 2 GB of results");
  CHECK_CONTAINS(optimize("double_well", "optimizers: " + list_of(1001, "sgld")), "1 to 1000");
  CHECK_CONTAINS(optimize("zero_one, data: {type: massart, samples: 1e8}"), "200000000 cells");
  CHECK_CONTAINS(optimize("zero_one, standardize: true, data: {type: massart, dimension: 2001}"),
                 "limit of 2000 for `standardize`");
}

TEST_CASE_FIXTURE(Attempt, "the limits of files") {
  CHECK_CONTAINS(refusal({"run", "/dev/zero"}), "binary, not text");
  CHECK_CONTAINS(sample("/dev/zero"), "binary, not text");
  const fs::path sparse = scratch.write("sparse.csv", "y\n");
  fs::resize_file(sparse, (1 << 30) + 1);
  CHECK_CONTAINS(sample(sparse), "over the limit of 1073741824 bytes");
  CHECK_CONTAINS(sample(wide_file(100'000)), "limit of 100000 columns");
  // The rows are counted before they are read, so they need not be whole.
  const std::string tall = read_bytes(wide_file(50'000)) + repeated(4000, "1", "\n");
  CHECK_CONTAINS(sample(scratch.write("tall.csv", tall)), "limit of 200000000 cells");
  const std::string ids = repeated(1001, "id{},1", "\n");
  CHECK_CONTAINS(sample(scratch.write("ids.csv", "a,y\n" + ids)), "limit of 1000 categories");
  scratch.write("log.csv", "action,reward\n" + ids);
  CHECK_CONTAINS(refusal("evaluate", "{log: {path: log.csv}, agents: [random]}"),
                 "1001 different actions");
}

}  // namespace
}  // namespace lapsrl::testing
