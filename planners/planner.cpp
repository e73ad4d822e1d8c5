#include <fmt/format.h>

#include <lapsrl/planners/frozen/freezing.hpp>
#include <lapsrl/planners/planner.hpp>
#include <lapsrl/planners/value_search.hpp>

namespace lapsrl {

Action Planner::act_within(const Observation& observation, const Mask& mask, Index time, Rng& rng) {
  Action action = act(observation, time, rng);
  if (allows(mask, action)) return action;
  throw InputError(
      fmt::format("{} cannot keep to a mask, as it does not override Planner::act_within", name()));
}

Policy Planner::freeze(const Freezing& task, Rng& rng) const {
  const auto as_table = [&](const SparseMdp& mdp) {
    const FiniteStates states(task.spec);
    Vector starts = Vector::Zero(mdp.states());
    for (const detail::Visit& start : detail::visits_of(task.transitions, 100'000, true))
      ++starts[states.number(start.observation)];
    return detail::freeze_table(mdp, task.spec, starts, task.masks);
  };
  const World* world = &task.world;
  if (const auto* sparse = dynamic_cast<const SparseMdp*>(world)) return as_table(*sparse);
  if (const auto* dense = dynamic_cast<const FiniteMdp*>(world)) return as_table(SparseMdp(*dense));
  if (const auto* values = dynamic_cast<const ArmValues*>(world))
    return detail::freeze_values(*values, task, rng);
  if (const auto* dynamics = dynamic_cast<const Dynamics*>(world)) {
    const ValueSearch search;
    return search.has_room_for(task.spec) ? search.freeze(task, rng)
                                          : detail::freeze_search(*dynamics, task, 0, rng);
  }
  if (const auto* system = dynamic_cast<const LinearSystem*>(world))
    return detail::freeze_gain(*system, task.spec, false);
  throw InputError(fmt::format("{} has no policy for {}, as it does not override Planner::freeze",
                               name(), world->kind()));
}

}  // namespace lapsrl
