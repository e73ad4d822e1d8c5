#include <numeric>
#include <vector>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>
#include <lapsrl/samplers/approximate/laplace.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl::detail {
namespace {

/// The curvature is measured again when one part in this many of the data is new. Deviations are
/// then never 7% too wide, and the mean cost of an observation is constant.
constexpr std::uint64_t stale_part = 8;
/// Random starts in a search for the heaviest of several modes.
constexpr int laplace_starts = 4;

}  // namespace

void Laplace::measure(const Target& target, Rng& rng) {
  const Potential& potential = target.potential();
  const bool is_first = mode_.size() != potential.dimension();
  if (is_first) parametrization_ = parametrization_of(potential);
  carry_over(potential, parametrization_, mode_);
  measured_ = potential.revision();

  if (target.traits().rugged) {
    if (is_first) mode_ = finite_start(target, rng).x;
    train(potential, mode_, rng);
    frame_ = prior_frame(potential, rng);
    const ChainState state = target.at(mode_);
    // One call changes a frame at most a hundredfold.
    for (int k = 0; k < 3; ++k) frame_ = measure_frame(target, state, frame_, false, rng);
    return;
  }
  Bulk best;
  if (!is_first) best = {.state = target.at(mode_), .frame = frame_};
  const bool dense = potential.dimension() <= dense_dimension_limit;
  const bool descends =
      best.state.energy < infinity && descend(target, best.state, best.frame, dense, rng);
  const bool has_doubled = 2 * (measured_ - searched_) >= static_cast<std::uint64_t>(target.size());
  if (!descends || (has_doubled && !target.traits().log_concave)) {
    searched_ = measured_;
    if (descends) best.log_mass = best.frame.log_determinant() - best.state.energy;
    for (int k = 0; k < (target.traits().log_concave ? 1 : laplace_starts); ++k) {
      Bulk found = find_bulk(target, rng);
      if (!(found.log_mass < best.log_mass)) best = std::move(found);
    }
  }
  mode_ = std::move(best.state.x);
  frame_ = std::move(best.frame);
}

bool Laplace::take_newton_step(const Target& target) {
  if (target.traits().append_only && target.size() > size_) {
    // The old data's gradient is 0 at the old mode.
    std::vector<Index> added(target.size() - size_);
    std::iota(added.begin(), added.end(), size_);
    target.likelihood_energy(mode_, Batch(added), gradient_);
  } else {
    target.estimate(mode_, Batch::all(target.size()), gradient_);
  }
  white_.resize(mode_.size());
  frame_.whiten_gradient(gradient_, white_);
  if (!(white_.squaredNorm() < 1)) return false;
  frame_.displace(white_ *= -1, mode_);
  return true;
}

void Laplace::draw(const Target& target, double spread, Vector& x, Rng& rng) {
  const Potential& potential = target.potential();
  const std::uint64_t revision = potential.revision();
  const bool is_known =
      mode_.size() == x.size() && parametrization_ == parametrization_of(potential);
  if (!is_known || revision != revision_) {
    const bool is_stale =
        !is_known || target.traits().sufficient_statistics ||
        stale_part * (revision - measured_) >= static_cast<std::uint64_t>(target.size());
    // A network's diagonal curvature is too rough for a Newton step.
    if (is_stale || !(target.traits().rugged || take_newton_step(target))) measure(target, rng);
    revision_ = revision;
    size_ = target.size();
  }
  white_.resize(x.size());
  rng.fill_normal(white_);
  frame_.displace(white_ *= spread, x = mode_);
}

void Laplace::persist(Archive& archive, Index dimension) {
  archive("mode", mode_, dimension);
  archive("frame", frame_, dimension);
  archive("parametrisation", parametrization_);
  archive("size", size_);
  archive("revision", revision_);
  archive("measured", measured_);
  archive("searched", searched_);
}

}  // namespace lapsrl::detail
