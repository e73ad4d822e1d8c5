#include <algorithm>
#include <limits>
#include <utility>

#include <lapsrl/agents/live/memory_ledger.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/storage/forks.hpp>

namespace lapsrl::detail {

MemoryLedger::MemoryLedger(Learner& learner, const LiveAgentOptions& options)
    : learner_(learner),
      max_settled_(options.max_settled.value_or(100'000)),
      next_(draw_first_id()),
      forks_(count_forks()) {}

const DecisionRecord* MemoryLedger::find(DecisionId id) {
  const auto found = places_.find(id);
  return found != places_.end() ? &*found->second : nullptr;
}

std::optional<DecisionId> MemoryLedger::find(std::string_view event) {
  const auto found = events_.find(std::string(event));
  return found != events_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<DecisionId> MemoryLedger::pending(Index most) {
  std::vector<DecisionId> ids(std::min(most, count_pending()));
  auto record = pending_.begin();
  for (DecisionId& id : ids) id = record++->id;
  return ids;
}

DecisionId MemoryLedger::take_ids(Index count) {
  if (const std::uint64_t forks = count_forks(); std::exchange(forks_, forks) != forks)
    next_ = draw_first_id();
  DecisionId first = std::max(next_, least_);
  // Only an id from a file can be in the way.
  for (DecisionId id = first; id < end_ && id < first + count; ++id) {
    if (places_.contains(id)) first = id + 1;
  }
  if (first > std::numeric_limits<DecisionId>::max() - count)
    throw InputError("there are no ids left");
  next_ = first + count;
  end_ = std::max(end_, next_);
  return first;
}

bool MemoryLedger::insert(Records& records, DecisionRecord&& record) {
  const DecisionRecord& held = records.emplace_back(std::move(record));
  if (!held.event.empty()) events_.emplace(held.event, held.id - held.slot);
  return places_.emplace(held.id, std::prev(records.end())).second;
}

void MemoryLedger::add(std::span<DecisionRecord> slate, const OfferRecord& /*offer*/) {
  DecisionId id = take_ids(std::ssize(slate));
  for (DecisionRecord& record : slate) {
    record.id = id++;
    insert(pending_, std::move(record));  // Its numbers stay, and the caller reads them.
  }
}

void MemoryLedger::reward(DecisionId id, double reward, bool is_default) {
  const auto place = places_.find(id);
  DecisionRecord& record = *place->second;
  record.lesson = learner_.learned();
  learner_.learn(record.context, record.slot, record.action, reward);
  record.reward = reward;
  settle(place, is_default ? Outcome::defaulted : Outcome::rewarded);
}

void MemoryLedger::correct(DecisionId id, double reward) {
  DecisionRecord& record = *places_.at(id);
  learner_.correct(record.lesson, reward);
  record.reward = reward;
  record.outcome = Outcome::rewarded;
}

void MemoryLedger::settle(Places::iterator place, Outcome outcome) {
  const Records::iterator record = place->second;
  if (record->event.empty() && outcome != Outcome::defaulted) {
    pending_.erase(record);
    places_.erase(place);
    return;
  }
  record->outcome = outcome;
  settled_.splice(settled_.end(), pending_, record);
  if (std::ssize(settled_) <= max_settled_) return;
  const DecisionRecord oldest = std::move(settled_.front());
  settled_.pop_front();
  places_.erase(oldest.id);
  if (!oldest.event.empty()) release_event(oldest);
}

// An event is known for as long as any of its slots is.
void MemoryLedger::release_event(const DecisionRecord& dropped) {
  const DecisionId first = dropped.id - dropped.slot;
  for (DecisionId id = first; id < first + dropped.slots; ++id) {
    if (places_.contains(id)) return;
  }
  events_.erase(dropped.event);
}

void MemoryLedger::persist_record(Archive& archive, DecisionRecord& record) const {
  const BanditProblem& problem = learner_.problem();
  archive("id", record.id);
  archive("context", record.context, problem.slotless_features());
  archive("action", record.action, 0, std::ssize(problem.arms) - 1);
  if (!archive.has("outcome")) return;
  auto outcome = static_cast<Index>(record.outcome);
  archive("outcome", outcome, 0, static_cast<Index>(Outcome::discarded));
  record.outcome = static_cast<Outcome>(outcome);
  archive("event", record.event);
  archive("slots", record.slots, 1, problem.slots);
  archive("slot", record.slot, 0, record.slots - 1);
  archive("time", record.time);
  archive("propensity", record.propensity, Range{0, 2});
  archive("reward", record.reward);
  archive("lesson", record.lesson);
}

void MemoryLedger::persist(Archive& archive, const std::function<void(const Observation&)>& check) {
  archive("next_id", end_);
  archive.require(end_ > 0, "the next id is 0");
  for (Records* records : {&pending_, &settled_}) {
    const bool is_pending = records == &pending_;
    if (!is_pending && !archive.has("settled")) continue;
    auto next = records->begin();
    archive.list(is_pending ? "pending" : "settled", std::ssize(*records),
                 [&](Archive& items, std::string_view name, Index /*i*/) {
                   DecisionRecord record = archive.loading() ? DecisionRecord() : *next++;
                   items.section(name, [&](Archive& item) { persist_record(item, record); });
                   if (!archive.loading()) return;
                   check(record.context);
                   archive.require((record.outcome == Outcome::pending) == is_pending,
                                   "a decision has the wrong outcome");
                   archive.require(record.id > 0 && record.id < end_ &&
                                       insert(*records, DecisionRecord(record)),
                                   "a pending id is repeated or was never given");
                 });
  }
}

}  // namespace lapsrl::detail
