#include <algorithm>
#include <limits>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/gaussian_chain.hpp>

namespace lapsrl::detail {
namespace {

/// A step spends at most this share of its tolerance, and no tolerance counts as looser than this.
constexpr double strictness = 0.01;
/// From a start with a whitened gradient this steep, rounding may spoil a step, so another follows.
constexpr double far_out = 100;
constexpr int most_steps = 8;
/// How far a gradient's rounding can misplace the mean, relative to its size.
constexpr double relative_rounding = 16 * std::numeric_limits<double>::epsilon();
/// Beyond this, factoring the curvature costs more than trajectories would.
constexpr Index largest_gaussian = 2048;

}  // namespace

bool GaussianChain::suits(const Target& target, const LangevinOptions& options) {
  return target.traits().quadratic &&
         (options.preconditioner ? options.preconditioner == Preconditioning::dense
                                 : target.potential().dimension() <= largest_gaussian);
}

void GaussianChain::draw(const Langevin& sampler, const Target& target, double tolerance,
                         Chain& chain, Rng& rng) {
  if (step(target, tolerance, chain.position, rng)) return;
  if (!general_) general_.emplace(sampler);
  general_->draw(sampler, target, tolerance, chain, rng);
}

bool GaussianChain::measure(const Potential& potential, const Vector& x) {
  revision_ = potential.revision();
  if (matrix_.rows() != x.size()) {  // A resize that changes nothing still costs a division.
    matrix_.resize(x.size(), x.size());
    white_.resize(x.size());
    noise_.resize(x.size());
  }
  if (x.size() == 1 || !potential.curvature_root(matrix_))
    return potential.curvature(x, matrix_) && preconditioner_.invert(matrix_);
  preconditioner_ = Preconditioner::inverse_of_root(matrix_);
  return true;
}

[[gnu::noinline]] double GaussianChain::rounding_error(const Vector& x) const {
  return (relative_rounding * x.cwiseQuotient(preconditioner_.conditional_scales())).squaredNorm();
}

// x <- x - S S' g(x) + S w. On the promised Gaussian, the whitened gradient at the end is w itself.
// Unlike a difference of energies, that test survives an outlier's huge constant in them.
// Flattened, as for one parameter its calls would cost as much as its work.
[[gnu::flatten]] bool GaussianChain::step(const Target& target, double tolerance, Vector& x,
                                          Rng& rng) {
  if (revision_ != target.potential().revision() || noise_.size() != x.size())
    holds_ = measure(target.potential(), x);
  if (!holds_) return false;

  ChainState& state = position_.at(target, x);
  for (int k = 0; k < most_steps && state.energy < infinity; ++k) {
    ++target.report().steps;
    preconditioner_.whiten_gradient(state.gradient, white_);
    double steepness = 0;
    for (Index i = 0; i < x.size(); ++i) {
      steepness += square(white_[i]);
      noise_[i] = tested_.next_noise(rng);
      white_[i] = noise_[i] - white_[i];
    }
    preconditioner_.displace(white_, state.x);
    target.evaluate(state);
    preconditioner_.whiten_gradient(state.gradient, white_);
    double error = 0;
    for (Index i = 0; i < x.size(); ++i) error += square(white_[i] - noise_[i]);
    const double allowed = strictness * std::min(tolerance, strictness);
    if ((error < allowed || error < rounding_error(state.x)) && state.energy < infinity) {
      ++target.report().proposals;
      ++target.report().accepted;
      x = state.x;
      if (x.size() == 1)
        tested_.add(revision_.value_or(0), preconditioner_.scales()[0], noise_[0], x[0]);
      return true;
    }
    if (steepness < square(far_out)) break;
  }
  tested_.clear();
  return holds_ = false;
}

void GaussianChain::persist(Archive& archive, const Langevin& sampler, Index dimension) {
  if (archive.loading() && archive.has("general")) general_.emplace(sampler);
  if (general_) archive("general", *general_, sampler, dimension);
  if (dimension == 1) archive("tested", tested_);
  position_.persist(archive, dimension);
  std::uint64_t refuted = revision_.value_or(0);
  if (archive.loading() ? !archive.has("refuted") : holds_ || !revision_) return;
  archive("refuted", refuted);
  revision_ = refuted;
  if (archive.loading()) noise_.resize(dimension);
}

}  // namespace lapsrl::detail
