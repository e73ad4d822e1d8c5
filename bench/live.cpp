// `live [AGENT]`: the time of a live decision and its update, as the history grows. The agent plays
// a linear_bandit with 10 arms and 20 features from the start, and the last 2,000 rounds before
// each size are timed. So are 200 more decisions, with a propensity and without.

#include <algorithm>
#include <chrono>

#include <fmt/format.h>
#include <sys/resource.h>

#include <lapsrl/core/priors.hpp>
#include <lapsrl/envs/linear_bandit.hpp>
#include <lapsrl/experiment/live.hpp>

using namespace lapsrl;

namespace {

constexpr Index arms = 10;
constexpr Index features = 20;

BanditProblem problem() {
  BanditProblem named{.binary_rewards = true};
  std::vector<FeatureEncoding::Source> sources(features);
  for (Index i = 0; i < arms; ++i) named.arms.push_back(fmt::format("arm {}", i));
  for (Index j = 0; j < features; ++j) sources[j].name = fmt::format("x{}", j);
  named.encoding = FeatureEncoding(sources);
  return named;
}

double microseconds_of(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

void measure(const std::string& agent_config) {
  constexpr std::size_t timed = 2000;
  // Weights of this size give log odds of deviation 1.5, so the rewards stay uncertain.
  LinearBandit env({.arms = arms,
                    .features = features,
                    .prior = Gaussian({.std = 0.33}),
                    .rewards = RewardLink::logistic});
  LiveAgent agent = make_live_agent(problem(), agent_config);
  const auto decisions = [&](bool propensity) {
    return microseconds_of([&] {
      for (int k = 0; k < 200; ++k)
        agent.discard(agent.decide_encoded(env.reset().vector(), {.propensity = propensity}).id);
    });
  };
  std::vector<double> times;
  for (const std::size_t size : {10'000, 100'000}) {
    while (times.size() < size) {
      const Vector context = env.reset().vector();
      times.push_back(microseconds_of([&] {
        const Decision decision = agent.decide_encoded(context);
        agent.learn(decision.id, env.step(decision.action).reward);
      }));
    }
    std::vector<double> last(times.end() - timed, times.end());
    std::ranges::sort(last);
    fmt::print("| `{}` | {} | {:.1f} | {:.1f} | {:.1f} | {:.0f} |\n", agent_config, size,
               last[timed / 2], last[timed * 99 / 100], decisions(true) / decisions(false),
               peak_megabytes());
    std::fflush(stdout);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  fmt::print(
      "| Agent | Observations | Median, µs | 99th percentile | A propensity, in decisions | Peak "
      "memory, MB "
      "|\n| --- | --- | --- | --- | --- | --- |\n");
  measure(count > 1 ? arguments[1] : "bayes_moss");
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
