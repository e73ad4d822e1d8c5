// `store [PROBLEM]`: the default live agent with a store, in the folder for temporary files. Two
// processes decide and learn by events for five seconds. The store is then filled to a million
// decisions with their rewards, and opened. All times are by the wall clock.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/math.hpp>

using namespace lapsrl;

namespace {

constexpr double busy_seconds = 5;
constexpr Index history = 1'000'000;

struct Workload {
  Index arms;
  Index numbers;
  Index users;  ///< Hashed, if there are any.
  bool describes_arms = false;
  bool is_binary = true;
};

/// Rewards depend on the arm, and on the first number or the user.
class Game {
 public:
  Game(const Workload& workload, std::uint64_t seed) : workload_(workload), rng_(seed) {}

  BanditProblem problem() const {
    std::vector<FeatureEncoding::Source> sources(workload_.numbers);
    for (Index j = 0; j < workload_.numbers; ++j) sources[j].name = fmt::format("x{}", j);
    if (workload_.users > 0) sources.push_back({.name = "user", .buckets = workload_.users});
    BanditProblem problem{.encoding = FeatureEncoding(sources),
                          .binary_rewards = workload_.is_binary};
    if (workload_.describes_arms)
      problem.arm_encoding = {{.name = "kind", .categories = {"0", "1", "2", "3"}},
                              {.name = "size"}};
    for (Index arm = 0; arm < workload_.arms; ++arm) {
      problem.add_arm(std::to_string(arm), workload_.describes_arms
                                               ? Record{{"kind", arm % 4}, {"size", std::cos(arm)}}
                                               : Record());
    }
    return problem;
  }

  /// A context, and what its rewards depend on.
  std::pair<Record, double> visit() {
    Record context;
    double taste = 0;
    for (Index j = 0; j < workload_.numbers; ++j)
      context.add(fmt::format("x{}", j), taste = rng_.normal());
    if (workload_.users > 0) {
      const Index user = rng_.index(workload_.users / 2);
      context.add("user", std::to_string(user));
      taste += std::sin(user) / 2;
    }
    return {context, taste};
  }

  double reward(double taste, Index arm) {
    const double score = std::sin(arm) * taste + std::cos(3 * arm) / 2 - 2;
    if (!workload_.is_binary) return score + rng_.normal();
    return rng_.uniform() < sigmoid(score) ? 1 : 0;
  }

 private:
  Workload workload_;
  Rng rng_;
};

double seconds_of(auto work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The time of each decision together with its reward.
std::vector<double> serve(const Workload& workload, const std::filesystem::path& path, int worker) {
  Game game(workload, worker);
  LiveAgent agent(game.problem(), {.store = path});
  std::vector<double> times;
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(busy_seconds);
  Rng names(worker);
  while (std::chrono::steady_clock::now() < end) {
    const std::pair<Record, double> visit = game.visit();
    const std::string event = fmt::format("{:016x}{:016x}", names(), names());
    times.push_back(seconds_of([&] {
      agent.learn(event,
                  game.reward(visit.second, agent.decide(visit.first, {.event = event}).action));
    }));
  }
  return times;
}

void fill(const Workload& workload, const std::filesystem::path& path) {
  Game game(workload, 3);
  LiveAgent agent(game.problem(), {.store = path});
  std::vector<Request> requests(1000);
  std::vector<double> tastes(requests.size());
  std::vector<Feedback> rewards(requests.size());
  while (agent.learned() < history) {
    for (std::size_t k = 0; k < requests.size(); ++k)
      std::tie(requests[k].context, tastes[k]) = game.visit();
    const std::vector<Decision> decisions = agent.decide_batch(requests);
    for (std::size_t k = 0; k < requests.size(); ++k)
      rewards[k] = {decisions[k].id, game.reward(tastes[k], decisions[k].action)};
    agent.learn(rewards);
  }
}

void measure(const std::string& name, const Workload& workload, const std::filesystem::path& path) {
  const pid_t other = fork();
  if (other < 0) throw Error("cannot start a second process");
  std::vector<double> times = serve(workload, path, other == 0 ? 1 : 2);
  if (other == 0) _exit(0);
  int status = 0;
  if (waitpid(other, &status, 0) != other || status != 0) throw Error("the second process failed");
  std::ranges::sort(times);
  Game game(workload, 4);
  const auto rounds = static_cast<double>(LiveAgent(game.problem(), {.store = path}).learned());
  fill(workload, path);
  std::optional<LiveAgent> opened;
  const double opening = seconds_of([&] {
    opened.emplace(game.problem(), LiveAgentOptions{.store = path}).decide(game.visit().first);
  });
  fmt::print("| {} | {:.0f} | {:.2f} | {:.2f} | {:.0f} | {:.1f} | {:.0f} |\n", name,
             rounds / busy_seconds, 1e3 * times[times.size() / 2],
             1e3 * times[times.size() * 99 / 100], 1e3 * times.back(), opening,
             static_cast<double>(std::filesystem::file_size(path)) / 1e6);
  std::fflush(stdout);
}

}  // namespace

int main(int count, char** arguments) try {
  const std::map<std::string, Workload> workloads = {
      {"plain", {10, 0, 0}},
      {"dense", {10, 20, 0}},
      {"linear", {.arms = 10, .numbers = 20, .is_binary = false}},
      {"sparse", {10, 0, 100'000}},
      {"catalogue", {.arms = 100, .numbers = 3, .users = 100'000, .describes_arms = true}}};
  fmt::print(
      "| Problem | Rounds a second | Median, ms | 99th percentile | Slowest | Opening, s | File, "
      "MB |\n"
      "| --- | --- | --- | --- | --- | --- | --- |\n");
  std::fflush(stdout);
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("lapsrl-store-{}", getpid());
  for (const auto& [name, workload] : workloads) {
    if (count > 1 && name != arguments[1]) continue;
    std::filesystem::create_directory(folder);
    measure(name, workload, folder / "store.db");
    std::filesystem::remove_all(folder);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
