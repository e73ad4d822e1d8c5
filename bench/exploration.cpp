// What the default agent costs where it learns dynamics with a network.

#include <ctime>

#include <fmt/format.h>
#include <sys/resource.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/load.hpp>

using namespace lapsrl;

namespace {

/// The processor time of one run, without the reference of its regret.
double seconds(std::string_view options, Index episodes) {
  const std::string config = fmt::format("{{env: {{type: {}}}, agents: [lapsrl]}}", options);
  const Experiment experiment = load_experiment(parse_yaml(config)).experiment;
  Owned<Environment> env = experiment.make_environment();
  env->reset(1);
  Owned<Agent> agent = experiment.agents[0].make(env->spec(), 1);
  const std::clock_t start = std::clock();
  for (Index episode = 0; episode < episodes; ++episode) play_episode(*env, *agent);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void print_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("\nPeak memory so far: {} MB\n\n", usage.ru_maxrss / 1024);
}

}  // namespace

int main() {
  fmt::print("| Environment | 20 episodes |\n| --- | --- |\n");
  for (const char* env : {"windy_cliff", "mountain_car", "discrete_mountain_car", "pendulum",
                          "acrobot", "sparse_pendulum", "reacher", "cartpole_swingup"}) {
    fmt::print("| `{}` | {:.1f} s |\n", env, seconds(env, 20));
  }
  print_peak_memory();

  fmt::print("| Horizon | 6 episodes of `sparse_pendulum` |\n| --- | --- |\n");
  for (const Index horizon : {400, 1600, 6400}) {
    fmt::print("| {} | {:.1f} s |\n", horizon,
               seconds(fmt::format("sparse_pendulum, horizon: {}", horizon), 6));
  }
  print_peak_memory();
}
