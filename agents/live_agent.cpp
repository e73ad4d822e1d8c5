#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/live/live_arms.hpp>
#include <lapsrl/agents/live/pending_decisions.hpp>
#include <lapsrl/agents/live/retention.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/files.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

constexpr std::string_view file_kind = "a live agent";
LiveAgentOptions sparse_by_default(LiveAgentOptions options) {
  options.sparse = options.sparse.value_or(true);
  return options;
}

/// Texts of over `most` categories become codes.
BanditProblem with_codes(BanditProblem problem, const LiveAgentOptions& options, Index most) {
  if (options.sparse.value_or(false)) problem.encoding = problem.encoding.sparse_over(most);
  return problem;
}

LearnsLive& live_side_of(Agent& agent) {
  static LearnsLive defaults;
  auto* const own = dynamic_cast<LearnsLive*>(&agent);
  return own != nullptr ? *own : defaults;
}

}  // namespace

struct LiveAgent::State {
  State(BanditProblem given, Recipe maker, const Options& chosen, Index most = limits::one_hot)
      : given_encoding(given.encoding),
        shown_encoding(
            with_codes({.encoding = given.encoding}, chosen, limits::categories).encoding),
        most_one_hot(most),
        arms(with_codes(std::move(given), chosen, most)),
        encoding(problem().encoding),
        spec(problem().spec()),
        options(validated(chosen)),
        recipe(std::move(maker)),
        agent(recipe.make ? recipe.make(spec, options.seed)
                          : throw InputError("the agent's factory is empty")),
        live(live_side_of(*agent)),
        retention(options, *agent, live, spec.observation_space.dimension()) {}

  const BanditProblem& problem() const { return arms.problem(); }

  /// The observation that has these features of a context, and zeros for an arm's.
  Observation observation(const Vector& features) const {
    if (features.size() != encoding.size()) {
      for (const FeatureEncoding* wider : {&given_encoding, &shown_encoding}) {
        if (features.size() == wider->size())
          return observation(encoding.compact(*wider, features));
      }
      throw InputError(fmt::format("the context has {} features, but the problem has {}",
                                   features.size(), shown_encoding.size()));
    }
    Observation seen = Vector::Zero(spec.observation_space.dimension());
    if (features.size() > 0) std::copy_n(features.data(), features.size(), &seen[0]);
    detail::check_live_features(encoding, features);
    spec.check_codes(seen.vector());
    return seen;
  }

  /// Requires the lock.
  void check_features(const Observation& seen) const {
    Index first = 0;
    for (const auto* part : {&encoding, &problem().arm_encoding, &problem().pair_encoding}) {
      detail::check_live_features(*part, seen.vector().segment(first, part->size()));
      first += part->size();
    }
    spec.check_codes(seen.vector());
  }

  /// Requires the lock.
  Decision decide(Observation context, const Offer& offer, const DecideOptions& wanted) {
    const ArmChoice choice = agent->choose_among(
        context, offer, wanted.propensity ? std::optional(wanted.propensity_draws) : std::nullopt);
    const Index position = offer.checked(choice);
    if (const double given = choice.propensity.value_or(0);
        wanted.propensity && !(given > 0 && given <= 1 + detail::coarse_rounding))
      throw Error("the agent must give a propensity above 0 and at most 1");
    const Index arm = offer.arms[position];
    offer.show(position, context);
    return {pending.add({std::move(context), arm}), arm, problem().arms[arm], choice.propensity};
  }

  /// `whose` and `number` name the reward in a message. Requires the lock.
  void check_reward(double reward, std::string_view whose, std::uint64_t number) const {
    if (spec.binary_rewards ? reward != 0 && reward != 1
                            : !(std::abs(reward) <= detail::largest_live_value)) {
      throw InputError(fmt::format(
          "the reward of {} {} is {}, but must be {}", whose, number, reward,
          spec.binary_rewards
              ? "0 or 1"
              : fmt::format("finite and at most {} in size", detail::largest_live_value)));
    }
    try {
      live.check_reward(reward);
    } catch (const InputError& error) {
      throw InputError(fmt::format("the reward of {} {}: {}", whose, number, error.what()));
    }
  }

  ArmReward reward_of(const Feedback& feedback) const {
    const auto& [context, action] = pending.at(feedback.id);
    return {context, action, feedback.reward};
  }

