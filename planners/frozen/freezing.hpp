#pragma once

// The policy of each kind of world, which Planner::freeze() gives by default.

#include <lapsrl/core/sparse_mdp.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl::detail {

/// An observation that was acted on, and the steps before it on its path.
struct Visit {
  Observation observation;
  Index time;
};

/// Up to `most` of them from all over the data, or with `starts_only` from the starts of paths.
std::vector<Visit> visits_of(const TransitionStore& transitions, Index most, bool starts_only);

/// A table. `starts` has a weight for each state in which episodes begin, and may be all 0.
Policy freeze_table(const SparseMdp& mdp, const EnvSpec& spec, const Vector& starts,
                    const KnownMasks& masks);

/// The gain of an episode's first step, or the stationary one.
Policy freeze_gain(const LinearSystem& system, const EnvSpec& spec, bool stationary);

/// A table if nothing is observed, a gain if the values are linear, and else a network that
/// imitates them.
Policy freeze_values(const ArmValues& values, const Freezing& task, Rng& rng);

/// A network that is trained in the dynamics, with the help of values on so many `states`.
Policy freeze_search(const Dynamics& dynamics, const Freezing& task, Index states, Rng& rng);

/// Throws InputError for a bandit whose decisions an observation of numbers does not describe.
void require_freezable(const EnvSpec& spec);
/// Throws InputError for an agent that has observed nothing.
void require_data(bool has_data);

}  // namespace lapsrl::detail
