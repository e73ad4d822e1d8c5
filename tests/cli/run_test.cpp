// The program as a process: killed, interrupted, out of disk, and beside others of its kind.

#include <chrono>
#include <csignal>
#include <list>
#include <thread>

#include <fmt/format.h>

#include <lapsrl/core/data/table.hpp>
#include <lapsrl/core/random.hpp>
#include <lapsrl/experiment/folder/results_folder.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace lapsrl::testing {
namespace {

namespace fs = std::filesystem;

struct Workspace {
  ScratchFolder scratch;
  fs::path out = scratch.path() / "out";
  fs::path config = scratch.write("config.yaml", R"(
runs: 150
episodes: 300
env: gaussian_bandit
agents: [psrl, lapsrl]
)");

  std::vector<std::string> run(std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"run", config, "--out", out});
    return more;
  }

  std::string curves() const { return read_bytes(out / "curves.csv"); }

  std::string unbroken_curves() const {
    const fs::path other = scratch.path() / "unbroken";
    REQUIRE_EQ(Program({"run", config, "--out", other, "--jobs", "1"}).wait().status, 0);
    return read_bytes(other / "curves.csv");
  }

  Index finished_runs() const {
    if (!fs::exists(out / "manifest.yaml")) return 0;
    const Results results = read_results(out);
    return results.agents[0].runs + results.agents[1].runs;
  }

  std::uintmax_t stored_bytes() const {
    std::uintmax_t bytes = 0;
    std::error_code error;
    for (const auto& file : fs::directory_iterator(out / "runs", error)) {
      if (file.path().extension() == ".csv") bytes += file.file_size();
    }
    return bytes;
  }

  /// Returns once more than `bytes` of runs are stored.
  void await(std::uintmax_t bytes) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (stored_bytes() <= bytes && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    REQUIRE_GT(stored_bytes(), bytes);
  }
};

TEST_CASE_FIXTURE(Workspace, "twenty kills at random moments change no byte of the curves") {
  config = scratch.write("long.yaml", R"(
runs: 200
episodes: 4000
env: gaussian_bandit
agents: [psrl, lapsrl]
)");
  Rng rng(1);
  Index finished = 0;
  for (int kills = 0; kills < 20; ++kills) {
    Program program(run({"--jobs", "2"}));
    // Half of the kills fall in the start-up, and half among the runs.
    if (kills % 2 == 1) await(stored_bytes());
    std::this_thread::sleep_for(std::chrono::microseconds(rng.index(6000)));
    program.signal(SIGKILL);
    REQUIRE_EQ(program.wait().status, -SIGKILL);
    const Index before = std::exchange(finished, finished_runs());
    CHECK_GE(finished, before);
  }
  CHECK_GT(finished, 0);
  const Exit last = Program(run()).wait();
  CHECK_EQ(last.status, 0);
  CHECK_CONTAINS(last.err, fmt::format("and {} kept", finished));
  CHECK(curves() == unbroken_curves());
}

TEST_CASE_FIXTURE(Workspace, "Ctrl-C gives status 130 and keeps the finished runs") {
  Program program(run({"--set", "runs=100000"}));
  await(0);
  program.signal(SIGINT);
  CHECK_EQ(program.wait().status, 130);
  CHECK_GT(finished_runs(), 0);
}

