#pragma once

#include <mutex>

#include <lapsrl/agents/live/belief_reader.hpp>
#include <lapsrl/agents/live/decider.hpp>
#include <lapsrl/agents/live/live_contexts.hpp>
#include <lapsrl/agents/live/rewarder.hpp>
#include <lapsrl/core/storage/forks.hpp>

namespace lapsrl {

/// The parts of a LiveAgent. All but the first three need the lock.
struct LiveAgent::State {
  State(BanditProblem problem, Recipe recipe, const Options& chosen, Index most_one_hot);

  /// Takes the lock, and catches up with the store and the time.
  std::unique_lock<detail::ForkSafeMutex> enter();
  /// Each of these enters by itself.
  Decision decide(detail::Question question, const DecideOptions& wanted);
  std::vector<std::vector<Decision>> rank(std::span<detail::Question> questions, Index slots,
                                          const DecideOptions& wanted);
  void learn(std::span<const detail::NamedReward> batch);
  /// Each is called when those have been written, and throws nothing that would deny that.
  void after_decisions();
  void after_rewards(Index count);
  /// All but what the constructor is given.
  void persist(Archive& archive);

  Options options;
  std::function<double()> clock;  ///< Empty if no time is needed.
  detail::LiveContexts contexts;
  detail::Learner learner;
  std::unique_ptr<detail::Ledger> ledger;
  detail::Decider decider;
  detail::Rewarder rewarder;
  detail::BeliefReader beliefs;

  detail::ForkSafeMutex lock;
  std::mutex saving;  ///< Keeps an older state from replacing a newer file.
};

}  // namespace lapsrl