  /// Requires the lock, and distinct ids.
  void learn(std::span<const Feedback> batch) {
    for (const auto [id, reward] : batch) {
      check_reward(reward, "the id", id);
      spec.observation_space.check_magnitude(pending.at(id).context, "the decision's context");
    }
    live.check_rewards({std::ssize(batch), [&](Index k) { return reward_of(batch[k]); }});
    for (const auto [id, reward] : batch) {
      const auto& [context, action] = pending.at(id);
      retention.learn(context, action, reward);
      pending.erase(id);
    }
    catch_up(std::ssize(batch));
  }

  /// It draws every arm several times, which a few rewards are not worth.
  void catch_up(Index rewards) {
    if (rewards < std::max<Index>(100, std::ssize(problem().arms))) return;
    try {
      live.catch_up();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
      // The rewards are learned. The work is left to the next decision, which reports its fault.
    }
  }

  /// All but what the constructor is given.
  void persist(Archive& archive) {
    pending.persist(archive, spec.observation_space.dimension(), std::ssize(problem().arms),
                    [&](const Observation& context) { spec.check_codes(context.vector()); });
    arms.persist(archive);
    retention.persist(archive, std::ssize(problem().arms));
    archive("agent", *agent);
  }

  /// As the caller has it, which may be before sources were made sparse.
  FeatureEncoding given_encoding;
  /// As problem() has it, with the codes that a file would be read with.
  FeatureEncoding shown_encoding;
  Index most_one_hot;  ///< Of a text, in what the agent sees.
  detail::LiveArms arms;
  // These two never change, so they need no lock. The spec has only the first arms.
  FeatureEncoding encoding;
  EnvSpec spec;
  Options options;
  Recipe recipe;
  Owned<Agent> agent;
  LearnsLive& live;
  detail::Retention retention;
  detail::PendingDecisions pending;

  std::mutex lock;
  std::mutex saving;  ///< Keeps an older state from replacing a newer file.
};

LiveAgent::LiveAgent(BanditProblem problem, const Options& options)
    : LiveAgent(std::move(problem), default_recipe(), sparse_by_default(options)) {}
LiveAgent::LiveAgent(BanditProblem problem, const Factory& make, const Options& options)
    : LiveAgent(std::move(problem), Recipe{make, {}}, options) {}
LiveAgent::LiveAgent(BanditProblem problem, const Recipe& recipe, const Options& options)
    : LiveAgent(std::make_unique<State>(std::move(problem), recipe, options)) {}
LiveAgent::LiveAgent(std::unique_ptr<State> state) : state_(std::move(state)) {}

LiveAgent::LiveAgent(LiveAgent&& other) noexcept = default;
LiveAgent& LiveAgent::operator=(LiveAgent&& other) noexcept = default;
LiveAgent::~LiveAgent() = default;

Decision LiveAgent::decide(const Record& context, const DecideOptions& options) {
  return decide_encoded(state_->encoding.encode(context), options);
}

Decision LiveAgent::decide_encoded(const Vector& features, const DecideOptions& options) {
  validated(options);
  Observation context = state_->observation(features);
  const std::scoped_lock held(state_->lock);
  return state_->decide(std::move(context), state_->arms.offer_active(), options);
}

Decision LiveAgent::decide_among(const std::vector<Candidate>& eligible, const Record& context,
                                 const DecideOptions& options) {
  validated(options);
  Observation seen = state_->observation(state_->encoding.encode(context));
  const std::scoped_lock held(state_->lock);
  return state_->decide(std::move(seen), state_->arms.offer(eligible), options);
}

void LiveAgent::learn(DecisionId id, double reward) {
  const Feedback feedback{id, reward};
  const std::scoped_lock held(state_->lock);
  state_->learn({&feedback, 1});
}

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
  state.learn(batch);
}

