#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/actor_critic.hpp>
#include <lapsrl/planners/learning/policy_learner.hpp>

namespace lapsrl {

ActorCritic::ActorCritic(const Options& options) : WithOptions(options) {}
ActorCritic::ActorCritic(ActorCritic&& other) noexcept = default;
ActorCritic& ActorCritic::operator=(ActorCritic&& other) noexcept = default;
ActorCritic::~ActorCritic() = default;

// On five or six entries, a search has too few states to find a reward that it is not told of.
int ActorCritic::default_priority(const EnvSpec& spec) {
  const bool is_sparsely_covered =
      spec.observation_space.dimension() > 4 && spec.is_continuous() && !spec.reward_function;
  return spec.is_beyond_search() || is_sparsely_covered ? 1 : -2;
}

bool ActorCritic::accepts(const World& world) const {
  return dynamic_cast<const DifferentiableDynamics*>(&world) != nullptr;
}

void ActorCritic::prepare(const EnvSpec& spec) {
  learner_ = std::make_unique<detail::PolicyLearner>(spec, options());
}

void ActorCritic::heed(const RewardDoubts& doubts, bool draws) {
  learner_->heed(doubts, draws ? options().optimism : 0);
}

bool ActorCritic::plan(const World& world, const EnvSpec& spec) {
  if (!learner_) prepare(spec);
  learner_->enter(dynamic_cast<const DifferentiableDynamics&>(world), masks());
  return true;
}

void ActorCritic::learn(const TransitionStore& transitions, Rng& rng) {
  learner_->learn(transitions, rng);
}

Action ActorCritic::act_within(const Observation& observation, const Mask& mask, Index /*time*/,
                               Rng& rng) {
  return learner_->act(observation, mask, rng);
}

Policy ActorCritic::freeze(const Freezing& task, Rng& rng) const {
  detail::PolicyLearner copy(task.spec, options());
  if (learner_) {
    Archive::from_bytes(Archive::to_bytes(name(), [&](Archive& to) { learner_->persist(to); }),
                        name(), [&](Archive& from) { copy.persist(from); });
  }
  copy.enter(dynamic_cast<const DifferentiableDynamics&>(task.world), task.masks);
  copy.catch_up(task.transitions, rng);
  return {task.spec, copy.frozen()};
}

std::optional<double> ActorCritic::value(const Observation& start, Rng& rng) {
  return learner_->value(start, rng);
}

void ActorCritic::persist_learned(Archive& archive) { learner_->persist(archive); }

}  // namespace lapsrl
