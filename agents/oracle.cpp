#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/agents/bandits/propensity.hpp>
#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/agents/planning_agent.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/learning_planner.hpp>

namespace lapsrl {

Oracle::Oracle(EnvSpec spec, const GroundTruth& truth, Owned<Planner> planner,
               const Options& options)
    : spec_(std::move(spec)),
      truth_(&truth),
      planner_(std::move(planner)),
      rng_(derive_seed(options.seed, 0, "agent")),
      time_(spec_.horizon) {
  spec_.require_time_limit("the oracle");
  detail::require_fit(*planner_, truth.world(), "the oracle's environment");
  if (dynamic_cast<const LearningPlanner*>(&*planner_) != nullptr) {
    throw OptionError(
        "planner", fmt::format("{} learns from a model's transitions, and the oracle has no model",
                               planner_->name()));
  }
  planner_->check_spec(spec_);
}

void Oracle::begin_episode() {
  time_ = spec_.horizon;
  if (!planner_->plan(truth_->world(), spec_)) {
    throw NumericalError(fmt::format("{} finds no plan for the true world", planner_->name()));
  }
  time_ = 0;
}

Action Oracle::act_within(const Observation& observation, const Mask& mask) {
  if (time_ == spec_.horizon) {
    throw InputError("call begin_episode() before the first act() of each episode");
  }
  spec_.observation_space.check(observation, "the observation");
  check_mask(mask, spec_.action_space);
  const Index time = time_++;
  return planner_->act_within(observation, mask, spec_.continuing ? 0 : time, rng_);
}

ArmChoice Oracle::choose_among(const Observation& context, const Offer& offer,
                               std::optional<Index> draws) {
  auto* const planner = dynamic_cast<ChoosesArms*>(&*planner_);
  if (planner == nullptr) return Agent::choose_among(context, offer, draws);
  offer.check(spec_, context);
  const Vector values = static_cast<const ArmValues&>(truth_->world()).values(context)(offer.arms);
  return detail::one_of_ties(planner->choose_arm(values, rng_), values, draws);
}

void Oracle::persist(Archive& archive) {
  archive.same("agent", "oracle");
  archive.require(archive.spaces(spec_) == 0, "the saved oracle has more arms than this one");
  archive("rng", rng_);
  Index time = time_;
  archive("time", time);
  const bool in_episode = time < spec_.horizon;
  if (archive.loading()) {
    if (in_episode) begin_episode();
    time_ = std::min(time, spec_.horizon);
  }
  archive.cache("plan", cache_key(planner_->name(), spec_.horizon),
                [&](Archive& cache) { cache("planner", *planner_, in_episode); });
}

}  // namespace lapsrl
