#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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
  /// The chance of this action in this context, if it was asked for or had to be found.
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

/// A reward by the caller's own id of its decision.
struct EventFeedback {
  std::string event{};
  double reward = 0;
  std::optional<Index> slot{};  ///< From 0. A slate needs it.
};

/// One of a batch of decisions, slates or beliefs.
struct Request {
  Record context{};
  /// Default: all arms that are not retired.
  std::optional<std::vector<Candidate>> eligible{};
  std::optional<std::string> event{};  ///< As in DecideOptions.
};

/// The posterior of an arm's mean reward in one context.
struct ArmBelief {
  std::string arm{};
  double mean = 0;
  /// The ends of its central 95% interval.
  double low = 0;
  double high = 0;
  double chance_best = 0;  ///< Among the eligible arms.
};

struct DecideOptions {
  bool propensity = false;
  Index propensity_draws = 0;
  /// The caller's own id. A call with one that is known gives the same answer again.
  std::optional<std::string> event{};

  void fields(auto& field) {
    field("propensity", propensity,
          "Whether to give the action's chance. A store and a `min_probability` always do.");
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
  std::optional<std::filesystem::path> store{};
  std::optional<double> timeout{};
  std::optional<bool> sync{};
  std::optional<double> wait{};
  std::optional<double> default_reward{};
  Index max_pending = 1'000'000;
  std::optional<Index> max_settled{};
  double min_probability = 0;
  /// Gives the time in seconds, for a simulation. Default: the system's clock. It is not saved.
  std::function<double()> clock{};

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
    field("store", store,
          "An SQLite file that holds every decision and reward. It is created or gone on from, and "
          "processes on one machine may share it.");
    field("timeout", timeout, Range{0, 1e6},
          "Seconds that a call waits for the store's lock. Default: 5.");
    field("sync", sync,
          "Whether each write to the store waits for the disk, and so survives a power cut too. "
          "Default: false.");
    field("wait", wait, Range{0, 1e12},
          "Seconds after which a decision without a reward gets the default one. Default: no end.");
    field("default_reward", default_reward,
          "What silence counts as, until a late reward corrects it. Default: 0 under `wait`; "
          "without that, a decision past `max_pending` is discarded.");
    field("max_pending", max_pending, Range{1, 1e12},
          "With more decisions than this awaiting a reward, the oldest stops waiting.");
    field("max_settled", max_settled, Range{0, 1e12},
          "Without a store, how many decisions stay known after their waiting, for a repeated "
          "event or a late reward. Default: 100,000.");
    field("min_probability", min_probability, probability,
          "The least chance of each eligible arm, so that the log can evaluate any other agent.");
  }
};

/// A bandit's agent for a service, with no environment: it decides now, and learns when the reward
/// comes. docs/live.md is the guide.
///
/// Any threads may call one LiveAgent at once. The calls take effect one after another, under a
/// lock, so a factory's agent and its observer must not call back into it. Only moving it and
/// destroying it need it to be idle. A call that throws InputError or StoreError has changed
/// nothing. With a store, any call may throw StoreError, and first learns what other workers wrote.
class LiveAgent {
 public:
  using Options = LiveAgentOptions;
  /// Builds the agent inside, which sees an episode of one step for each decision, and each reward
  /// whenever it comes. It is called again, with another spec, when slates get longer.
  using Factory = std::function<Owned<Agent>(const EnvSpec& spec, std::uint64_t seed)>;

  /// A factory, with a text that is saved in the file so that load() can find it again.
  struct Recipe {
    Factory make{};
    std::string text{};
  };

  /// BayesMoss with the default model for the problem. Throws InputError for an invalid problem, a
  /// window or a discount that the agent cannot keep, and a store that is of another problem.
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

