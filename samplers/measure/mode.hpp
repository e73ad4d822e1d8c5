#pragma once

#include <optional>

#include <lapsrl/samplers/langevin_options.hpp>
#include <lapsrl/samplers/preconditioner.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A local minimum of U and the measured shape of its basin.
///
/// The curvature at the minimum says little about a skewed or heavy-tailed basin, so each axis is
/// also probed on both sides, out to where U has risen by about 3.
class Mode {
 public:
  /// Only to be loaded into.
  Mode() = default;
  /// Measures the basin of `minimum`, where `curvature` is the frame from descend().
  Mode(const Target& target, ChainState minimum, Preconditioner curvature, Preconditioning kind,
       Rng& rng);

  /// Keeps up with a small change of the data, for two gradients. Returns false, and changes
  /// nothing, if the basin has moved or narrowed too much, and must be measured again.
  bool track(const Target& target);

  const Vector& location() const { return location_; }
  double energy() const { return energy_; }
  /// The logarithm of the basin's mass, up to a constant shared by all modes.
  double log_mass() const { return log_volume_ - energy_; }
  double log_volume() const { return log_volume_; }

  /// Whether doubles are fine enough to have measured it. They are not in a hierarchy's neck.
  bool resolved() const { return resolved_; }

  /// Coordinates in which the greatest curvature along each axis is 1.
  const Preconditioner& frame() const { return frame_; }
  /// The basin's width in that frame, as the deviation of a half Gaussian on each side of an axis.
  double reach(Index axis, bool upward) const { return reach_(axis, upward ? 1 : 0); }
  /// The frame with the wider side of each axis as its unit. A wall on one side does not narrow it.
  Preconditioner wide_frame() const;
  /// The squared distance of `x` in units of those widths. `offset` and `z` are scratch space.
  double squared_distance(const Vector& x, Vector& offset, Vector& z) const;

  /// The frame cut down to the kind asked for, and scaled so that the greatest curvature is 1.
  const Preconditioner& preconditioner() const { return reduced_ ? *reduced_ : frame_; }
  /// The least curvature under that preconditioner, which sets the rate of mixing.
  double flattest() const { return flattest_; }
  /// 0 for a Gaussian, and towards 1 as the curvature varies more along an axis.
  double non_gaussianity() const { return non_gaussianity_; }

  /// Whether `state` is at the bottom of this basin, and not far below it.
  bool is_at(const ChainState& state) const;
  /// Whether `minimum`, where a descent ended, is this mode again.
  bool contains(const Target& target, const ChainState& minimum) const;

  /// Brings a `state` that lies far up in the tail to the edge of the basin's typical set, by
  /// halving its distance. Langevin steps crawl in a flat tail, and overshoot in a steep one.
  void pull_in(const Target& target, ChainState& state) const;

  /// A height above the minimum that a draw from a Gaussian passes less than once in 1,000 times.
  static double typical_rise(Index dimension) { return static_cast<double>(dimension) + 6; }

  void persist(Archive& archive, Index dimension);

 private:
  void probe_axes(const Target& target);
  void reduce(Preconditioning kind);

  Vector location_;
  double energy_ = 0;
  Preconditioner frame_;
  std::optional<Preconditioner> reduced_;
  Matrix reach_;
  Vector central_curvature_;  ///< At the minimum, along each axis of the frame.
  double log_volume_ = 0;
  bool resolved_ = true;
  double flattest_ = 1;
  double non_gaussianity_ = 0;

  // track() compares the gradients at these two points with those at the time of measuring.
  ChainState center_;
  ChainState sentinel_;
  Vector first_difference_;
};

}  // namespace lapsrl::detail
