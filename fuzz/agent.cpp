// The input is a line that names a game of tests/support/saved_games.hpp, or else "live", and then
// the file of a saved agent. It gets a valid length and checksum, and is loaded and played.

#include <lapsrl/experiment/live.hpp>

#include "fuzz/archives.hpp"
#include "fuzz/harness.hpp"
#include "tests/support/saved_games.hpp"

namespace lapsrl::fuzz {
namespace {

using namespace testing;

/// Each game by its name, stopped before an act().
std::map<std::string, Game, std::less<>>& started_games() {
  static auto started = [] {
    std::map<std::string, Game, std::less<>> all;
    for (const auto& [name, rules, remade] : games::samples()) {
      all.try_emplace(name, rules).first->second.advance_to_act(games::sample_calls);
    }
    return all;
  }();
  return started;
}

/// Forged data may make a chain diverge, so each call may throw an Error.
void check_agent(const Game& game, const std::string& bytes) {
  auto agent = unless_refused<Error>([&] {
    Owned<Agent> loaded = game.new_agent();
    load_bytes(*loaded, bytes);
    return loaded;
  });
  if (!agent) return;
  Agent& loaded = **agent;
  if (const auto saved = unless_refused<Error>([&] { return bytes_of(loaded); })) {
    Owned<Agent> twin = game.new_agent();
    load_bytes(*twin, *saved);
    require(lasting_values(bytes_of(*twin)) == lasting_values(*saved), "what is saved loads whole");
  }
  for (int episode = 0; episode < 2; ++episode) {
    unless_refused<Error>([&] {
      if (episode > 0) loaded.begin_episode();
      const Action action = loaded.act(game.observation());
      require(action.vector().allFinite(), "an action is finite");
      loaded.observe(game.observation(), action, {game.observation(), 1});
      return true;
    });
  }
}

void check_live_agent(const std::string& bytes) {
  auto agent = unless_refused([&] { return load_live_agent(scratch().write("live", bytes)); });
  if (!agent) return;
  unless_refused<Error>([&] {
    const BanditProblem problem = agent->problem();
    const Decision decision = agent->decide_encoded(Vector::Ones(problem.encoding.size()));
    require(problem.arms.at(decision.action) == decision.arm, "a decision names its arm");
    for (const DecisionId id : agent->pending()) agent->learn(id, 1);
    require(agent->pending().empty(), "every pending decision can be learned");
    return true;
  });
}

}  // namespace

std::string mutated(std::string_view input, Rng& rng) {
  const std::size_t start = input.find('\n') + 1;
  const std::string bytes(input.substr(start));
  if (entries_of(bytes).empty() || rng.uniform() < 0.002) {
    // The caches in the kept samples are of another release, and would be skipped.
    auto& [name, game] =
        *std::next(started_games().begin(), rng.index(std::ssize(started_games())));
    return fmt::format("{}\n{}", name, bytes_of(game.agent()));
  }
  return std::string(input.substr(0, start)).append(mutated_archive(bytes, rng));
}

void check_input(std::string_view input) {
  const std::string_view name = input.substr(0, input.find('\n'));
  if (input.size() < name.size() + 33) return;
  const std::string bytes = sealed(std::string(input.substr(name.size() + 1)));
  const auto game = started_games().find(name);
  if (game == started_games().end()) return check_live_agent(bytes);
  check_agent(game->second, bytes);
}

}  // namespace lapsrl::fuzz
