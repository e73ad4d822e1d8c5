#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/domain.hpp>
#include <lapsrl/samplers/optimize/objective.hpp>

namespace lapsrl {

/// Whether a point is in a set. hitting_times.hpp has two common ones.
using TargetSet = std::function<bool(const Vector& x)>;

/// What sets one search apart from another by the same optimiser.
struct Search {
  std::uint64_t seed = 0;
  /// Default: a uniform draw from the domain.
  std::optional<Vector> start{};
  /// Tested at the start and after every move, until it holds.
  TargetSet target{};
  bool stop_at_target = false;
  /// Sees the start as step 0, and then the chain after each step. It may throw to give up.
  std::function<void(Index step, const Vector& x)> observer{};
};

struct Optimum {
  Vector x{};
  double value = 0;  ///< The objective at `x`, not smoothed.

  Index steps = 0;
  Index left_domain = 0;  ///< Steps that were rejected for leaving the domain.
  Index too_long = 0;     ///< Steps that were rejected for their length.
  /// The share of the gradients' length that those long steps held. It can be large while few
  /// steps are rejected, as a sampled gradient of a step function is mostly 0.
  double discarded_gradient = 0;
  /// The first step at which the chain was in the target set, if it ever was.
  std::optional<Index> hitting_time{};

  /// The work done: single observations' gradients, and values of the whole objective.
  Index observation_gradients = 0;
  Index evaluations = 0;

  /// The settings of the last step, given or derived. Empty where the method has none.
  double step_size = 0;
  std::optional<double> inverse_temperature{};
  std::optional<double> smoothing{};

  struct Checkpoint {
    Index step;
    double value;
  };
  /// The objective along the chain, at up to about 200 of the steps where it was evaluated.
  std::vector<Checkpoint> trace{};

  Index rejections() const { return left_domain + too_long; }
  double rejection_rate() const {
    return steps == 0 ? 0 : static_cast<double>(rejections()) / steps;
  }
};

class Optimizer {
 public:
  virtual ~Optimizer() = default;

  /// Throws InputError if the objective, the domain and the start do not fit together, and
  /// NumericalError if the objective is not finite. Several threads may call it at once.
  Optimum minimize(const Objective& objective, const Domain& domain,
                   const Search& search = {}) const;

  /// Of one search, to show its progress by.
  virtual double most_steps() const { return infinity; }

 private:
  /// The arguments have been checked, and `search.start` is set.
  virtual Optimum run(const Objective& objective, const Domain& domain,
                      const Search& search) const = 0;
};

namespace detail {

/// The point where `search` starts. Throws InputError as Optimizer::minimize() does.
Vector starting_point(const Objective& objective, const Domain& domain, const Search& search);

}  // namespace detail

}  // namespace lapsrl
