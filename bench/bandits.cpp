// The time of the demo's experiment, and how time and memory grow with the episodes.

#include <chrono>

#include <fmt/format.h>
#include <sys/resource.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/runner.hpp>

using namespace lapsrl;

namespace {

double seconds(const ConfigNode& config, Index jobs) {
  const Experiment experiment = load_experiment(config).experiment;
  const auto start = std::chrono::steady_clock::now();
  run_experiment(experiment, {{.jobs = jobs}});
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double seconds(std::string_view env, std::string_view agent, Index runs, Index episodes) {
  return seconds(parse_yaml(fmt::format(
                     "{{runs: {}, episodes: {}, env: {{type: {}, arms: 10}}, agents: [{}]}}", runs,
                     episodes, env, agent)),
                 1);
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace

int main() {
  for (const Index runs : {100, 1000}) {
    seconds("gaussian_bandit", "psrl", runs, 20'000);
    fmt::print("Peak memory after {} runs of 20000 episodes: {:.1f} MB\n", runs, peak_megabytes());
  }
  fmt::print("The demo's experiment on two threads: {:.1f} s\n\n",
             seconds(read_yaml(LAPSRL_SOURCE_DIR "/examples/gaussian_bandit.yaml"), 2));

  constexpr Index runs = 20;
  fmt::print(
      "| Ten arms | Agent | 2,000 episodes | 20,000 episodes | Ratio |\n| --- | --- | --- | --- | "
      "--- |\n");
  for (const char* env : {"gaussian_bandit", "bernoulli_bandit", "mixture_bandit"}) {
    for (const char* agent : {"psrl", "lapsrl"}) {
      const double brief = seconds(env, agent, runs, 2000) / runs;
      const double lengthy = seconds(env, agent, runs, 20'000) / runs;
      fmt::print("| `{}` | `{}` | {:.1f} ms | {:.1f} ms | {:.1f} |\n", env, agent, 1e3 * brief,
                 1e3 * lengthy, lengthy / brief);
    }
  }
}
