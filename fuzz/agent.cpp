// The input is a line that names a game of tests/support/saved_games.hpp, or else "live", and then
// the file of a saved agent. It gets a valid length and checksum, and is loaded and played.

#include <lapsrl/experiment/live.hpp>

#include "fuzz/harness.hpp"
#include "fuzz/mutator.hpp"
#include "tests/support/forgery.hpp"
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

/// Gives a value other bytes, or removes an entry, and corrects the lengths around it.
void reshape(std::string& bytes, const std::vector<SavedEntry>& entries, Rng& rng) {
  const SavedEntry& entry = entries[rng.index(std::ssize(entries))];
  const bool removes = entry.type == section_type || rng.uniform() < 0.1;
  const std::size_t start = removes ? entry.start : entry.content;
  std::string content = bytes.substr(start, entry.end - start);
  const std::size_t old_size = content.size();
  if (removes) {
    content.clear();
  } else {
    content = mutated_bytes(content);
    const std::size_t size = content.size();
    content.resize(rng.uniform() < 0.5 ? old_size : entry.type == 3 ? size : size / 8 * 8);
  }
  for (const SavedEntry& outer : entries) {
    if (outer.start > entry.start || outer.end < entry.end) continue;
    detail::put_word(outer.end - outer.content - old_size + content.size(),
                     &bytes[outer.content - 8]);
  }
  bytes.replace(start, old_size, content);
}

}  // namespace

/// Random bytes would nearly always break a length, so this changes one entry at a time.
std::string mutated(std::string_view input, Rng& rng) {
  const std::size_t start = input.find('\n') + 1;
  std::string bytes(input.substr(start));
  const std::vector<SavedEntry> entries = entries_of(bytes);
  if (entries.empty() || rng.uniform() < 0.002) {
    // The caches in the kept samples are of another release, and would be skipped.
    auto& [name, game] =
        *std::next(started_games().begin(), rng.index(std::ssize(started_games())));
    return fmt::format("{}\n{}", name, bytes_of(game.agent()));
  }
  (rng.uniform() < 0.5 ? mutate : reshape)(bytes, entries, rng);
  return std::string(input.substr(0, start)).append(bytes);
}

void check_input(std::string_view input) {
  const std::string_view name = input.substr(0, input.find('\n'));
  if (input.size() < name.size() + 33) return;
  std::string bytes(input.substr(name.size() + 1));
  detail::put_word(bytes.size(), &bytes[16]);
  const auto game = started_games().find(name);
  if (game == started_games().end()) return check_live_agent(resealed(bytes));
  check_agent(game->second, resealed(bytes));
}

}  // namespace lapsrl::fuzz
