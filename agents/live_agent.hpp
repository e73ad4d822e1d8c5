#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/core/decision_log.hpp>
#include <lapsrl/core/owned.hpp>
#include <lapsrl/models/posterior_draws.hpp>

namespace lapsrl {

using DecisionId = std::uint64_t;

struct Decision {
  /// Give it back with the reward. It is under 2^53, so a double holds it, and no other decision
  /// has it: not one of a copy of this agent, from a file or a fork, or of another agent.
  DecisionId id = 0;
  Index action = 0;
  std::string arm{};  ///< The action's name.
  /// The chance of this action in this context, if it was asked for.
  std::optional<double> propensity{};
};

/// An arm that a decision may choose.
struct Candidate {
  Candidate(const char* name) : arm(name) {}
  Candidate(std::string name) : arm(std::move(name)) {}
  Candidate(std::string name, Record of_pair) : arm(std::move(name)), pair(std::move(of_pair)) {}

  std::string arm;
  /// What describes it and the context together, for the problem's `pair_encoding`.
  Record pair;
};

struct Feedback {
  DecisionId id = 0;
  double reward = 0;
};

struct DecideOptions {
  bool propensity = false;
  Index propensity_draws = 0;

  void fields(auto& field) {
    field("propensity", propensity, "Whether to give the action's chance.");
    field("propensity_draws", propensity_draws, Range{0, 1e6},
          "Further choices to estimate it from. 0 is a closed form where there is one, and else "
          "100.");
  }
};

struct LiveAgentOptions {
  std::optional<Index> window{};
  std::uint64_t seed = 0;
  std::optional<double> discount{};
  std::optional<bool> sparse{};

  void fields(auto& field) {
    field("window", window, Range{1, 1e12},
          "How many rewards are remembered: the last to arrive. Default: all.");
    field("seed", seed, "Of the agent's random stream.");
    field("discount", discount, Range{0.5, 1 - 1e-12},
          "In place of `window`: about the factor by which each new reward lessens the weight of "
          "the others.");
    field("sparse", sparse,
          "Whether a text of over 32 categories becomes one code. Default: if the model is "
          "known to be shared_arms.");
  }
};

/// A bandit's agent for a service, with no environment: it decides now, and learns when the reward
/// comes. docs/live.md is the guide.
///
/// Any threads may call one LiveAgent at once. The calls take effect one after another, under a
/// lock, so a factory's agent and its observer must not call back into it. Only moving it and
/// destroying it need it to be idle. A call that throws InputError has changed nothing.
class LiveAgent {
 public:
  using Options = LiveAgentOptions;
  /// Builds the agent inside, which sees an episode of one step for each decision, and each reward
  /// whenever it comes.
  using Factory = std::function<Owned<Agent>(const EnvSpec& spec, std::uint64_t seed)>;

  /// A factory, with a text that is saved in the file so that load() can find it again.
  struct Recipe {
    Factory make{};
    std::string text{};
  };

  /// Chained LaPSRL with the default model for the problem, and that model's default sampler.
  /// Throws InputError for an invalid problem, and for a window or a discount that the agent cannot
  /// keep.
  explicit LiveAgent(BanditProblem problem, const Options& options = {});
  LiveAgent(BanditProblem problem, const Factory& make, const Options& options = {});
  LiveAgent(BanditProblem problem, const Recipe& recipe, const Options& options = {});

  LiveAgent(LiveAgent&& other) noexcept;
  LiveAgent& operator=(LiveAgent&& other) noexcept;
  ~LiveAgent();

  /// Chooses an arm that is not retired, and holds the context until learn() or discard() is given
  /// the id. Throws InputError for a context that does not fit the encoding.
  Decision decide(const Record& context = {}, const DecideOptions& options = {});
  /// The same for a context that is already features.
  Decision decide_encoded(const Vector& features, const DecideOptions& options = {});
  /// The same among these arms only. Throws InputError if there is none, or one is unknown, retired
  /// or named twice.
  Decision decide_among(const std::vector<Candidate>& eligible, const Record& context = {},
                        const DecideOptions& options = {});

  /// Learns a decision's reward, at any time after it and in any order. Throws InputError for an id
  /// that is not pending, and for a reward that is not finite, is not 0 or 1 where they are binary,
  /// or fails the checks of LearnsLive.
  void learn(DecisionId id, double reward);
  /// Learns all of a batch, or none of it.
  void learn(std::span<const Feedback> batch);
  void learn(std::initializer_list<Feedback> batch) { learn({batch.begin(), batch.size()}); }
  /// The same for past decisions, oldest first, which need no ids. Arms are matched by name. Read
  /// the log with problem(), or make the agent from the log's problem.
  void learn(const DecisionLog& log);

  /// Gives up on a decision whose reward will never come. Throws InputError unless it is pending.
  void discard(DecisionId id);
  /// The decisions that await a reward, oldest first.
  std::vector<DecisionId> pending() const;
  /// Makes `id` the next, unless that is later already. Ids do not repeat without this.
  void skip_ids_to(DecisionId id);
  /// Gives a copy of an agent, from a file or a fork, random choices of its own. Throws InputError
  /// unless the agent inside has Agent::reseed(), as the built-in ones do.
  void reseed(std::uint64_t seed);

  /// Adds an arm that starts from the prior, and returns its action. Throws InputError if the name
  /// is taken, the description does not fit the problem's `arm_encoding`, or the agent cannot.
  Index add_arm(std::string name, const Record& description = {});
  /// No later decision chooses this arm. Its pending rewards are still learned, and what it taught
  /// stays. Throws InputError unless it is an arm and not retired.
  void retire_arm(std::string_view name);
  /// The arms that are not retired.
  std::vector<std::string> active_arms() const;

  BanditProblem problem() const;
  /// How many rewards it has learned, with those since forgotten.
  Index learned() const;
  SamplerReport sampler_report() const;
  /// See PlanningAgent::posterior(). Other calls wait for it. Throws InputError without a model.
  PosteriorDraws posterior(Index draws) const;

  /// Writes everything above to a file, atomically. Other calls wait only while it is copied.
  void save(const std::filesystem::path& path) const;
  /// Each throws InputError, with the reason, for a file that is not a whole saved LiveAgent, or
  /// that holds another kind of agent. The first is for one that was made without a factory.
  static LiveAgent load(const std::filesystem::path& path);
  static LiveAgent load(const std::filesystem::path& path, const Factory& make);
  /// `find` is given the text of the recipe, which is empty for a plain factory.
  static LiveAgent load(const std::filesystem::path& path,
                        const std::function<Factory(const std::string& text)>& find);

  /// The recipe of an agent that is made without a factory.
  static Recipe default_recipe();

 private:
  struct State;
  explicit LiveAgent(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace lapsrl
