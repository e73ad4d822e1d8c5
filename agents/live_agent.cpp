#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/detail/phrases.hpp>
#include <lapsrl/core/files.hpp>
#include <lapsrl/core/rows.hpp>

namespace lapsrl {
namespace {

constexpr std::string_view file_kind = "a live agent";
/// No built-in agent refuses a feature of this size, so a checked batch is learned whole.
constexpr double largest_value = 1e30;

Step outcome(const Observation& context, double reward) {
  return {.observation = context, .reward = reward, .truncated = true};
}

}  // namespace

struct LiveAgent::State {
  /// A decision that awaits its reward.
  struct Choice {
    Observation context;
    Index action = 0;
  };

  State(BanditProblem given, const Recipe& recipe, const Options& chosen)
      : problem(std::move(given)),
        options(validated(chosen)),
        text(recipe.text),
        agent(recipe.make ? recipe.make(problem.spec(), options.seed)
                          : throw InputError("the agent's factory is empty")),
        remembered(problem.encoding.size() + 2) {
    if (options.window && !agent->can_forget()) {
      throw OptionError("window", "needs an agent and a model that can forget, and these cannot");
    }
  }

  Index features() const { return remembered.length() - 2; }
  Index arms() const { return std::ssize(problem.arms); }

  void check_features(const Observation& context) const {
    if (context.size() != features()) {
      throw InputError(fmt::format("the context has {} features, but the problem has {}",
                                   context.size(), features()));
    }
    for (Index j = 0; j < context.size(); ++j) {
      if (std::abs(context[j]) <= largest_value) continue;
      throw InputError(
          fmt::format("the feature {} is {}, but must be finite and at most {} in size",
                      quote(problem.encoding.feature_names()[j]), context[j], largest_value));
    }
  }

  /// `whose` and `number` name the reward in a message. Requires the lock.
  void check_reward(double reward, std::string_view whose, std::uint64_t number) const {
    if (problem.binary_rewards ? reward != 0 && reward != 1
                               : !(std::abs(reward) <= largest_value)) {
      throw InputError(fmt::format(
          "the reward of {} {} is {}, but must be {}", whose, number, reward,
          problem.binary_rewards ? "0 or 1"
                                 : fmt::format("finite and at most {} in size", largest_value)));
    }
    try {
      agent->check_reward(reward);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the reward of {} {}: {}", whose, number, error.what()));
    }
  }

  void check_pending(DecisionId id) const {
    if (pending.contains(id)) return;
    throw InputError(id == 0 || id >= next_id
                         ? fmt::format("the id {} is unknown: no decision has been given it", id)
                         : fmt::format("the id {} is not pending: its reward has been learned "
                                       "already, or it was discarded or skipped",
                                       id));
  }

  void learn(const Observation& context, Index action, double reward) {
    agent->observe(context, action, outcome(context, reward));
    ++learned;
    if (!options.window) return;
    Eigen::Map<Vector> row = remembered.push_back();
    row.head(features()) = context.vector();
    row.tail(2) << static_cast<double>(action), reward;
    if (remembered.size() <= *options.window) return;
    const Observation old = remembered[0].head(features());
    agent->forget(old, static_cast<Index>(remembered[0][features()]),
                  outcome(old, remembered[0][features() + 1]));
    remembered.pop_front();
  }

  /// All but what the constructor is given.
  void persist(Archive& archive) {
    archive("learned", learned);
    archive("next_id", next_id);
    archive.require(next_id > 0, "the next id is 0");
    persist_pending(archive);
    persist_window(archive);
    archive("agent", *agent);
  }

  void persist_pending(Archive& archive) {
    auto saved = pending.begin();
    archive.list("pending", std::ssize(pending), [&](Archive& items, std::string_view name, Index) {
      DecisionId id = 0;
      Choice choice;
      if (!archive.loading()) std::tie(id, choice) = *saved++;
      items.section(name, [&](Archive& item) {
        item("id", id);
        item("context", choice.context, features());
        item("action", choice.action, 0, arms() - 1);
      });
      if (!archive.loading()) return;
      check_features(choice.context);
      archive.require(id > 0 && id < next_id && pending.emplace(id, choice).second,
                      "a pending id is repeated or was never given");
    });
  }

