#pragma once

#include <vector>

#include <lapsrl/samplers/adjusted/transition.hpp>

namespace lapsrl::detail {

/// The chains of a warm-up, and the record of their last window of transitions.
class Pilot {
 public:
  /// Means over the window.
  struct Rates {
    double moves = 0;
    double jumps = 0;
    double crossings = 0;
    double gradients = 0;
  };

  static constexpr Index chains = 4;

  /// Takes a state for each chain. The references must outlast it.
  Pilot(const Target& target, const Landscape& landscape, std::vector<ChainState> states);

  /// Runs each chain for `length` transitions, and tunes the step as it goes, up to `largest`.
  void run(Index length, Tuning& tuning, double largest, Rng& rng);
  /// Improves on `last` from the window's draws; see fit_metric(). Throws NumericalError if they
  /// spread without bound.
  Preconditioner fit(const Preconditioner& last, std::optional<Preconditioning> kind);
  /// The longest autocorrelation time of the energy and the whitened coordinates, and after
  /// isokinetic paths of their sizes too. If `apart`, differences between the chains' means do not
  /// count.
  double slowest(bool apart) const;

  const Rates& rates() const { return rates_; }
  const std::vector<ChainState>& states() const { return states_; }

 private:
  const Target& target_;
  const Landscape& landscape_;
  Transition transition_;
  std::vector<ChainState> states_;
  Index transitions_ = 0;
  Rates rates_;
  Tuning::Move move_ = Tuning::Move::euler;
  Eigen::ArrayXd spread_;          ///< Of each coordinate, at the last fit.
  std::vector<Matrix> series_;     ///< Each has a column per chain.
  std::vector<ChainState> draws_;  ///< Thinned, with the chains taking turns.
};

}  // namespace lapsrl::detail
