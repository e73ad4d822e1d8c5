#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/live/store_ledger.hpp>
#include <lapsrl/core/storage/forks.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl::detail {
namespace {

DatabaseOptions database_options(const LiveAgentOptions& options) {
  DatabaseOptions chosen{.syncs = options.sync.value_or(false)};
  chosen.timeout = options.timeout.value_or(chosen.timeout);
  return chosen;
}

/// Throws InputError unless the store is of this problem.
const FeatureEncoding& encoding_of(const DecisionStore& store, const BanditProblem& problem) {
  store.require_like(problem);
  return store.problem().encoding;
}

}  // namespace

StoreLedger::StoreLedger(Learner& learner, const LiveAgentOptions& options)
    : learner_(learner),
      store_(options.store.value(), database_options(options), learner.problem()),
      to_store_(learner.problem().encoding, encoding_of(store_, learner.problem())),
      from_store_(store_.problem().encoding, learner.problem().encoding),
      forks_(count_forks()) {
  Index worker = 0;
  write([&] {
    store_.widen(learner.problem().slots);
    add_missing_arms();
    worker = store_.add_worker();
  });
  learner_.note_source(store_.first_id());
  if (worker > 0) learner_.try_reseed(worker);
}

void StoreLedger::begin() {
  committed_first_pending_ = first_pending_;
  store_.begin_writing();
  is_writing_ = true;
  if (!needs_restart_) follow_arms();  // A decision that is found from here on may have a new one.
}

void StoreLedger::commit() {
  store_.commit();
  is_writing_ = false;
}

void StoreLedger::roll_back() noexcept {
  store_.roll_back();
  is_writing_ = false;
  first_pending_ = committed_first_pending_;
}

LiveArms StoreLedger::read_arms() {
  LiveArms arms = learner_.arms();
  arms.clear();
  arms.set_slots(store_.tally().slots);
  store_.read_arm_changes(0, [&](const ArmChange& change) {
    check(change, arms);
    arms.apply(change);
  });
  return arms;
}

void StoreLedger::add_missing_arms() {
  const BanditProblem& given = learner_.problem();
  LiveArms stored = read_arms();
  for (std::size_t k = 0; k < given.arms.size(); ++k) {
    const ArmChange change{std::ssize(stored.problem().arms), given.arms[k],
                           given.arm_features.empty() ? Point() : given.arm_features[k]};
    if (const Index known = stored.find(change.name); known < 0) {
      store_.add(change);
      stored.apply(change);
    } else if (change.features.size() > 0 &&
               change.features != stored.problem().arm_features[known]) {
      throw InputError(
          fmt::format("the store has the arm {} with other features", quote(change.name)));
    }
  }
  learner_.check_problem(stored.problem());
}

void StoreLedger::restart() {
  learner_.restart(read_arms(), store_.tally().lessons);
  corrections_ = store_.tally().corrections;  // The rewards are read as they are now.
  needs_restart_ = false;
}

void StoreLedger::follow_arms() {
  store_.read_arm_changes(learner_.arms().changes(), [&](const ArmChange& change) {
    check(change, learner_.arms());
    learner_.change(change);
  });
}

void StoreLedger::follow() {
  if (forks_ != count_forks()) {
    Index worker = 0;
    write([&] { worker = store_.add_worker(); });
    forks_ = count_forks();
    if (!learner_.try_reseed(worker)) needs_restart_ = true;
  }
  if (store_.read_tally().slots != learner_.problem().slots || needs_restart_) restart();
  follow_arms();
  const Index before = learner_.learned();
  store_.read_lessons(before, [&](const DecisionRecord& lesson) { learn(lesson); });
  store_.read_corrections(corrections_, [&](Index lesson, double reward) {
    learner_.correct(lesson, reward);
    ++corrections_;
  });
  learner_.catch_up(learner_.learned() - before);
}

void StoreLedger::check(const ArmChange& change, const LiveArms& arms) const {
  store_.require(change.action >= 0 && change.action <= std::ssize(arms.problem().arms),
                 "an arm is missing");
}

bool StoreLedger::fits(const DecisionRecord& record) const {
  return record.action < std::ssize(learner_.problem().arms) && record.slot < store_.tally().slots;
}

void StoreLedger::learn(const DecisionRecord& lesson) {
  store_.require(fits(lesson), "a decision has an unknown arm or slot");
  try {
    learner_.check_reward(lesson.reward, [] { return "it"; });
    learner_.learn(from_store_.is_identity() ? lesson.context
                                             : Observation(from_store_(lesson.context.vector())),
                   lesson.slot, lesson.action, lesson.reward);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: this agent cannot learn the store's reward number {}: {}",
                                 store_.path().string(), learner_.learned() + 1, error.what()));
  }
}

const DecisionRecord* StoreLedger::find(DecisionId id) {
  if (!store_.find(id, found_)) return nullptr;
  if (!fits(found_) && !is_writing_) {  // Another worker may only just have made it.
    store_.read_tally();
    follow_arms();
  }
  store_.require(fits(found_), "a decision has an unknown arm or slot");
  if (!from_store_.is_identity()) found_.context = from_store_(found_.context.vector());
  return &found_;
}

void StoreLedger::add(std::span<DecisionRecord> slate, const OfferRecord& offer) {
  if (!to_store_.is_identity()) {
    for (DecisionRecord& record : slate) record.context = to_store_(record.context.vector());
  }
  store_.add(slate, offer);
}

std::vector<DecisionId> StoreLedger::pending(Index most) {
  const DecisionId end = store_.first_id() + store_.tally().decisions;
  std::vector<DecisionId> ids;
  if (count_pending() > 0) ids = store_.pending(first_pending_, most);
  store_.require(count_pending() == 0 || !ids.empty() || !is_writing_, "a decision is missing");
  first_pending_ = ids.empty() ? end : ids.front();
  return ids;
}

void StoreLedger::add_lesson(DecisionRecord lesson) {
  add({&lesson, 1}, {});
  reward(lesson.id, lesson.reward, false);
}

// The agent may refuse the arm, so it is asked before the commit.
void StoreLedger::change_arm(const std::function<ArmChange()>& plan) {
  write([&] {
    const ArmChange change = plan();
    store_.add(change);
    learner_.change(change);
    needs_restart_ = true;
  });
  needs_restart_ = false;
}

void StoreLedger::widen(Index slots) {
  learner_.check_slots(slots);
  write([&] { store_.widen(slots); });
  follow();
}

void StoreLedger::skip_ids_to(DecisionId /*id*/) {
  throw InputError("a store gives out its own ids, and none twice, so they cannot be skipped");
}

}  // namespace lapsrl::detail
