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
    drafts_[k].records.clear();
    slates_[k].clear();
    if (const auto first = find_repeat(questions[k])) {
      recall(*first, slates_[k]);
    } else {
      choose(questions[k], slots, draws, drafts_[k]);
      has_drafts = true;
    }
  }
  if (!has_drafts) return slates_;
  ledger_.write([&] {
    for (std::size_t k = 0; k < questions.size(); ++k) {
      auto& [records, offer] = drafts_[k];
      if (records.empty()) continue;
      if (const auto first = find_repeat(questions[k])) {
        recall(*first, slates_[k]);
        continue;
      }
      ledger_.add(records, offer);
      for (const DecisionRecord& record : records) slates_[k].push_back(decision_of(record));
    }
  });
  return slates_;
}

void Decider::prepare(std::span<const Question> questions, Index slots) {
  Index longest = 1;
  for_each_in_batch(questions.size(), [&](std::size_t k) {
    if (find_repeat(questions[k])) return;
    const Index arms = learner_.arms().offer(questions[k].eligible).size();
    learner_.check_floor(arms);
    longest = std::max(longest, std::min(slots, arms));
  });
  if (longest > learner_.problem().slots) ledger_.widen(longest);
}

std::optional<DecisionId> Decider::find_repeat(const Question& question) {
  if (question.event == nullptr) return {};
  if (question.event->empty()) throw InputError("the event is an empty text");
  return ledger_.find(*question.event);
}

void Decider::choose(Question& question, Index slots, std::optional<Index> draws, Draft& draft) {
  const Offer* offer = &learner_.arms().offer(question.eligible);
  if (ledger_.is_log()) note_offer(*offer, draft.offer);
  slots = std::min(slots, offer->size());
  if (slots > 1) offer = &(left_ = *offer);
  const double now = clock_ ? clock_() : 0;
  for (Index slot = 0; slot < slots; ++slot) {
    const ArmChoice choice = learner_.choose(question.context, slot, *offer, draws);
    const bool is_last = slot + 1 == slots;
    DecisionRecord& record = draft.records.emplace_back();
    if (question.event != nullptr) record.event = *question.event;
    record.slot = slot;
    record.slots = slots;
    record.time = now;
    record.context = is_last ? std::move(question.context) : Observation(question.context);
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

void Decider::recall(DecisionId first, Slate& slate) {
  auto slots = static_cast<Index>(limits::slots.high);
  for (Index slot = 0; slot < slots; ++slot) {
    const DecisionRecord* record = ledger_.find(first + slot);
    if (record == nullptr || record->slot != slot) break;
    slots = record->slots;
    slate.push_back(decision_of(*record));
  }
  if (std::ssize(slate) < slots)
    throw InputError("the event is known, but its slate is no longer known whole");
}

Decision Decider::decision_of(const DecisionRecord& record) const {
  return {record.id, record.action, learner_.problem().arms[record.action], record.propensity};
}

}  // namespace lapsrl::detail
