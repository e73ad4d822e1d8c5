// A LiveAgent and logs of decisions: learning from one, and being evaluated on one.

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/live/live_state.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/text/phrases.hpp>

namespace lapsrl {
namespace {

/// A learner that takes the arms and the observations of a log's problem.
class LoggedLearner final : public Agent, public StatesProbabilities {
 public:
  LoggedLearner(detail::Learner learner, detail::LiveContexts contexts, BanditProblem logged)
      : learner_(std::move(learner)), contexts_(std::move(contexts)), logged_(std::move(logged)) {
    if (logged_.slots > learner_.problem().slots) learner_.widen(logged_.slots);
    for (std::size_t k = 0; k < logged_.arms.size(); ++k) {
      if (learner_.arms().find(logged_.arms[k]) < 0) {
        learner_.change({std::ssize(learner_.problem().arms), logged_.arms[k],
                         logged_.arm_features.empty() ? Point() : logged_.arm_features[k]});
      }
      actions_.push_back(learner_.arms().find(logged_.arms[k]));
    }
  }

  Action act(const Observation& /*observation*/) override {
    throw InputError("a copy of a live agent only gives probabilities, for evaluate_offline()");
  }

  Vector probabilities(const Observation& observation, const Offer& offer) override {
    std::vector<Index> order(offer.size());  // The offer's positions, by this learner's actions.
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index k) { return actions_[offer.arms[k]]; });
    Offer own{.is_complete = offer.arms.size() == learner_.problem().arms.size()};
    own.arms.reserve(order.size());
    for (const Index k : order) own.arms.push_back(actions_[offer.arms[k]]);
    if (offer.features.size() > 0) own.features = offer.features(Eigen::all, order);
    const auto [context, slot] = contexts_.from_log(logged_, observation);
    Vector chances(offer.size());
    chances(order) = learner_.probabilities(context, slot, own);
    return chances;
  }

  void observe(const Observation& observation, const Action& action, const Step& step) override {
    const auto [context, slot] = contexts_.from_log(logged_, observation);
    learner_.learn(context, slot, actions_[action.index()], step.reward);
  }

  bool has_learned(std::uint64_t log) const override { return learner_.has_source(log); }

 private:
  detail::Learner learner_;
  detail::LiveContexts contexts_;
  BanditProblem logged_;
  std::vector<Index> actions_;  ///< The learner's, for each of the log's.
};

}  // namespace

void LiveAgent::learn(const DecisionLog& log) {
  State& state = *state_;
  detail::Learner& learner = state.learner;
  log.check();
  state.contexts.check_log(log.problem);
  const auto held = state.enter();
  if (state.options.store && log.origin != 0 && learner.has_source(log.origin))
    throw InputError("the agent has learned this store's rewards already");
  std::vector<Index> actions;
  for (const std::string& arm : log.problem.arms) {
    actions.push_back(learner.arms().find(arm));
    if (actions.back() >= 0) continue;
    throw InputError(fmt::format("the log has the arm {}, which the agent has not. {}", quote(arm),
                                 suggest(arm, learner.problem().arms)));
  }
  const double now = state.clock ? state.clock() : 0;
  const auto lesson_at = [&](Index row) -> detail::DecisionRecord {
    auto [context, slot] = state.contexts.from_log(log.problem, log.context(row));
    return {.slot = slot,
            .slots = slot + 1,
            .time = now,
            .context = std::move(context),
            .action = actions[log.actions[row]],
            .reward = log.rewards[row]};
  };
  for (Index row = 0; row < log.rows(); ++row) {
    state.contexts.check(lesson_at(row).context);
    learner.check_reward(log.rewards[row], [&] {
      return fmt::format("the reward of the log's decision {}", row + 1);
    });
  }
  const Index slots = log.slots.empty() ? 1 : std::ranges::max(log.slots) + 1;
  if (slots > learner.problem().slots) state.ledger->widen(slots);
  learner.check_rewards({log.rows(), [&](Index row) -> ArmReward {
                           const detail::DecisionRecord lesson = lesson_at(row);
                           return {learner.problem().with_slot(lesson.context, lesson.slot),
                                   lesson.action, lesson.reward};
                         }});
  state.ledger->write([&] {
    for (Index row = 0; row < log.rows(); ++row) state.ledger->add_lesson(lesson_at(row));
  });
  learner.note_source(log.fingerprint());
  state.after_rewards(log.rows());
}

LiveAgent::Factory LiveAgent::copies_for(const BanditProblem& logged) const {
  constexpr std::string_view kind = "a copy";
  state_->contexts.check_log(logged);
  const auto held = state_->enter();
  detail::Learner& learner = state_->learner;
  auto bytes = std::make_shared<const std::string>(
      Archive::to_bytes(kind, [&](Archive& archive) { learner.persist(archive); }));
  return [kind, bytes, logged, contexts = state_->contexts, problem = learner.problem(),
          recipe = learner.recipe(),
          options = state_->options](const EnvSpec& /*spec*/, std::uint64_t seed) {
    detail::Learner copy(problem, recipe, options);
    Archive::from_bytes(*bytes, kind, [&](Archive& archive) { copy.persist(archive); });
    copy.try_reseed(seed);
    return LoggedLearner(std::move(copy), contexts, logged);
  };
}

}  // namespace lapsrl