TEST_CASE_FIXTURE(Workspace, "a full disk is status 1, and the same command then finishes") {
  const Exit full = Program(run(), 100'000).wait();
  CHECK_EQ(full.status, 1);
  CHECK_CONTAINS(full.err, "could not write");
  CHECK_GT(finished_runs(), 0);
  CHECK_EQ(Program(run()).wait().status, 0);
  CHECK(curves() == unbroken_curves());
}

TEST_CASE_FIXTURE(Workspace, "programs that start at once on one folder play each run once") {
  std::list<Program> programs;
  for (const char* shard : {"0/3", "1/3", "1/3", "2/3", "0/1", "0/1"}) {
    programs.emplace_back(run({"--shard", shard}));
  }
  for (Program& program : programs) CHECK_EQ(program.wait().status, 0);
  CHECK(curves() == unbroken_curves());
  Index rows = 0;
  for (const auto& file : fs::directory_iterator(out / "runs")) {
    rows += std::ranges::count(read_bytes(file), '\n') - 1;
  }
  CHECK_EQ(rows, 300);
}

TEST_CASE_FIXTURE(Workspace, "a report names the runs that a shard left to others") {
  REQUIRE_EQ(Program(run({"--shard", "0/3"})).wait().status, 0);
  const Exit report = Program({"report", out}).wait();
  CHECK_EQ(report.status, 0);
  CHECK_CONTAINS(report.err, "psrl: 100 of 150 runs are missing: 1-2, 4-5");
}

TEST_CASE_FIXTURE(Workspace, "bad arguments are status 2 and write nothing") {
  const std::vector<std::vector<std::string>> commands = {
      run({"--shard", "3/3"}),
      run({"--shard", "1/2", "--overwrite"}),
      run({"--jobs", "0"}),
      run({"--set", "agents.lapsrl.sampler={type: sarah_ld, schedule: theory}", "--set",
           "episodes=1e6"}),
      {"report", out},
      {"replay", config, "--agent", "psrl", "--run", "150"},
      {"replay", config, "--agent", "psr", "--run", "0"},
      {"plot", scratch.path(), "--out", out / "study.svg"},
      {"run", config, "--out", scratch.path(), "--overwrite"},
      {"run", config, "--out", config / "below"}};
  for (const auto& command : commands) {
    const Exit exit = Program(command).wait();
    CHECK_MESSAGE(exit.status == 2, command.back(), ": ", exit.err);
    CHECK_FALSE(fs::exists(out));
  }
}

TEST_CASE_FIXTURE(Workspace, "a failed run is status 1, with the command that repeats it") {
  const Exit failed =
      Program(run({"--set",
                   "agents.lapsrl.sampler={type: ula, schedule: fixed, step_size: 1e90, "
                   "steps: 50}"}))
          .wait();
  CHECK_EQ(failed.status, 1);
  CHECK_CONTAINS(failed.err, "config.yaml --agent=lapsrl --run=0");
  CHECK_EQ(finished_runs(), 150);
  const Exit replay = Program({"replay", out / "config.yaml", "--agent=lapsrl", "--run=0"}).wait();
  CHECK_EQ(replay.status, 1);
  CHECK_CONTAINS(replay.err, read_results(out).agents[1].failures.at(0).cause);
}

TEST_CASE_FIXTURE(Workspace, "replay writes how a network predicted each episode") {
  const Exit replay =
      Program({"replay", config, "--agent=lapsrl", "--run=0", "--out", out,
               "--set=env={type: pendulum, horizon: 10}", "--set=episodes=5",
               "--set=agents=[{type: lapsrl, model: {hidden: [4]}}]", "--set=planner=icem"})
          .wait();
  REQUIRE_EQ(replay.status, 0);
  Table predictions = read_table(out / "predictions.csv");
  CHECK(predictions.take("episode").values == std::vector<double>{3, 4, 5});
  for (const double difference : predictions.take("draw_difference").values) CHECK(difference > 0);
}

TEST_CASE_FIXTURE(Workspace, "replay writes the steps and draws of the very run") {
  const std::vector<std::string> plain = {"replay", config, "--agent=lapsrl", "--run=3"};
  std::vector<std::string> traced = plain;
  traced.insert(traced.end(), {"--out", out});
  const Exit replay = Program(traced).wait();
  CHECK_EQ(replay.out, Program(plain).wait().out);

  Table steps = read_table(out / "steps.csv");
  CHECK(steps.take("reward").values == parse_table(replay.out, "curve").take("return").values);
  const std::vector<double> arms = steps.take("action_0").values;
  const Table draws = read_table(out / "draws.csv");
  REQUIRE_EQ(draws.rows(), 300);
  for (Index row = 0; row < draws.rows(); ++row) {
    const auto means = std::span(draws.columns).subspan(2);
    const auto best =
        std::ranges::max_element(means, {}, [&](const Column& arm) { return arm.values[row]; });
    REQUIRE(static_cast<double>(best - means.begin()) == arms[row]);
  }
  CHECK_EQ(Program(traced).wait().status, 2);
}

TEST_CASE_FIXTURE(Workspace, "the report shows each of the first runs") {
  REQUIRE_EQ(Program(run({"--set", "runs=21"})).wait().status, 0);
  const AgentResults agent = read_results(out).agents[0];
  REQUIRE_EQ(agent.run_returns.size(), 20);
  CHECK_EQ(agent.run_episodes.at(1), 5);  // The mean of 4, 5 and 6.
  const std::vector<double> returns =
      parse_table(Program({"replay", config, "--agent=psrl", "--run=7"}).wait().out, "curve")
          .take("return")
          .values;
  CHECK_NEAR(agent.run_returns[7].at(1), (returns[3] + returns[4] + returns[5]) / 3, 1e-12);
  CHECK_CONTAINS(read_bytes(out / "runs.svg"), "first 20 runs");
}

TEST_CASE_FIXTURE(Workspace, "replay gives the curve that run stored") {
  REQUIRE_EQ(Program(run({"--set", "runs=1"})).wait().status, 0);
  const Exit replay = Program({"replay", out / "config.yaml", "--agent=lapsrl", "--run=0"}).wait();
  CHECK_CONTAINS(replay.out,
                 fmt::format("\n300,{},", read_results(out).agents[1].score->mean.value));
}

}  // namespace
}  // namespace lapsrl::testing
