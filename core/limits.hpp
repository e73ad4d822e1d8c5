#pragma once

// Limits on sizes, far above real use. They turn a slip of the keyboard into an error at once,
// where it would otherwise exhaust memory or time. docs/limits.md lists them.

#include <lapsrl/core/options.hpp>

namespace lapsrl::limits {

inline constexpr Range runs{1, 1e7};
inline constexpr Range episodes{1, 1e9};
inline constexpr Range horizon{1, 1e6};
inline constexpr Range arms{1, 1e5};
inline constexpr Range slots{1, 100};
/// The states, or the inputs, of a linear system.
inline constexpr Range system_size{1, 200};
/// The numbers in a tabular MDP's transitions, or in a plan over the whole horizon.
inline constexpr double table_entries = 2e7;
/// What each pair of a sparse table counts as, among those.
inline constexpr Index least_outcomes = 20;
/// Of a continuing tabular MDP, whose plan takes time in their cube.
inline constexpr Index continuing_states = 1000;
/// A text of more categories is wide: default agents learn how much it matters.
inline constexpr Index one_hot = 32;
/// Of an entry of an observation, unless its space declares more. Every integer of 64 bits is
/// within it, such as a time in nanoseconds. The square of a larger one overflows a float.
inline constexpr double observed_value = 0x1p64;
/// Of a Dirichlet distribution.
inline constexpr Range concentration{1e-6, 1e9};
inline constexpr Range steps{1, 1e15};
inline constexpr Range batch{1, 1e9};

}  // namespace lapsrl::limits