void LiveAgent::learn(const DecisionLog& log) {
  State& state = *state_;
  log.check();
  const std::scoped_lock held(state.lock);
  const BanditProblem& own = state.problem();
  const FeatureEncoding& logged = log.problem.encoding;
  const bool is_dense = logged.sources() != own.encoding.sources();
  if ((is_dense && logged.sparse_over(state.most_one_hot).sources() != own.encoding.sources()) ||
      log.problem.arm_encoding.sources() != own.arm_encoding.sources() ||
      log.problem.pair_encoding.sources() != own.pair_encoding.sources()) {
    throw InputError(
        "the log's contexts are encoded otherwise than the agent's. Read the log with the agent's "
        "problem()");
  }
  const auto context = [&](Index row) -> Observation {
    Observation seen = log.context(row);
    if (!is_dense) return seen;
    Vector compacted(state.spec.observation_space.dimension());
    compacted << own.encoding.compact(logged, seen.vector()),
        seen.vector().tail(state.spec.arm_features);
    return compacted;
  };
  for (Index row = 0; row < log.rows(); ++row) {
    state.check_features(context(row));
    state.check_reward(log.rewards[row], "the log's decision", row + 1);
  }
  std::vector<Index> actions;
  for (const std::string& arm : log.problem.arms) {
    actions.push_back(state.arms.find(arm));
    if (actions.back() >= 0) continue;
    throw InputError(fmt::format("the log has the arm {}, which the agent has not. {}", quote(arm),
                                 suggest(arm, own.arms)));
  }
  const auto logged_reward = [&](Index row) -> ArmReward {
    return {context(row), actions[log.actions[row]], log.rewards[row]};
  };
  state.live.check_rewards({log.rows(), logged_reward});
  for (Index row = 0; row < log.rows(); ++row) {
    const auto [seen, arm, reward] = logged_reward(row);
    state.retention.learn(seen, arm, reward);
  }
  state.catch_up(log.rows());
}

void LiveAgent::discard(DecisionId id) {
  const std::scoped_lock held(state_->lock);
  state_->pending.erase(id);
}

std::vector<DecisionId> LiveAgent::pending() const {
  const std::scoped_lock held(state_->lock);
  return state_->pending.ids();
}

void LiveAgent::skip_ids_to(DecisionId id) {
  const std::scoped_lock held(state_->lock);
  state_->pending.skip_to(id);
}

void LiveAgent::reseed(std::uint64_t seed) {
  const std::scoped_lock held(state_->lock);
  state_->agent->reseed(seed);
}

Index LiveAgent::add_arm(std::string name, const Record& description) {
  const std::scoped_lock held(state_->lock);
  state_->arms.add(std::move(name), description, [&] { state_->live.add_arm(); });
  return state_->arms.active().back();
}

void LiveAgent::retire_arm(std::string_view name) {
  const std::scoped_lock held(state_->lock);
  state_->arms.retire(name);
}

std::vector<std::string> LiveAgent::active_arms() const {
  const std::scoped_lock held(state_->lock);
  std::vector<std::string> names;
  for (const Index arm : state_->arms.active()) names.push_back(state_->problem().arms[arm]);
  return names;
}

BanditProblem LiveAgent::problem() const {
  const std::scoped_lock held(state_->lock);
  BanditProblem shown = state_->problem();
  shown.encoding = state_->shown_encoding;
  return shown;
}

Index LiveAgent::learned() const {
  const std::scoped_lock held(state_->lock);
  return state_->retention.learned();
}

SamplerReport LiveAgent::sampler_report() const {
  const std::scoped_lock held(state_->lock);
  return state_->agent->sampler_report();
}

PosteriorDraws LiveAgent::posterior(Index draws) const {
  const std::scoped_lock held(state_->lock);
  const auto* planning = dynamic_cast<const PlanningAgent*>(&*state_->agent);
  if (planning == nullptr) throw InputError("this kind of agent has no posterior");
  return planning->posterior(draws);
}

namespace {

/// What a State is constructed from.
void persist_setup(Archive& archive, BanditProblem& problem, LiveAgentOptions& options,
                   LiveAgent::Recipe& recipe, Index& most_one_hot) {
  archive("problem", problem);
  archive("window", options.window);
  archive("seed", options.seed);
  archive("discount", options.discount);
  archive("recipe", recipe.text);
  archive("sparse", options.sparse);
  if (archive.has("most one-hot")) archive("most one-hot", most_one_hot, 1, limits::categories);
}

}  // namespace

void LiveAgent::save(const std::filesystem::path& path) const {
  State& state = *state_;
  const std::scoped_lock one_at_a_time(state.saving);
  const std::string bytes = Archive::to_bytes(file_kind, [&](Archive& archive) {
    const std::scoped_lock held(state.lock);
    BanditProblem problem = state.problem();
    problem.encoding = state.given_encoding;
    persist_setup(archive, problem, state.options, state.recipe, state.most_one_hot);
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
    Recipe recipe;
    Index most_one_hot = limits::categories;  // In a file that does not say.
    persist_setup(archive, problem, options, recipe, most_one_hot);
    recipe.make = find(recipe.text);
    state = std::make_unique<State>(std::move(problem), recipe, options, most_one_hot);
    state->persist(archive);
  });
  return LiveAgent(std::move(state));
}

}  // namespace lapsrl
