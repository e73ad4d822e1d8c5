#include <numeric>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/optimize/load.hpp>
#include <lapsrl/experiment/optimize/output.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;

namespace {

LoadedOptimization load(const std::string& yaml, const std::filesystem::path& file = "config") {
  return load_optimization(parse_yaml(yaml, file));
}

OptimizationResult run(const std::string& yaml, Index jobs = 1) {
  return run_optimization(load(yaml).optimization, {jobs});
}

const std::string well = "objective: double_well\n";

}  // namespace

TEST_CASE("an optimisation depends on its seed, not on threads or on the other optimisers") {
  const std::string top =
      "runs: 3\nobjective: {type: zero_one, holdout: 0.2, data: {type: massart, samples: 200}}\n"
      "optimizers:\n";
  const std::string sgld = "  - {type: sgld, steps: 200}\n";
  const std::string both = top + "  - {type: langevin, steps: 50}\n" + sgld;
  const OptimizationResult result = run(both);
  CHECK(runs_csv(run(both, 3)) == runs_csv(result));
  CHECK(runs_csv(run(write_yaml(load(both).resolved))) == runs_csv(result));
  CHECK(runs_csv(run(both + "seed: 5\n")) != runs_csv(result));
  CHECK((run(top + sgld).optimizers[0].solutions == result.optimizers[1].solutions));
  // In a run they share the data and the start; between runs they share neither.
  const auto first_value = [&](int k, int r) {
    return result.optimizers[k].optima[r].trace[0].value;
  };
  CHECK(first_value(0, 1) == first_value(1, 1));
  CHECK(first_value(0, 1) != first_value(0, 2));
  CHECK_CONTAINS(summary_csv(result), ",holdout_error_median,angle_degrees_median,");
}

TEST_CASE("a file's solutions are named after its features, and are in its units") {
  const testing::ScratchFolder folder;
  folder.write("d.csv", "run;town;y\n1000,5;a;no\n1010;b;no\n1020;a;yes\n1030;b;yes\n");
  folder.write("one.csv", "a,y\n1,no\n2,no\n");
  const auto load_file = [&](const std::string& name, const std::string& more = "") {
    return load(more + "objective: {type: zero_one, data: {target: y, path: " + name + "}}",
                folder.path() / "config.yaml");
  };
  const LoadedOptimization loaded = load_file("d.csv", "runs: 1\n");
  CHECK(detail::input_files(loaded.resolved).at(0).filename() == "d.csv");
  const OptimizationResult result = run_optimization(loaded.optimization);
  CHECK_CONTAINS(solutions_csv(result),
                 "optimizer,run,objective,run_,town=a,town=b,intercept\nsgld,0,0,");
  const Matrix rows{{1000.5, 1, 0, 1}, {1010, 0, 1, 1}, {1020, 1, 0, 1}, {1030, 0, 1, 1}};
  const Vector signs = (rows * result.optimizers[0].solutions[0]).array().sign();
  CHECK((signs == Vector{{-1, -1, 1, 1}}));

  CHECK_FAILS(load_file("one.csv"), "the target 'y' has only one class, 'no'");
  CHECK_FAILS(load_file("d.csv", "domain: ball\n"), "set `standardize: false`");
  CHECK_FAILS(load_file("d.csv", "start: [0.3]\n"), "set `standardize: false`");
}

TEST_CASE("runs that never hit are censored") {
  const OptimizationResult result = run_optimization(
      load_optimization(read_yaml(testing::source_path("examples/optimize_saddle.yaml")))
          .optimization);
  CHECK_CONTAINS(summary_csv(result),
                 "censored_runs,hitting_time_median,hitting_time_restricted_mean");
  CHECK_CONTAINS(summary_csv(result), "\nsgd,200,0.25,0.25,0.25,200,,1000,");
  const std::vector<Series> curves = hitting_figure(result).panels.at(0).series;
  CHECK(curves.at(0).y.back() == 1);
  CHECK(curves.at(2).x == std::vector<double>{0, 1000});
  CHECK(curves.at(2).y == std::vector<double>{0, 0});
  CHECK(optimization_warnings(result).empty());
}

TEST_CASE("a high rejection rate draws a warning that names its cause") {
  const std::string sgld =
      "optimizers: [{type: sgld, steps: 100, step_size: 1, inverse_temperature: ";
  CHECK_CONTAINS(optimization_warnings(run(well + sgld + "1e6}]")).at(0), "longer than `max_move`");
  CHECK_CONTAINS(
      optimization_warnings(run(well + sgld + "1}]\ndomain: {type: ball, radius: 0.1}")).at(0),
      "for leaving the domain");
}

TEST_CASE("a fault in an optimisation's config is named with its place") {
  CHECK_FAILS(load(well + "domain: {type: box, low: [1], high: [0]}"), "config:2: domain.low");
  CHECK_FAILS(load(well + "start: [5]"), "config:2: start: is not a point of the domain");
  CHECK_FAILS(load(well + "target: {radius: 1}"), "config:2: target: needs either");
  CHECK_FAILS(load(well + "target: {measure: angle, level: 1}"), "has no measure 'angle'");
  CHECK_FAILS(load(well + "optimizers: [sgld, sgld]"), "two optimizers are named 'sgld'");
  CHECK_FAILS(load(well + "optimizers: [{type: sgd, max_move: 1}]"), "max_move: has no effect");
  CHECK_FAILS(load("objective: {type: zero_one, data: {type: masart}}"), "Did you mean 'massart'?");
  CHECK_FAILS(load("objective: {type: zero_one, data: {type: massart, q0: 2}}"),
              "objective.data.q0");
  CHECK_FAILS(load("objective: zero_one"), "needs a `path`");
}

TEST_CASE("an optimisation reports its progress within each search") {
  Optimization optimization =
      load_optimization(parse_yaml("{runs: 2, objective: double_well}")).optimization;
  std::vector<Index> reports;
  run_optimization(optimization, {.jobs = 1},
                   [&](Index thousandths) { reports.push_back(thousandths); });
  CHECK(std::accumulate(reports.begin(), reports.end(), Index{0}) == 2000);
  CHECK(reports.size() > 100);
}
