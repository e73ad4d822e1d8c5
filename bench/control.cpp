// How the cost of an episode of LaPSRL, under the default sampler, grows with the data.

#include <ctime>

#include <fmt/format.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/experiment/run/run.hpp>

using namespace lapsrl;

namespace {

/// The processor time of a run, as a mean over `runs`.
double seconds(std::string_view env, Index runs, Index episodes) {
  const std::string config =
      fmt::format("{{episodes: {}, env: {}, agents: [lapsrl]}}", episodes, env);
  const Experiment experiment = load_experiment(parse_yaml(config)).experiment;
  const std::clock_t start = std::clock();
  for (Index run = 0; run < runs; ++run) {
    const RunResult result = play_run(experiment, experiment.agents[0], run);
    if (result.failure) throw Error(*result.failure);
  }
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(runs);
}

}  // namespace

int main() {
  struct Problem {
    const char* env;
    Index runs;
  };
  fmt::print("| Environment | 200 episodes | 2,000 episodes | Ratio per episode |\n");
  fmt::print("| --- | --- | --- | --- |\n");
  for (const auto [env, runs] :
       {Problem{"lqr", 10}, Problem{"{type: lqr, states: 20, inputs: 10}", 1},
        Problem{"cartpole", 1}, Problem{"river_swim", 3}}) {
    const double brief = seconds(env, runs, 200);
    const double lengthy = seconds(env, runs, 2000);
    fmt::print("| `{}` | {:.3f} s | {:.3f} s | {:.2f} |\n", env, brief, lengthy,
               lengthy / brief / 10);
  }
}
