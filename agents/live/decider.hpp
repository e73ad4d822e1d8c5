#pragma once

#include <lapsrl/agents/live/ledger.hpp>

namespace lapsrl::detail {

/// A Request whose context has been encoded. It refers to the rest.
struct Question {
  Observation context;
  const std::vector<Candidate>* eligible = nullptr;  ///< Null for all that are not retired.
  const std::string* event = nullptr;                ///< Null for none.
};

/// Runs `step(k)` for each of `count` items, and has its InputError say which it was, if there are
/// several.
void for_each_in_batch(std::size_t count, auto step) {
  for (std::size_t k = 0; k < count; ++k) {
    try {
      step(k);
    } catch (const InputError& error) {
      if (count == 1) throw;
      throw InputError("item " + std::to_string(k) + " of the batch, from 0: " + error.what());
    }
  }
}

/// Makes decisions and writes them down. A single decision is a slate of one slot.
class Decider {
 public:
  using Slate = std::vector<Decision>;

  /// Both must outlast it. Without a `clock`, decisions have no time.
  Decider(Learner& learner, Ledger& ledger, std::function<double()> clock)
      : learner_(learner), ledger_(ledger), clock_(std::move(clock)) {}

  /// A slate for each question, which lasts until the next call. It may take their contexts.
  std::span<Slate> answer(std::span<Question> questions, Index slots, const DecideOptions& options);

 private:
  /// A slate that has been chosen and is still to be written.
  struct Draft {
    std::vector<DecisionRecord> records;
    OfferRecord offer;
  };

  /// Checks every question before anything changes, and makes room for the longest slate.
  void prepare(std::span<const Question> questions, Index slots);
  /// Fills the slate and returns true, if the question's event is known.
  bool repeat(const Question& question, Slate& slate) {
    return question.event != nullptr && recall(*question.event, slate);
  }
  bool recall(const std::string& event, Slate& slate);
  void choose(Question& question, Index slots, std::optional<Index> draws, Draft& draft);
  void note_offer(const Offer& offer, OfferRecord& record);
  Decision decision_of(const DecisionRecord& record) const;

  Learner& learner_;
  Ledger& ledger_;
  std::function<double()> clock_;
  std::vector<Draft> drafts_;
  std::vector<Slate> slates_;
  Offer left_;  ///< The arms that earlier slots have not taken.
};

}  // namespace lapsrl::detail
