// Usage: contextual_bandits [ENV...]
// The regret of 2,000 rounds, and the time of one, on the wheel or on environments as a config has
// them, such as '{type: dataset_bandit, data: {path: satellite.csv, target: classes}}'.

#include <ctime>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/runner.hpp>

using namespace lapsrl;

namespace {

constexpr Index runs = 20;
constexpr Index rounds = 2000;

Experiment experiment_of(std::string_view env, std::string_view agent) {
  const std::string config = fmt::format(
      "{{seed: 7, runs: {}, episodes: {}, env: {}, agents: [{}]}}", runs, rounds, env, agent);
  return load_experiment(parse_yaml(config)).experiment;
}

void print_row(std::string_view env, std::string_view agent) {
  const Experiment experiment = experiment_of(env, agent);
  const std::clock_t start = std::clock();
  const Results results = run_experiment(experiment, {{.jobs = 1}});
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("| `{}` | {:.0f} | {:.3g} |\n", agent, results.agents[0].score_curve.back().value,
             1e6 * seconds / (runs * rounds));
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> envs(argv + 1, argv + argc);
  if (envs.empty()) envs.emplace_back("wheel_bandit");
  for (const std::string& env : envs) {
    fmt::print("{}\n\n| Agent | Regret | A round, µs |\n| --- | --- | --- |\n", env);
    print_row(env, "{type: psrl, model: linear_arms}");
    if (experiment_of(env, "random").make_environment()->spec().binary_rewards) {
      print_row(env, "{type: lapsrl, model: logistic_arms}");
      print_row(env, "{type: lapsrl, model: logistic_arms, sampler: normal_approximation}");
    }
    print_row(env, "{type: lapsrl, model: neural_arms}");
    fmt::print("\n");
  }
}