  /// Fills a slate, best first, with so many arms or all that are eligible. Each slot is a decision
  /// with its own id. How much a slot matters is learned. A slate that is longer than the problem's
  /// `slots` raises those, and the agent is built anew from its rewards.
  std::vector<Decision> rank(const Record& context, Index slots, const DecideOptions& options = {});
  std::vector<Decision> rank_among(const std::vector<Candidate>& eligible, const Record& context,
                                   Index slots, const DecideOptions& options = {});

  /// What it believes of each eligible arm, in the order of their actions and for the first slot.
  /// It changes no later decision. Throws InputError for an agent without a model.
  std::vector<ArmBelief> beliefs(const Record& context = {}) const;
  std::vector<ArmBelief> beliefs_among(const std::vector<Candidate>& eligible,
                                       const Record& context = {}) const;

  /// Each answers all of a batch, in one transaction, or none of it.
  std::vector<Decision> decide_batch(std::span<const Request> batch,
                                     const DecideOptions& options = {});
  std::vector<std::vector<Decision>> rank_batch(std::span<const Request> batch, Index slots,
                                                const DecideOptions& options = {});
  std::vector<std::vector<ArmBelief>> beliefs_batch(std::span<const Request> batch) const;

  /// Learns a decision's reward, at any time after it and in any order. One that comes after the
  /// default reward replaces that. Throws InputError for any other id that is not pending, and for
  /// a reward that is not finite, is not 0 or 1 where they are binary, or fails the checks of
  /// LearnsLive.
  void learn(DecisionId id, double reward);
  /// Learns all of a batch, or none of it.
  void learn(std::span<const Feedback> batch);
  void learn(std::initializer_list<Feedback> batch) { learn({batch.begin(), batch.size()}); }
  /// The same by events. A reward that an event has already is passed over, so a call can be
  /// retried.
  void learn(std::string_view event, double reward, std::optional<Index> slot = {});
  void learn_events(std::span<const EventFeedback> batch);
  /// The same for past decisions, oldest first, which need no ids. Arms and features are matched by
  /// name, and an optional feature may be absent.
  void learn(const DecisionLog& log);

  /// Gives up on a decision whose reward will never come. Throws InputError unless it is pending.
  void discard(DecisionId id);
  void discard(std::string_view event, std::optional<Index> slot = {});
  /// The decisions that await a reward, oldest first.
  std::vector<DecisionId> pending() const;
  /// Makes `id` the next, unless that is later already. Ids do not repeat without this, and a store
  /// refuses it.
  void skip_ids_to(DecisionId id);
  /// Gives a copy of an agent, from a file or a fork, random choices of its own. Throws InputError
  /// unless the agent inside has Agent::reseed(), as the built-in ones do.
  void reseed(std::uint64_t seed);

  /// Adds an arm that starts from the prior, and returns its action. A retired one comes back as it
  /// was. Throws InputError if the name is an active arm's, the description does not fit the
  /// problem's `arm_encoding` or the retired arm, or the agent cannot.
  Index add_arm(const std::string& name, const Record& description = {});
  /// No later decision chooses this arm. Its pending rewards are still learned, and what it taught
  /// stays. Throws InputError unless it is an arm and not retired.
  void retire_arm(std::string_view name);
  /// The arms that are not retired.
  std::vector<std::string> active_arms() const;

  BanditProblem problem() const;
  /// How many rewards it has learned, with those since forgotten.
  Index learned() const;
  SamplerReport sampler_report() const;
  /// See HasPosterior. Other calls wait for it. Throws InputError without a model.
  PosteriorDraws posterior(Index draws) const;

  /// Builds copies of the agent as it is now, which play the decisions of a log of this problem,
  /// for evaluate_offline(). Arms and features are matched by name, and it chooses only its active
  /// arms. Throws InputError if the log is encoded otherwise, or the agent cannot be saved.
  Factory copies_for(const BanditProblem& logged) const;

  /// Writes everything above to a file, atomically. Other calls wait only while it is copied. The
  /// file has no tie to a store, and none of the decisions that are pending there.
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
