#include <chrono>
#include <iterator>
#include <utility>

#include <lapsrl/agents/live/live_state.hpp>
#include <lapsrl/agents/live/memory_ledger.hpp>
#include <lapsrl/agents/live/store_ledger.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl {
namespace {

LiveAgentOptions checked(const LiveAgentOptions& options) {
  if (options.store && options.store->empty()) throw OptionError("store", "is an empty path");
  if (options.store && options.max_settled)
    throw OptionError("max_settled", "has no effect with a store, which knows every decision");
  if (!options.store && (options.timeout || options.sync))
    throw OptionError(options.timeout ? "timeout" : "sync", "has no effect without a store");
  return validated(options);
}

std::function<double()> clock_of(const LiveAgentOptions& options) {
  if (!options.wait && !options.store) return {};
  if (options.clock) return options.clock;
  return [] {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch())
        .count();
  };
}

BanditProblem with_encoding(BanditProblem problem, const FeatureEncoding& encoding) {
  problem.encoding = encoding;
  return problem;
}

std::unique_ptr<detail::Ledger> open_ledger(detail::Learner& learner,
                                            const LiveAgentOptions& options) {
  detail::Rewarder::check_options(learner, options);  // Before a store is made.
  if (options.store) return std::make_unique<detail::StoreLedger>(learner, options);
  return std::make_unique<detail::MemoryLedger>(learner, options);
}

}  // namespace

LiveAgent::State::State(BanditProblem problem, Recipe recipe, const Options& chosen,
                        Index most_one_hot)
    : options(checked(chosen)),
      clock(clock_of(options)),
      contexts(problem, options.sparse.value_or(false), most_one_hot),
      learner(with_encoding(std::move(problem), contexts.seen()), std::move(recipe), options),
      ledger(open_ledger(learner, options)),
      decider(learner, *ledger, clock),
      rewarder(learner, *ledger, options, clock),
      beliefs(learner) {
  ledger->follow();
}

std::unique_lock<detail::ForkSafeMutex> LiveAgent::State::enter() {
  std::unique_lock held(lock);
  ledger->follow();
  if (rewarder.expire()) ledger->follow();
  return held;
}

Decision LiveAgent::State::decide(detail::Question question, const DecideOptions& wanted) {
  question.event = wanted.event ? &*wanted.event : nullptr;
  const auto held = enter();
  Decision& decision = decider.answer({&question, 1}, 1, wanted).front().front();
  after_decisions();
  return std::move(decision);
}

std::vector<std::vector<Decision>> LiveAgent::State::rank(std::span<detail::Question> questions,
                                                          Index slots,
                                                          const DecideOptions& wanted) {
  limits::slots.check("slots", static_cast<double>(slots));
  const auto held = enter();
  const auto slates = decider.answer(questions, slots, wanted);
  after_decisions();
  return {std::move_iterator(slates.begin()), std::move_iterator(slates.end())};
}

void LiveAgent::State::learn(std::span<const detail::NamedReward> batch) {
  const auto held = enter();
  rewarder.learn(batch);
  after_rewards(std::ssize(batch));
}

void LiveAgent::State::after_decisions() {
  try {
    rewarder.drop_excess();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The next decision tries again.
  }
}

void LiveAgent::State::after_rewards(Index count) {
  if (!ledger->is_log()) return learner.catch_up(count);
  try {
    if (count > 1) ledger->follow();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The rewards are stored. The next call learns them, or reports the fault.
  }
}

}  // namespace lapsrl
