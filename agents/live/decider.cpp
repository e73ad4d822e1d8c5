#include <algorithm>
#include <utility>

#include <lapsrl/agents/live/decider.hpp>
#include <lapsrl/core/limits.hpp>

namespace lapsrl::detail {
namespace {

void remove_arm(Offer& offer, Index position) {
  offer.arms.erase(offer.arms.begin() + position);
  offer.is_complete = false;
  const Index later = offer.size() - position;
  offer.features.middleCols(position, later) = offer.features.rightCols(later).eval();
  offer.features.conservativeResize(Eigen::NoChange, offer.size());
}

}  // namespace

// The choices are made before the ledger's lock is taken, so that workers wait only for each
// other's writes. Another worker may then have answered the same event, and its answer stands.
auto Decider::answer(std::span<Question> questions, Index slots, const DecideOptions& options)
    -> std::span<Slate> {
  if (options.propensity_draws != 0) validated(options);
  if (questions.size() > 1 || slots > 1) prepare(questions, slots);
  const std::optional<Index> draws = options.propensity || ledger_.is_log()
                                         ? std::optional(options.propensity_draws)
                                         : std::nullopt;
  drafts_.resize(questions.size());
  slates_.resize(questions.size());
  bool has_drafts = false;
  for (std::size_t k = 0; k < questions.size(); ++k) {
    slates_[k].clear();
    if (repeat(questions[k], slates_[k])) continue;
    choose(questions[k], slots, draws, drafts_[k]);
    has_drafts = true;
  }
  if (!has_drafts) return slates_;
  ledger_.write([&] {
    for (std::size_t k = 0; k < questions.size(); ++k) {
      if (!slates_[k].empty() || repeat(questions[k], slates_[k])) continue;
      auto& [records, offer] = drafts_[k];
      ledger_.add(records, offer);
      for (const DecisionRecord& record : records) slates_[k].push_back(decision_of(record));
    }
  });
  return slates_;
}

void Decider::prepare(std::span<const Question> questions, Index slots) {
  Index longest = 1;
  for_each_in_batch(questions.size(), [&](std::size_t k) {
    if (Slate known; repeat(questions[k], known)) return;
    const Index arms = learner_.arms().offer(questions[k].eligible).size();
    learner_.check_floor(arms);
    longest = std::max(longest, std::min(slots, arms));
  });
  if (longest > learner_.problem().slots) ledger_.widen(longest);
}

void Decider::choose(Question& question, Index slots, std::optional<Index> draws, Draft& draft) {
  const Offer* offer = &learner_.arms().offer(question.eligible);
  if (ledger_.is_log()) note_offer(*offer, draft.offer);
  slots = std::min(slots, offer->size());
  if (slots > 1) offer = &(left_ = *offer);
  const double now = clock_ ? clock_() : 0;
  draft.records.resize(slots);
  for (Index slot = 0; slot < slots; ++slot) {
    const ArmChoice choice = learner_.choose(question.context, slot, *offer, draws);
    const bool is_last = slot + 1 == slots;
    DecisionRecord& record = draft.records[slot];
    record.event.clear();
    if (question.event != nullptr) record.event = *question.event;
    record.slot = slot;
    record.slots = slots;
    record.time = now;
    if (is_last) {
      record.context = std::move(question.context);
    } else {
      record.context = question.context;
    }
    offer->show(choice.position, record.context);
    record.action = offer->arms[choice.position];
    record.propensity = choice.propensity;
    if (!is_last) remove_arm(left_, choice.position);
  }
}

void Decider::note_offer(const Offer& offer, OfferRecord& record) {
  const Index pairs = learner_.problem().pair_encoding.size();
  record.arm_changes = learner_.arms().changes();
  record.eligible.clear();
  if (pairs > 0 || offer.arms.size() < learner_.arms().active().size())
    record.eligible = offer.arms;
  record.pairs = offer.features.bottomRows(pairs);
}

bool Decider::recall(const std::string& event, Slate& slate) {
  if (event.empty()) throw InputError("the event is an empty text");
  const std::optional<DecisionId> first = ledger_.find(event);
  if (!first) return false;
  auto slots = static_cast<Index>(limits::slots.high);
  for (Index slot = 0; slot < slots; ++slot) {
    const DecisionRecord* record = ledger_.find(*first + slot);
    if (record == nullptr || record->slot != slot) break;
    slots = record->slots;
    slate.push_back(decision_of(*record));
  }
  if (std::ssize(slate) < slots)
    throw InputError("the event is known, but its slate is no longer known whole");
  return true;
}

Decision Decider::decision_of(const DecisionRecord& record) const {
  return {record.id, record.action, learner_.problem().arms[record.action], record.propensity};
}

}  // namespace lapsrl::detail
