// A LiveAgent's file.

#include <utility>

#include <lapsrl/agents/live/default_agent.hpp>
#include <lapsrl/agents/live/live_state.hpp>
#include <lapsrl/agents/live/memory_ledger.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/files.hpp>
#include <lapsrl/core/store/database.hpp>

namespace lapsrl {
namespace {

constexpr std::string_view file_kind = "a live agent";

/// What a State is constructed from. A store and its options are left out.
void persist_setup(Archive& archive, BanditProblem& problem, LiveAgentOptions& options,
                   std::string& recipe, Index& most_one_hot) {
  archive("problem", problem);
  archive("window", options.window);
  archive("seed", options.seed);
  archive("discount", options.discount);
  archive("recipe", recipe);
  archive("sparse", options.sparse);
  if (archive.has("most one-hot")) archive("most one-hot", most_one_hot, 1, limits::categories);
  archive("wait", options.wait);
  archive("default reward", options.default_reward);
  archive("max settled", options.max_settled);
  if (archive.has("max pending")) archive("max pending", options.max_pending);
  if (archive.has("min probability")) archive("min probability", options.min_probability);
}

}  // namespace

void LiveAgent::State::persist(Archive& archive) {
  const auto check = [&](const Observation& context) { contexts.check_codes(context); };
  if (auto* const own = dynamic_cast<detail::MemoryLedger*>(ledger.get())) {
    own->persist(archive, check);
  } else {
    detail::MemoryLedger(learner, options).persist(archive, check);
  }
  learner.persist(archive);
}

void LiveAgent::save(const std::filesystem::path& path) const {
  State& state = *state_;
  if (detail::is_sqlite_file(path))
    throw InputError(path.string() +
                     ": this is a database, which saving would replace. A store needs no saving");
  const std::scoped_lock one_at_a_time(state.saving);
  const std::string bytes = Archive::to_bytes(file_kind, [&](Archive& archive) {
    const auto held = state.enter();
    BanditProblem problem = state.learner.problem();
    problem.encoding = state.contexts.given();
    std::string recipe = state.learner.recipe().text;
    Index most_one_hot = state.contexts.most_one_hot();
    persist_setup(archive, problem, state.options, recipe, most_one_hot);
    state.persist(archive);
  });
  write_atomically(path, bytes);
}

LiveAgent LiveAgent::load(const std::filesystem::path& path) {
  return load(path, detail::find_default_factory);
}

LiveAgent LiveAgent::load(const std::filesystem::path& path, const Factory& make) {
  return load(path, [&](const std::string& /*text*/) { return make; });
}

LiveAgent LiveAgent::load(const std::filesystem::path& path,
                          const std::function<Factory(const std::string&)>& find) {
  if (detail::is_sqlite_file(path))
    throw InputError(path.string() +
                     ": this is a database. A store is opened by the option `store`, and save() "
                     "then writes its agent");
  std::unique_ptr<State> state;
  Archive::load(path, file_kind, [&](Archive& archive) {
    BanditProblem problem;
    Options options;
    Recipe recipe;
    Index most_one_hot = limits::categories;  // In a file that does not say.
    persist_setup(archive, problem, options, recipe.text, most_one_hot);
    recipe.make = find(recipe.text);
    state = std::make_unique<State>(std::move(problem), recipe, options, most_one_hot);
    state->persist(archive);
  });
  return LiveAgent(std::move(state));
}

}  // namespace lapsrl
