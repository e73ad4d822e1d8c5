#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <lapsrl/core/env_spec.hpp>
#include <lapsrl/core/mask.hpp>

namespace lapsrl {

/// What an agent makes of an Offer.
struct ArmChoice {
  Index position = 0;                  ///< In the offer.
  std::optional<double> propensity{};  ///< The probability that it had, if that was asked for.
};

/// The arms that one decision of a bandit may choose from.
struct Offer {
  /// In ascending order.
  std::vector<Index> arms{};
  /// A column of EnvSpec::arm_features for each of them. Empty if arms have no features.
  Matrix features{};
  /// Whether these are all of the bandit's arms.
  bool is_complete = false;

  /// All of `count` arms, without features.
  static Offer all(Index count);
  /// Those that a mask allows, which must fit `count` actions.
  static Offer within(const Mask& mask, Index count);

  Index size() const { return std::ssize(arms); }
  /// Where `arm` is in `arms`, or -1.
  Index position(Index arm) const;

  /// Makes `context` what the arm at this position sees: its features become the last entries. That
  /// is the observation to learn the arm's reward with.
  void show(Index position, Observation& context) const {
    const Index count = features.rows();
    if (count > 0) std::copy_n(&features(0, position), count, &context[context.size() - count]);
  }

  /// Calls `visit(position, what that arm sees)` for each.
  void for_each(const Observation& context, auto visit) const {
    if (features.size() == 0) {
      for (Index k = 0; k < size(); ++k) visit(k, context);
      return;
    }
    Observation seen = context;
    for (Index k = 0; k < size(); ++k) {
      show(k, seen);
      visit(k, std::as_const(seen));
    }
  }

  /// Throws InputError unless there is an arm, and the offer and `context` fit the bandit.
  void check(const EnvSpec& spec, const Observation& context) const;
  /// The position of an agent's choice. Throws Error if it is not in the offer.
  Index checked(const ArmChoice& choice) const;
};

}  // namespace lapsrl
