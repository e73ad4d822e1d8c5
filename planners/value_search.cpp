#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/search/guided_search.hpp>
#include <lapsrl/planners/value_search.hpp>

namespace lapsrl {
namespace {

constexpr Index most_pairs = 500'000;  ///< Of a state and an action.

Index lattice_size(const Space& actions) {
  return actions.is_discrete() ? actions.count() : 1 + 2 * actions.dimension();
}

}  // namespace

bool ValueSearch::accepts(const World& world) const {
  return dynamic_cast<const Dynamics*>(&world) != nullptr;
}

Index ValueSearch::state_count(const EnvSpec& spec) const {
  return options().states.value_or(spec.observation_space.dimension() == 1 ? 600 : 6000);
}

bool ValueSearch::has_room_for(const EnvSpec& spec) const {
  return lattice_size(spec.action_space) * state_count(spec) <= most_pairs;
}

void ValueSearch::check_spec(const EnvSpec& spec) const {
  if (has_room_for(spec)) return;
  throw OptionError("states", fmt::format("times the {} actions must be at most {}",
                                          lattice_size(spec.action_space), most_pairs));
}

bool ValueSearch::plan(const World& world, const EnvSpec& spec) {
  check_spec(spec);
  dynamics_ = &static_cast<const Dynamics&>(world);
  spec_ = spec;
  search_.reset();
  return true;
}

void ValueSearch::make_search() {
  search_ = std::make_shared<detail::GuidedSearch>(*dynamics_, spec_, masks(), start_,
                                                   state_count(spec_), Rng(seed_));
}

detail::GuidedSearch& ValueSearch::search_from(const Point& state, Rng& rng) {
  if (!search_) {
    start_ = state;
    seed_ = rng();
    make_search();
  }
  return *search_;
}

Action ValueSearch::act_within(const Observation& observation, const Mask& mask, Index time,
                               Rng& rng) {
  const Point state = dynamics_->state_of(observation);
  detail::GuidedSearch& search = search_from(state, rng);
  search.switch_lane(lane_);
  return search.act(state, mask, std::min(time, spec_.horizon - 1), rng);
}

Policy ValueSearch::freeze(const Freezing& task, Rng& rng) const {
  return detail::freeze_search(static_cast<const Dynamics&>(task.world), task,
                               state_count(task.spec), rng);
}

std::optional<double> ValueSearch::value(const Observation& start, Rng& rng) {
  const Point state = dynamics_->state_of(start);
  return search_from(state, rng).value(state);
}

void ValueSearch::persist(Archive& archive, bool in_episode) {
  if (!in_episode || (!archive.loading() && !search_)) return;
  archive.cache("search", cache_key(options()), [&](Archive& cache) {
    const Observation example = Vector(Vector::Zero(spec_.observation_space.dimension()));
    cache("start", start_, dynamics_->state_of(example).size());
    cache("seed", seed_);
    if (cache.loading()) make_search();
    cache("plans", *search_);
  });
}

}  // namespace lapsrl
