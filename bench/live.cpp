// `live [AGENT]`: the time of a live decision and its update, as the history grows. The agent plays
// a linear_bandit with 10 arms and 20 features from the start, and the last 2,000 rounds before
// each size are timed.

#include <algorithm>
#include <chrono>
#include <numeric>

#include <fmt/format.h>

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

void measure(const std::string& agent_config) {
  constexpr std::size_t timed = 2000;
  // Weights of this size give log odds of deviation 1.5, so the rewards stay uncertain.
  LinearBandit env({.arms = arms,
                    .features = features,
                    .prior = Gaussian({.std = 0.33}),
                    .rewards = RewardLink::logistic});
  LiveAgent agent = make_live_agent(problem(), agent_config);
  std::vector<double> times;
  for (const std::size_t size : {10'000, 100'000}) {
    while (times.size() < size) {
      const Vector context = env.reset().vector();
      const auto start = std::chrono::steady_clock::now();
      const Decision decision = agent.decide_encoded(context);
      agent.learn(decision.id, env.step(decision.action).reward);
      times.push_back(
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
              .count());
    }
    std::vector<double> last(times.end() - timed, times.end());
    std::ranges::sort(last);
    const auto later = std::span(times).last(size / 2);
    fmt::print("| `{}` | {} | {:.3f} | {:.3f} | {:.3f} | {:.1f} |\n", agent_config, size,
               last[timed / 2], last[timed * 99 / 100],
               std::reduce(later.begin(), later.end()) / static_cast<double>(later.size()),
               std::ranges::max(later));
    std::fflush(stdout);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  fmt::print(
      "| Agent | Observations | Median, ms | 99th percentile | Mean of the later half | Its "
      "longest |\n| --- | --- | --- | --- | --- | --- |\n");
  measure(count > 1 ? arguments[1] : "{type: lapsrl, model: logistic_arms}");
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
