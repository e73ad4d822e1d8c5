#pragma once

#include <cmath>

#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl {

/// An overdamped step as a Metropolis-Hastings proposal, which leaves the target exactly invariant.
class MetropolisIntegrator {
 public:
  enum class Proposal {
    /// The Euler-Maruyama step, as in MALA.
    euler,
    /// The same with noise of variance h (2 - h), for h up to 1. This solves the dynamics exactly
    /// on N(0, S S'), so it is rejected only for the target's difference from that Gaussian.
    exponential,
  };

  explicit MetropolisIntegrator(Proposal proposal) : proposal_(proposal) {}

  /// Proposes a move from `state`, and returns the logarithm of its Metropolis-Hastings ratio.
  double propose(const Target& target, const ChainState& state,
                 const Preconditioner& preconditioner, double step, Rng& rng);
  /// The same for `count` Euler steps that keep their momentum, which is Hamiltonian Monte Carlo.
  /// They go `count` times as far as one, where as many separate steps would only diffuse.
  double propose_trajectory(const Target& target, const ChainState& state,
                            const Preconditioner& preconditioner, double step, Index count,
                            Rng& rng);
  /// Moves `state` to the last proposal.
  void accept(ChainState& state) { swap(state, candidate_); }

  /// Proposes a step, or a trajectory of several, and returns whether the Metropolis rule took it.
  bool step(const Target& target, ChainState& state, const Preconditioner& preconditioner,
            double step, Rng& rng, Index count = 1);

 private:
  Proposal proposal_;
  ChainState candidate_;
  Vector white_;
  Vector move_;
  Vector velocity_;
};

/// The Metropolis rule. A ratio that is NaN rejects.
inline bool metropolis_accepts(double log_ratio, Rng& rng) {
  return log_ratio >= 0 || rng.uniform() < std::exp(log_ratio);
}

}  // namespace lapsrl