  void persist_window(Archive& archive) {
    Matrix rows =
        Eigen::Map<const Matrix>(remembered.data(), remembered.length(), remembered.size());
    archive("remembered", rows, remembered.length());
    if (!archive.loading()) return;
    archive.require(rows.cols() == std::min(learned, options.window.value_or(0)),
                    "the window holds the wrong number of rewards");
    for (const auto row : rows.colwise()) {
      const double action = row[features()];
      archive.require(
          action >= 0 && action < static_cast<double>(arms()) && action == std::floor(action),
          "the window holds an unknown arm");
      remembered.push_back() = row;
    }
  }

  BanditProblem problem;
  Options options;
  std::string text;
  Owned<Agent> agent;
  std::map<DecisionId, Choice> pending;
  DecisionId next_id = 1;
  Index learned = 0;
  detail::Rows
      remembered;  ///< Under a window: the features, action and reward of each lesson in it.

  std::mutex lock;
  std::mutex saving;  ///< Keeps an older state from replacing a newer file.
};

LiveAgent::LiveAgent(BanditProblem problem, const Options& options)
    : LiveAgent(std::move(problem), default_recipe(), options) {}
LiveAgent::LiveAgent(BanditProblem problem, const Factory& make, const Options& options)
    : LiveAgent(std::move(problem), Recipe{make, {}}, options) {}
LiveAgent::LiveAgent(BanditProblem problem, const Recipe& recipe, const Options& options)
    : LiveAgent(std::make_unique<State>(std::move(problem), recipe, options)) {}
LiveAgent::LiveAgent(std::unique_ptr<State> state) : state_(std::move(state)) {}

LiveAgent::LiveAgent(LiveAgent&& other) noexcept = default;
LiveAgent& LiveAgent::operator=(LiveAgent&& other) noexcept = default;
LiveAgent::~LiveAgent() = default;

Decision LiveAgent::decide(const Record& context, const DecideOptions& options) {
  // The encoding never changes, so it needs no lock.
  return decide_encoded(state_->problem.encoding.encode(context), options);
}

Decision LiveAgent::decide_encoded(const Vector& features, const DecideOptions& options) {
  validated(options);
  const Observation context = features;
  State& state = *state_;
  state.check_features(context);

  const std::scoped_lock held(state.lock);
  if (state.next_id + 1 == 0) throw InputError("there are no ids left");
  state.agent->begin_episode();
  const Action action = state.agent->act(context);
  if (action.size() != 1 || !(action[0] >= 0 && action[0] < static_cast<double>(state.arms()))) {
    throw Error("the agent chose an action that is not one of the arms");
  }
  Decision decision{state.next_id, action.index(), state.problem.arms[action.index()]};
  if (options.propensity) {
    decision.propensity = state.agent->propensity(context, action, options.propensity_draws);
  }
  state.pending.emplace_hint(state.pending.end(), state.next_id++,
                             State::Choice{context, action.index()});
  return decision;
}

void LiveAgent::learn(DecisionId id, double reward) { learn({Feedback{id, reward}}); }

void LiveAgent::learn(std::span<const Feedback> batch) {
  State& state = *state_;
  std::vector<DecisionId> ids;
  ids.reserve(batch.size());
  for (const Feedback& feedback : batch) ids.push_back(feedback.id);
  std::ranges::sort(ids);
  if (const auto twice = std::ranges::adjacent_find(ids); twice != ids.end()) {
    throw InputError(fmt::format("the id {} is repeated in the batch", *twice));
  }

  const std::scoped_lock held(state.lock);
  for (const auto [id, reward] : batch) {
    state.check_reward(reward, "the id", id);
    state.check_pending(id);
  }
  for (const auto [id, reward] : batch) {
    const auto found = state.pending.find(id);
    state.learn(found->second.context, found->second.action, reward);
    state.pending.erase(found);
  }
}

void LiveAgent::learn(const DecisionLog& log) {
  State& state = *state_;
  log.check();
  if (log.problem.encoding.sources() != state.problem.encoding.sources()) {
    throw InputError(
        "the log's contexts are encoded otherwise than the agent's. Read the log with the agent's "
        "problem()");
  }

  const std::scoped_lock held(state.lock);
  for (Index row = 0; row < log.rows(); ++row) {
    state.check_features(log.context(row));
    state.check_reward(log.rewards[row], "the log's decision", row + 1);
  }
  const std::vector<std::string>& arms = state.problem.arms;
  std::vector<Index> actions;
  for (const std::string& arm : log.problem.arms) {
    actions.push_back(std::ranges::find(arms, arm) - arms.begin());
    if (actions.back() < state.arms()) continue;
    throw InputError(fmt::format("the log has the arm {}, which the agent has not. {}", quote(arm),
                                 suggest(arm, arms)));
  }
  for (Index row = 0; row < log.rows(); ++row) {
    state.learn(log.context(row), actions[log.actions[row]], log.rewards[row]);
  }
}

void LiveAgent::discard(DecisionId id) {
  const std::scoped_lock held(state_->lock);
  state_->check_pending(id);
  state_->pending.erase(id);
}

std::vector<DecisionId> LiveAgent::pending() const {
  const std::scoped_lock held(state_->lock);
  std::vector<DecisionId> ids;
  ids.reserve(state_->pending.size());
  for (const auto& [id, choice] : state_->pending) ids.push_back(id);
  return ids;
}

void LiveAgent::skip_ids_to(DecisionId id) {
  const std::scoped_lock held(state_->lock);
  state_->next_id = std::max(state_->next_id, id);
}

Index LiveAgent::add_arm(std::string name) {
  const std::scoped_lock held(state_->lock);
  BanditProblem wider = state_->problem;
  wider.arms.push_back(std::move(name));
  wider.spec();  // Checks the name.
  state_->agent->add_arm();
  state_->problem.arms = std::move(wider.arms);
  return state_->arms() - 1;
}

BanditProblem LiveAgent::problem() const {
  const std::scoped_lock held(state_->lock);
  return state_->problem;
}

Index LiveAgent::learned() const {
  const std::scoped_lock held(state_->lock);
  return state_->learned;
}

SamplerReport LiveAgent::sampler_report() const {
  const std::scoped_lock held(state_->lock);
  return state_->agent->sampler_report();
}

namespace {

/// What a State is constructed from.
void persist_setup(Archive& archive, BanditProblem& problem, LiveAgentOptions& options,
                   std::string& text) {
  archive("problem", problem);
  archive("window", options.window);
  archive("seed", options.seed);
  archive("recipe", text);
}

}  // namespace

void LiveAgent::save(const std::filesystem::path& path) const {
  State& state = *state_;
  const std::scoped_lock one_at_a_time(state.saving);
  const std::string bytes = Archive::to_bytes(file_kind, [&](Archive& archive) {
    const std::scoped_lock held(state.lock);
    persist_setup(archive, state.problem, state.options, state.text);
    state.persist(archive);
  });
  write_atomically(path, bytes);
}

LiveAgent LiveAgent::load(const std::filesystem::path& path) {
  return load(path, [](const std::string& text) {
    const Recipe recipe = default_recipe();
    if (text == recipe.text) return recipe.make;
    throw InputError(text.empty()
                         ? "this agent was made by a factory; give the same one to load()"
                         : "this agent was made from a recipe; open it with load_live_agent()");
  });
}

LiveAgent LiveAgent::load(const std::filesystem::path& path, const Factory& make) {
  return load(path, [&](const std::string& /*text*/) { return make; });
}

LiveAgent LiveAgent::load(const std::filesystem::path& path,
                          const std::function<Factory(const std::string&)>& find) {
  std::unique_ptr<State> state;
  Archive::load(path, file_kind, [&](Archive& archive) {
    BanditProblem problem;
    Options options;
    std::string text;
    persist_setup(archive, problem, options, text);
    state = std::make_unique<State>(std::move(problem), Recipe{find(text), text}, options);
    state->persist(archive);
  });
  return LiveAgent(std::move(state));
}

}  // namespace lapsrl
