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

/// A learner that takes the arms and the observations of a log's problem. As in service, it chooses
/// only arms that it has and that are not retired.
class LoggedLearner final : public Agent, public StatesProbabilities {
 public:
  LoggedLearner(detail::Learner learner, detail::FeatureMap map, BanditProblem logged)
      : learner_(std::move(learner)), map_(std::move(map)), logged_(std::move(logged)) {
    if (logged_.slots > learner_.problem().slots) learner_.widen(logged_.slots);
    actions_.reserve(logged_.arms.size());
    for (const std::string& arm : logged_.arms) actions_.push_back(learner_.arms().find(arm));
  }

  Action act(const Observation& /*observation*/) override {
    throw InputError("a copy of a live agent only gives probabilities, for evaluate_offline()");
  }

  Vector probabilities(const Observation& observation, const Offer& offer) override {
    std::vector<Index> order(offer.size());  // The offer's positions, by this learner's actions.
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](Index k) {
      return !std::ranges::binary_search(learner_.arms().active(), actions_[offer.arms[k]]);
    });
    if (order.empty()) {
      throw InputError(fmt::format(
          "it has none of the arms that a decision offers, such as {}, or they are retired",
          quote(logged_.arms[offer.arms.front()])));
    }
    std::ranges::sort(order, {}, [&](Index k) { return actions_[offer.arms[k]]; });
    Offer own{.is_complete = order.size() == learner_.problem().arms.size()};
    own.arms.reserve(order.size());
    for (const Index k : order) own.arms.push_back(actions_[offer.arms[k]]);
    if (offer.features.size() > 0) own.features = offer.features(Eigen::indexing::all, order);
    const auto [context, slot] = logged_.without_slot(observation);
    Vector chances = Vector::Zero(offer.size());
    chances(order) = learner_.probabilities(map_(context.vector()), slot, own);
    return chances;
  }

  void observe(const Observation& observation, const Action& action, const Step& step) override {
    const auto [context, slot] = logged_.without_slot(observation);
    if (const Index own = actions_[action.index()]; own >= 0)
      learner_.learn(map_(context.vector()), slot, own, step.reward);
  }

  bool has_learned(std::uint64_t log) const override { return learner_.has_source(log); }

 private:
  detail::Learner learner_;
  detail::FeatureMap map_;
  BanditProblem logged_;
  std::vector<Index> actions_;  ///< The learner's, for each of the log's, or -1.
};

}  // namespace

void LiveAgent::learn(const DecisionLog& log) {
  State& state = *state_;
  detail::Learner& learner = state.learner;
  log.check();
  const detail::FeatureMap map = state.contexts.map_from(log.problem);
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
    const auto [context, slot] = log.problem.without_slot(log.context(row));
    return {.slot = slot,
            .slots = slot + 1,
            .time = now,
            .context = map(context.vector()),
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
  const detail::FeatureMap map = state_->contexts.map_from(logged);
  const auto held = state_->enter();
  detail::Learner& learner = state_->learner;
  auto bytes = std::make_shared<const std::string>(
      Archive::to_bytes(kind, [&](Archive& archive) { learner.persist(archive); }));
  return [kind, bytes, logged, map, problem = learner.problem(), recipe = learner.recipe(),
          options = state_->options](const EnvSpec& /*spec*/, std::uint64_t seed) {
    detail::Learner copy(problem, recipe, options);
    Archive::from_bytes(*bytes, kind, [&](Archive& archive) { copy.persist(archive); });
    copy.try_reseed(seed);
    return LoggedLearner(std::move(copy), map, logged);
  };
}

}  // namespace lapsrl
