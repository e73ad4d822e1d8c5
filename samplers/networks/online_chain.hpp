#pragma once

#include <optional>
#include <vector>

#include <lapsrl/samplers/integrators.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// `auto` on a network's potential that is `online`. One underdamped chain runs through all the
/// draws, for a hundredth of the budget in each and as much again for each new observation. A chain
/// with no draw to carry on from, or too much new data, is annealed instead. So is one that a few
/// precise observations hold in place, as an arm with a poor draw would never get more.
///
/// Gradients are SVRG's, about an anchor that outlasts the draws: it is renewed once the batches
/// since have cost as much as all the data. The preconditioner keeps the excess temperature from
/// their noise, summed over all directions, below 1.
class OnlineChain {
 public:
  static constexpr std::string_view name = "online";

  static bool suits(const Target& target, const LangevinOptions& options) {
    return target.traits().online && options.preconditioner != Preconditioning::none;
  }
  void draw(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
            Rng& rng);
  void persist(Archive& archive, const Langevin& sampler, Index dimension);

 private:
  /// Takes some steps and adapts to them. Returns their kinetic temperature, or at least 1. If they
  /// were unstable, it returns nothing and leaves `x`.
  std::optional<double> advance(const Target& target, Index steps, Vector& x, Rng& rng);
  void estimate_gradient(const Target& target, const Vector& x, Rng& rng);
  /// Whether the chain is too slow to have crossed the prior since its data last changed, asked
  /// each time that wait has doubled.
  bool is_stuck(Index dimension, Index steps) const;
  void move_anchor(const Target& target, const Vector& x);
  /// Adds the newest observations to the gradient at the anchor.
  void extend_anchor(const Target& target, const Vector& x);

  Vector last_draw_;
  Vector widths_;  ///< Of the prior.
  // The preconditioner takes the curvature along an axis, in those widths, to be 1 + stiffness_
  // times its share of the squared gradient. The shares have mean 1.
  Vector shares_;
  double stiffness_ = 1;
  Vector anchor_;
  Vector anchor_gradient_;  ///< Of the likelihood.
  Index size_ = 0;
  std::uint64_t revision_ = 0;
  Index spent_ = 0;
  Index idle_draws_ = 0;  ///< Since the data last changed.

  UnderdampedIntegrator integrator_;
  std::vector<Index> batch_;
  Vector gradient_;
  Vector part_;
};

}  // namespace lapsrl::detail
