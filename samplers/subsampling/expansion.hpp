#pragma once

#include <vector>

#include <lapsrl/samplers/measure/mode.hpp>

namespace lapsrl::detail {

/// An estimate of a likelihood over much data from a small batch, by control variates.
///
/// Each observation's energy is its second-order Taylor series about a mode, plus a remainder. The
/// series are summed once. The remainders shrink as the posterior narrows, so a batch that
/// estimates their sum to a given variance gets smaller as the data grows (Bardenet, Doucet and
/// Holmes, 2017). Everything comes from differences of gradients, so a model need supply nothing
/// more.
///
/// A few observations can hold most of the remainder, as outliers or a rare category do. So they
/// are sorted into strata by its size, and each stratum is sampled in proportion, or read whole.
class Expansion {
 public:
  static constexpr Index probing_draws = 16;

  Expansion() = default;
  /// `draws` has a column for each of `probing_draws` draws from the posterior, where remainders
  /// are measured.
  Expansion(const Target& target, const Mode& mode, const Matrix& draws);

  /// Whether the mode is near enough to 0, for its width, that differences of gradients keep their
  /// digits.
  static bool resolves(const Mode& mode);

  /// Takes in the observations that have been added since the last call.
  void extend(const Target& target);

  /// Whether it still describes a posterior with this many observations and this mode.
  bool fits(Index size, const Vector& mode);

  /// Draws a new batch, so large that the posteriors of such batches, taken together, are within
  /// the KL `tolerance` of the true one. Returns how many observations' gradients an estimate
  /// costs.
  Index select(const Target& target, double tolerance, Rng& rng);

  /// Returns the estimate at `x` and adds its gradient to `gradient`. Far from the mode, or where
  /// the estimate is implausible, it reads all the data.
  double likelihood_energy(const Target& target, const Vector& x, Vector& gradient);

  /// Moves an `x` that is that far away towards the mode, to a draw's usual distance.
  void bring_near(Vector& x);

  void persist(Archive& archive, Index dimension);

 private:
  /// Stratum k holds the remainders from 8^-(k + 1) to 8^-k, and the outer two all beyond them.
  static constexpr Index strata = 12;

  struct Stratum {
    std::vector<Index> members;
    double squared_remainders = 0;
    // The sum of their series: energy, gradient, and the gradient's change along each axis of
    // frame_.
    double energy = 0;
    Vector gradient;
    Matrix slopes;

    double typical_remainder() const;
    void persist(Archive& archive, Index dimension, Index size);
  };

  /// A stratum's part of the batch.
  struct Sample {
    std::vector<Index> members;
    double weight = 0;
  };

  double remainder(const Target& target, Index observation);
  void add(const Target& target, const std::vector<Index>& observations, Stratum& stratum);
  /// The estimate of the sampled strata's remainders, after squared_distance(x). Leaves its
  /// gradient in remainder_gradient_.
  double batch_remainder(const Target& target, const Vector& x);
  /// Also leaves x - center_ in offset_, and that in frame_ in white_.
  double squared_distance(const Vector& x);
  double squared_radius() const { return 4 * spread_ + 60; }

  Vector center_;
  Preconditioner frame_;
  Matrix probes_;      ///< Offsets from the centre.
  double spread_ = 0;  ///< The draws' mean squared distance from it.
  /// On the variance. A few draws can understate a remainder, the more so the less Gaussian the
  /// posterior is.
  double margin_ = 1;
  Index first_size_ = 0;
  Index size_ = 0;
  std::vector<Stratum> strata_;  ///< The largest remainders first.

  // The batch.
  std::vector<Index> whole_;
  std::vector<Sample> samples_;
  Stratum series_;           ///< Of the strata that are sampled.
  double batch_energy_ = 0;  ///< Of the weighted samples, at the centre.
  Vector batch_gradient_;
  double least_remainder_ = 0;  ///< An estimate below this is not believed.

  Vector offset_;
  Vector white_;
  Vector point_;
  Vector base_;
  Vector part_;
  Vector bend_;
  Vector remainder_gradient_;
};

}  // namespace lapsrl::detail
