// Our side of the `decide_` rows of scripts/bench. `decisions NAME` prints the rate of live
// decisions with their updates, and the regret. `decisions NAME FILE` writes the same rounds for
// Vowpal Wabbit, and prints how many there are and what the best policy earns in them.

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/os.h>

#include <lapsrl/core/math.hpp>
#include <lapsrl/experiment/live.hpp>

#include "bench/stopwatch.hpp"

using namespace lapsrl;

namespace {

struct Workload {
  Index arms;
  Index features;
  Index categories;  ///< Of one text feature, in place of numbers.
  Index rounds;
  const char* agent = "{type: lapsrl, sampler: normal_approximation}";
};

/// A context, and what each arm would pay in it.
struct Round {
  Record context;
  std::vector<bool> pays;
};

/// Each arm pays 1 with log odds of mean -1 and deviation 1.5, which are linear in the features.
/// Numbers are N(0, 1). The k-th category has a chance that falls as 1 / k, as those of ids do.
struct Game {
  explicit Game(const Workload& workload) {
    Rng rng(1);
    Matrix weights(workload.arms, std::max(workload.features, workload.categories));
    rng.fill_normal(weights);
    weights *= 1.5 / std::sqrt(static_cast<double>(std::max<Index>(workload.features, 1)));
    std::vector<FeatureEncoding::Source> sources(std::max<Index>(workload.features, 1));
    for (std::size_t j = 0; j < sources.size(); ++j) sources[j].name = fmt::format("x{}", j);
    std::vector<double> popularity;
    for (Index k = 0; k < workload.categories; ++k) {
      sources[0].categories.push_back(fmt::format("c{}", k));
      popularity.push_back(1 / static_cast<double>(k + 1));
    }
    problem.encoding = FeatureEncoding(sources);
    for (Index arm = 0; arm < workload.arms; ++arm) problem.add_arm(std::to_string(arm));

    rounds.resize(workload.rounds);
    for (Round& round : rounds) {
      Vector scores = Vector::Constant(workload.arms, -1);
      for (Index j = 0; j < workload.features; ++j) {
        const double value = rng.normal();
        round.context.add(sources[j].name, value);
        scores += value * weights.col(j);
      }
      if (workload.categories > 0) {
        const Index k = rng.categorical(popularity);
        round.context.add(sources[0].name, sources[0].categories[k]);
        scores += weights.col(k);
      }
      for (const double score : scores) round.pays.push_back(rng.uniform() < sigmoid(score));
      best += round.pays[std::ranges::max_element(scores) - scores.begin()] ? 1 : 0;
    }
  }

  BanditProblem problem{.binary_rewards = true};
  std::vector<Round> rounds;
  double best = 0;
};

void write(const Game& game, const char* path) {
  auto file = fmt::output_file(path);
  for (const auto& [context, pays] : game.rounds) {
    for (std::size_t arm = 0; arm < pays.size(); ++arm)
      file.print("{}:{} ", arm + 1, pays[arm] ? 0 : 1);
    file.print("|");
    for (const auto& [name, value] : context.fields()) {
      const double* number = std::get_if<double>(&value);
      number != nullptr ? file.print(" {}:{:.6f}", name, *number)
                        : file.print(" {}={}", name, std::get<std::string>(value));
    }
    file.print("\n");
  }
  fmt::print(R"({{"rounds": {}, "arms": {}, "best": {}}})"
             "\n",
             game.rounds.size(), game.problem.arms.size(), game.best);
}

void measure(const Game& game, const std::string& config) {
  // As in the peer's cache, names have become features before the timing.
  const FeatureEncoding encoding = make_live_agent(game.problem, config).problem().encoding;
  std::vector<Vector> features;
  features.reserve(game.rounds.size());
  for (const Round& round : game.rounds) features.push_back(encoding.encode(round.context));
  double earned = 0;
  const double rate = bench::rate_of(static_cast<double>(game.rounds.size()), [&] {
    LiveAgent agent = make_live_agent(game.problem, config);
    earned = 0;
    auto next = features.begin();
    for (const auto& [context, pays] : game.rounds) {
      const Decision decision = agent.decide_encoded(*next++);
      const double reward = pays[decision.action] ? 1 : 0;
      agent.learn(decision.id, reward);
      earned += reward;
    }
  });
  fmt::print(R"({{"rate": {:.0f}, "regret": {}}})"
             "\n",
             rate, game.best - earned);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::map<std::string, Workload> workloads = {
      {"decide_dense", {10, 30, 0, 20'000}},
      {"decide_catalogue", {200, 50, 0, 10'000}},
      {"decide_sparse", {10, 0, 5000, 100'000, "bayes_moss"}},
      {"decide_dense_default", {10, 30, 0, 20'000, "bayes_moss"}},
      {"decide_catalogue_default", {200, 50, 0, 10'000, "bayes_moss"}}};
  if (count < 2 || count > 3 || !workloads.contains(arguments[1])) {
    fmt::print(stderr, "Usage: decisions NAME [FILE], where NAME is one of:\n");
    for (const auto& workload : workloads) fmt::print(stderr, "  {}\n", workload.first);
    return 2;
  }
  const Workload& workload = workloads.at(arguments[1]);
  const Game game(workload);
  count == 3 ? write(game, arguments[2]) : measure(game, workload.agent);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
