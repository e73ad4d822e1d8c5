#pragma once

#include <lapsrl/core/error.hpp>
#include <lapsrl/core/point.hpp>
#include <lapsrl/core/world.hpp>

namespace lapsrl {

/// How an episode's regret is measured.
enum class RegretKind {
  /// The sum of V*_t(s) - Q*_t(s, a) along the played path. Never negative; its mean is V* - V^pi.
  optimality_gaps,
  /// The best possible return minus the return.
  return_shortfall,
  /// Where no optimum is known: the return of a planner on the true dynamics from the same start,
  /// minus the return. It can be negative.
  planner_shortfall,
};

/// An environment's hidden parameters, for the runner and the oracle alone. They are settled by
/// the first reset, and change only with a seeded reset. Values and gaps require that first reset,
/// and arguments within the spaces and the horizon.
class GroundTruth {
 public:
  virtual ~GroundTruth() = default;

  /// What an oracle, or the reference planner, plans in. No planner accepts the default.
  virtual const World& world() const {
    struct Hidden final : World {
      std::string_view kind() const override {
        return "a world that the ground truth does not give";
      }
    };
    static const Hidden hidden{};
    return hidden;
  }

  /// The expected return of an optimal episode from `start`. The default throws InputError, which
  /// suits planner_shortfall. For a continuing task, the horizon times the best average reward.
  virtual double optimal_value(const Observation& /*start*/) const {
    throw InputError("this ground truth has no optimal value");
  }

  /// V*_t(s) - Q*_t(s, a) at step `time` of an episode, counted from 0. Called only where the
  /// regret is of that kind. In a continuing task, these values are relative to the best average.
  virtual double gap(const Observation& /*observation*/, const Action& /*action*/,
                     Index /*time*/) const {
    throw InputError("this ground truth has no optimality gaps");
  }

  virtual RegretKind regret_kind() const { return RegretKind::optimality_gaps; }

  /// Whether each run draws its own parameters, which makes the mean regret Bayesian.
  virtual bool drawn_from_prior() const { return false; }
};

}  // namespace lapsrl
