#include <algorithm>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/live/rewarder.hpp>
#include <lapsrl/core/limits.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

/// So that a backlog does not keep other workers from the store.
constexpr Index expiries_per_write = 1000;

std::optional<double> default_reward_of(const LiveAgentOptions& options) {
  return options.wait ? options.default_reward.value_or(0) : options.default_reward;
}

std::string spelled(const DecisionName& name) {
  if (!name.event) return fmt::format("the id {}", name.id);
  if (!name.slot) return fmt::format("the event {}", quote(*name.event));
  return fmt::format("slot {} of the event {}", *name.slot, quote(*name.event));
}

InputError not_pending(const DecisionName& name, const DecisionRecord& record) {
  return InputError(fmt::format("{} is not pending: {}", spelled(name),
                                record.outcome == Outcome::discarded
                                    ? "it was discarded"
                                    : fmt::format("it has the reward {} already", record.reward)));
}

}  // namespace

Rewarder::Rewarder(Learner& learner, Ledger& ledger, const LiveAgentOptions& options,
                   std::function<double()> clock)
    : learner_(learner),
      ledger_(ledger),
      clock_(std::move(clock)),
      wait_(options.wait),
      default_reward_(default_reward_of(options)),
      max_pending_(options.max_pending) {}

void Rewarder::check_options(const Learner& learner, const LiveAgentOptions& options) {
  if (const auto reward = default_reward_of(options))
    learner.check_reward(*reward, [] { return "default_reward"; });
}

const DecisionRecord& Rewarder::find(const DecisionName& name) {
  const Index slot = name.slot.value_or(0);
  const std::optional<DecisionId> first = name.event ? ledger_.find(*name.event) : name.id;
  const DecisionRecord* record = first ? ledger_.find(*first + slot) : nullptr;
  if (record == nullptr || (name.event && (record->event != *name.event || record->slot != slot))) {
    throw InputError(fmt::format(
        "{} is not pending: {}", spelled(name),
        ledger_.is_log()
            ? "the store has no such decision"
            : "its reward has been learned already, it was discarded, or it is unknown to this "
              "agent, as are the decisions of other workers and those made after its file was "
              "saved"));
  }
  if (name.event && !name.slot && record->slots > 1)
    throw InputError(
        fmt::format("{} is a slate of {}, so give a slot", spelled(name), record->slots));
  return *record;
}

void Rewarder::check(const NamedReward& given) {
  learner_.check_reward(given.reward, [&] { return "the reward of " + spelled(given.name); });
  const DecisionRecord& record = find(given.name);
  if (record.outcome == Outcome::pending || record.outcome == Outcome::defaulted) {
    // Files of the first releases may hold a context that decide() would now refuse.
    if (record.context.vector().cwiseAbs().sum() > limits::observed_value)
      Space::unbounded(record.context.size())
          .check_magnitude(record.context, "the decision's context");
    changes_.push_back(
        {record.id, given.reward, record.outcome == Outcome::defaulted, &given.name});
  } else if (!given.name.event || record.outcome != Outcome::rewarded ||
             record.reward != given.reward) {
    throw not_pending(given.name, record);
  }
}

void Rewarder::drop_repeats() {
  if (changes_.size() < 2) return;
  std::unordered_map<DecisionId, double> rewards;
  std::erase_if(changes_, [&](const Change& change) {
    const auto [first, is_new] = rewards.emplace(change.id, change.reward);
    if (is_new || (change.name->event && first->second == change.reward)) return !is_new;
    throw InputError(fmt::format("{} is repeated in the batch", spelled(*change.name)));
  });
}

void Rewarder::learn(std::span<const NamedReward> batch) {
  ledger_.write([&] {
    changes_.clear();
    for (const NamedReward& given : batch) check(given);
    drop_repeats();
    learner_.check_rewards({std::ssize(changes_), [this](Index k) -> ArmReward {
                              const DecisionRecord& record = *ledger_.find(changes_[k].id);
                              const BanditProblem& problem = learner_.problem();
                              // Another worker may only just have made slates longer.
                              const Index slot = std::min(record.slot, problem.slots - 1);
                              return {problem.with_slot(record.context, slot), record.action,
                                      changes_[k].reward};
                            }});
    // The late ones come first, as settling another decision may make the ledger forget them.
    for (const Change& change : changes_) {
      if (change.is_late) ledger_.correct(change.id, change.reward);
    }
    for (const Change& change : changes_) {
      if (!change.is_late) ledger_.reward(change.id, change.reward, /*is_default=*/false);
    }
  });
}

void Rewarder::discard(const DecisionName& name) {
  ledger_.write([&] {
    const DecisionRecord& record = find(name);
    if (record.outcome == Outcome::pending) return ledger_.discard(record.id);
    if (!name.event || record.outcome != Outcome::discarded) throw not_pending(name, record);
  });
}

bool Rewarder::settle_oldest(const std::function<bool()>& is_due) {
  bool has_settled = false;
  for (; is_due(); has_settled = true) {
    ledger_.write([&] {
      for (Index k = 0; k < expiries_per_write && is_due(); ++k) {
        const DecisionId id = ledger_.pending(1).at(0);
        default_reward_ ? ledger_.reward(id, *default_reward_, /*is_default=*/true)
                        : ledger_.discard(id);
      }
    });
  }
  return has_settled;
}

void Rewarder::drop_excess() {
  const auto has_excess = [this] { return ledger_.count_pending() > max_pending_; };
  if (has_excess()) settle_oldest(has_excess);
}

bool Rewarder::expire() {
  if (!wait_) return false;
  const double now = clock_();
  if (now < next_due_) return false;
  double oldest = now;
  const bool has_settled = settle_oldest([&, wait = *wait_] {
    const std::vector<DecisionId> first = ledger_.pending(1);
    oldest = first.empty() ? now : ledger_.find(first[0])->time;
    return !first.empty() && oldest + wait <= now;
  });
  next_due_ = oldest + *wait_;
  return has_settled;
}

}  // namespace lapsrl::detail
