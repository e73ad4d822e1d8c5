#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/core/numerics/dense.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/mode.hpp>

namespace lapsrl::detail {
namespace {

/// A probe goes out to where U has risen by about this, within a factor of `slack`. On a Gaussian
/// that is 2.4 deviations, which nearly all draws stay within.
constexpr double goal = 3;
constexpr double slack = 1.5;
/// Its search for that distance strides by this factor, for so many attempts, until its bracket is
/// this tight. An extrapolation leaps at most `boldest_leap` times as far.
constexpr double stride = 4;
constexpr int most_attempts = 40;
constexpr double tight = 1.01;
constexpr double boldest_leap = 100;
/// A curvature at one point counts for at most this factor against that of the basin as a whole.
constexpr double local_trust = 4;
/// A mode is tracked while its curvature has changed by less than this share, and its place by
/// less than this many widths. Within those, one Newton step finds it.
constexpr double tracked_change = 0.2;
constexpr double tracked_move = 0.5;
/// Energies this close are one level, and a point between them may be a tenth of it higher.
constexpr double same_level = 0.3;

/// One side of one axis. On a Gaussian, all three are those of its curvature.
struct Slope {
  double reach = 1;
  double stiffest = 1;
  double flattest = 1;
};

Slope probe(const Target& target, const ChainState& minimum, const Vector& direction) {
  double near = 0;
  double far = infinity;
  double distance = std::sqrt(2 * goal);
  ChainState state;
  for (int attempt = 0; attempt < most_attempts && far > tight * near; ++attempt) {
    state.x = minimum.x + distance * direction;
    target.evaluate(state);
    const double rise = state.energy - minimum.energy;
    const double slope = rise < infinity ? state.gradient.dot(direction) : 0;
    if (rise > goal / slack && rise < goal * slack) {
      // The curvature of the parabola with this rise, and of those with this rise or this distance
      // that have this slope. The last can vanish on a shoulder, which is no barrier.
      const double by_rise = 2 * rise / square(distance);
      return {1 / std::sqrt(by_rise), std::max(by_rise, square(slope) / (2 * rise)),
              std::clamp(slope / distance, by_rise / local_trust, by_rise)};
    }
    (rise < goal ? near : far) = distance;
    if (rise > 0 && slope > 0) {
      distance *= std::pow(goal / rise, 1 / std::max(distance * slope / rise, 1.0));
    }
    if (distance <= near || distance >= far) {
      distance = far == infinity ? stride * near : near == 0 ? far / stride : std::sqrt(near * far);
    }
    distance = std::min(distance, near > 0 ? boldest_leap * near : infinity);
  }
  const double wall = 2 * goal / square(distance);  // U leaps past the goal here.
  return {1 / std::sqrt(wall), wall, wall};
}

}  // namespace

Mode::Mode(const Target& target, ChainState minimum, Preconditioner curvature, Preconditioning kind,
           Rng& rng)
    : location_(minimum.x),
      energy_(minimum.energy),
      frame_(std::move(curvature)),
      reach_(Matrix::Ones(location_.size(), 2)),
      central_curvature_(Vector::Ones(location_.size())),
      center_(std::move(minimum)) {
  const Index dimension = location_.size();
  if (dimension > 1 && !frame_.is_dense()) {
    const Spectrum spectrum = measure_spectrum(target, center_, frame_, rng);
    // With too many axes to probe, leave a margin for curvature away from the minimum.
    non_gaussianity_ = target.traits().quadratic ? 0 : 0.5;
    const double stiffest = spectrum.greatest / (1 - non_gaussianity_);
    frame_.stretch(Vector::Constant(dimension, 1 / std::sqrt(stiffest)));
    reach_ *= std::sqrt(stiffest);
    central_curvature_ *= 1 - non_gaussianity_;
    flattest_ = spectrum.least / stiffest;
  } else if (!target.traits().quadratic) {
    probe_axes(target);
  }
  log_volume_ = frame_.log_determinant() + reach_.rowwise().mean().array().log().sum();
  resolved_ = resolves(frame_, location_) && energy_rounding(energy_) < tolerable_rounding;
  reduce(kind);

  sentinel_.x = location_;
  frame_.displace(random_signs(dimension, rng), sentinel_.x);
  target.evaluate(sentinel_);
  first_difference_ = sentinel_.gradient - center_.gradient;
}

void Mode::probe_axes(const Target& target) {
  Vector factors(location_.size());
  for (Index j = 0; j < factors.size(); ++j) {
    const Vector axis = frame_.axis(j);
    const Slope down = probe(target, center_, -axis);
    const Slope up = probe(target, center_, axis);
    // The curvature at the minimum is 1, but at a cusp that is not what steps will meet.
    const double sides = std::max(down.stiffest, up.stiffest);
    const double stiffest = std::clamp(1.0, sides, local_trust * sides);
    factors[j] = 1 / std::sqrt(stiffest);
    reach_.row(j) << down.reach / factors[j], up.reach / factors[j];
    flattest_ = std::min(flattest_, std::min(down.flattest, up.flattest) / stiffest);
    central_curvature_[j] = std::max(1 / stiffest, 1 / square(reach_.row(j).maxCoeff()));
  }
  frame_.stretch(factors);
  non_gaussianity_ = 1 - flattest_;
}

void Mode::reduce(Preconditioning kind) {
  const bool has_kind = kind == Preconditioning::dense || location_.size() == 1 ||
                        (kind == Preconditioning::diagonal && !frame_.is_dense());
  if (has_kind) return;
  const Vector own = frame_.conditional_scales();
  const Vector scales = kind == Preconditioning::none ? Vector::Ones(own.size()) : own;
  // The curvatures that the full frame would have made 1.
  Vector curvatures = scales.cwiseQuotient(own).cwiseAbs2();
  if (frame_.is_dense()) {
    const Matrix root = frame_.inverse() * scales.asDiagonal();
    curvatures = symmetric_eigenvalues(transpose_times(root, root));
  }
  reduced_ = Preconditioner::diagonal(scales / std::sqrt(curvatures.maxCoeff()));
  flattest_ *= std::max(curvatures.minCoeff() / curvatures.maxCoeff(), 1e-16);
}

bool Mode::track(const Target& target) {
  target.evaluate(center_);
  target.evaluate(sentinel_);
  if (center_.energy == infinity || sentinel_.energy == infinity) return false;
  Vector white(location_.size());
  frame_.whiten_gradient(sentinel_.gradient - center_.gradient - first_difference_, white);
  if (!(white.cwiseQuotient(central_curvature_).cwiseAbs().maxCoeff() < tracked_change))
    return false;

  frame_.whiten_gradient(center_.gradient, white);
  const Vector newton = -white.cwiseQuotient(central_curvature_);
  if (!(newton.cwiseAbs().array() < tracked_move * reach_.rowwise().minCoeff().array()).all())
    return false;
  location_ = center_.x;
  frame_.displace(newton, location_);
  energy_ = center_.energy + 0.5 * newton.dot(white);
  return true;
}

Preconditioner Mode::wide_frame() const {
  Preconditioner wide = frame_;
  wide.stretch(reach_.rowwise().maxCoeff());
  return wide;
}

double Mode::squared_distance(const Vector& x, Vector& offset, Vector& z) const {
  offset = x - location_;
  frame_.whiten(offset, z);
  double sum = 0;
  for (Index j = 0; j < z.size(); ++j) sum += square(z[j] / reach(j, z[j] > 0));
  return sum;
}

bool Mode::is_at(const ChainState& state) const {
  Vector offset;
  Vector z;
  return squared_distance(state.x, offset, z) < 1 && z.squaredNorm() < same_level &&
         state.energy > energy_ - 1;
}

bool Mode::contains(const Target& target, const ChainState& minimum) const {
  if (is_at(minimum)) return true;
  // Not half way, where a third of three evenly spaced modes would lie.
  constexpr double between = 0.38;
  const Vector offset = minimum.x - location_;
  // Descents on a flat floor stop far apart, and a probe may have passed over a low ridge.
  return std::abs(minimum.energy - energy_) < same_level &&
         target.at(location_ + between * offset).energy <
             std::max(minimum.energy, energy_) + same_level / 10;
}

void Mode::pull_in(const Target& target, ChainState& state) const {
  // Two deviations above the mean rise on a Gaussian, and for one axis as far as it was probed.
  const auto dimension = static_cast<double>(location_.size());
  const double rise = dimension / 2 + std::sqrt(2 * dimension) + 1;
  Vector offset;
  Vector z;
  constexpr int most_halvings = 64;  // More bring no double nearer to another.
  for (int halvings = 0; halvings <= most_halvings; ++halvings) {
    if (state.energy < energy_ + rise && squared_distance(state.x, offset, z) < 2 * rise) return;
    const bool hopeless = halvings == most_halvings || !state.x.allFinite();
    state.x = hopeless ? center_.x : Vector(0.5 * (state.x + location_));
    target.evaluate(state);
  }
}

void Mode::persist(Archive& archive, Index dimension) {
  archive("location", location_, dimension);
  archive("energy", energy_, saved::energies);
  archive("frame", frame_, dimension);
  archive("reduced", reduced_, dimension);
  archive("reach", reach_, dimension, 2);
  archive("central curvature", central_curvature_, dimension);
  archive.require(saved::all_positive(reach_) && saved::all_positive(central_curvature_),
                  "a width is not positive");
  archive("log volume", log_volume_, saved::energies);
  archive("resolved", resolved_);
  archive("flattest", flattest_, Range{saved::tiny, largest_option});
  archive("non-gaussianity", non_gaussianity_, probability);
  archive("centre", center_.x, dimension);
  archive("sentinel", sentinel_.x, dimension);
  // It is not finite where the sentinel stands outside the potential's support.
  if (archive.loading() ? archive.has("difference") : first_difference_.allFinite()) {
    archive("difference", first_difference_, dimension);
  } else if (archive.loading()) {
    first_difference_.setConstant(dimension, infinity);
  }
}

}  // namespace lapsrl::detail
