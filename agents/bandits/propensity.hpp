#pragma once

// Choices of an arm, with the propensity that the `draws` of Agent::choose_among() may ask for.

#include <optional>

#include <lapsrl/agents/agent.hpp>
#include <lapsrl/core/offer.hpp>

namespace lapsrl::detail {

/// Plays an episode, and returns the probability of each arm of the offer. For an agent that does
/// not state them, all goes to the arm that it draws, which is right on average.
Vector probabilities_of(Agent& agent, const Observation& context, const Offer& offer);

inline ArmChoice choose_uniformly(const Offer& offer, std::optional<Index> draws, Rng& rng) {
  ArmChoice choice{rng.index(offer.size())};
  if (draws) choice.propensity = 1 / static_cast<double>(offer.size());
  return choice;
}

/// Draws an arm by these, so the propensity is the true one however they were found.
inline ArmChoice choose_by_chances(const Vector& chances, Rng& rng) {
  const Index position = rng.categorical(std::span(chances.data(), chances.size()));
  return {position, chances[position]};
}

/// A `position` that was drawn uniformly from those with its value.
inline ArmChoice one_of_ties(Index position, const Vector& values, std::optional<Index> draws) {
  if (!draws) return {position};
  return {position, 1 / static_cast<double>((values.array() == values[position]).count())};
}

/// The share of the choice of `position` and the further ones that give it, which is never 0.
double estimate_propensity(Index position, Index draws, auto choose) {
  constexpr Index usual_draws = 100;
  if (draws == 0) draws = usual_draws;
  Index hits = 1;
  for (Index k = 0; k < draws; ++k) hits += choose() == position ? 1 : 0;
  return static_cast<double>(hits) / static_cast<double>(draws + 1);
}

/// The position that `choose()` gives first.
ArmChoice choose_repeatedly(std::optional<Index> draws, auto choose) {
  const Index position = choose();
  if (!draws) return {position};
  return {position, estimate_propensity(position, *draws, choose)};
}

}  // namespace lapsrl::detail
