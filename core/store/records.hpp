#pragma once

// What is written down of a live agent's decisions, in memory or in a store.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <lapsrl/core/point.hpp>

namespace lapsrl::detail {

/// These numbers are in saved agents.
enum class Outcome : std::uint8_t { pending, rewarded, defaulted, discarded };

struct DecisionRecord {
  std::uint64_t id = 0;
  std::string event{};  ///< Empty if it has none.
  /// Its place in a slate, and that slate's length. A slate's ids follow each other.
  Index slot = 0;
  Index slots = 1;
  double time = 0;  ///< In seconds since 1970.
  /// With the features of the chosen arm, and without those of the slot.
  Observation context{};
  Index action = 0;
  std::optional<double> propensity{};

  Outcome outcome = Outcome::pending;
  double reward = 0;
  Index lesson = 0;  ///< How many rewards were learned before this one.
};

/// What the first slot of a slate chose from. Each later one has the arms that are left.
struct OfferRecord {
  /// In ascending order. Empty for all that were not retired.
  std::vector<Index> eligible{};
  /// A column of the pair's features for each of them.
  Matrix pairs{};
  Index arm_changes = 0;  ///< How many there had been.
};

/// An arm that is added, retired or brought back.
struct ArmChange {
  Index action = 0;
  std::string name{};
  Point features{};
  bool is_active = true;
};

/// A random start for ids. They stay under 2^53, where doubles, and so JSON, hold them exactly.
std::uint64_t draw_first_id();

}  // namespace lapsrl::detail
