// MALA proposes the overdamped step, whose density is q, and accepts it with the chance min(1, r):
//
//   y = x - h S S' g(x) + sqrt(2 h) S w,
//   log r = U(x) - U(y) + log q(x | y) - log q(y | x).

#include <cmath>

#include <lapsrl/samplers/integrators.hpp>

namespace lapsrl {

// Flattened, as for one parameter its calls would cost as much as its work.
[[gnu::flatten]] double MetropolisIntegrator::propose(const Target& target, const ChainState& state,
                                                      const Preconditioner& preconditioner,
                                                      double step, Rng& rng) {
  const Index dimension = state.x.size();
  const double variance = proposal_ == Proposal::euler ? 2 * step : step * (2 - step);
  const double spread = std::sqrt(variance);
  white_.resize(dimension);
  move_.resize(dimension);
  preconditioner.whiten_gradient(state.gradient, white_);
  double forward = 0;
  for (Index i = 0; i < dimension; ++i) {
    const double noise = rng.normal();
    move_[i] = spread * noise - step * white_[i];
    forward += square(noise);
  }
  candidate_.x = state.x;
  preconditioner.displace(move_, candidate_.x);
  target.evaluate(candidate_);
  if (candidate_.energy == infinity) return -infinity;

  preconditioner.whiten_gradient(candidate_.gradient, white_);
  double backward = 0;
  for (Index i = 0; i < dimension; ++i) backward += square(step * white_[i] - move_[i]);
  return state.energy - candidate_.energy + (forward - backward / variance) / 2;
}

bool MetropolisIntegrator::step(const Target& target, ChainState& state,
                                const Preconditioner& preconditioner, double step, Rng& rng) {
  ++target.report().proposals;
  if (!metropolis_accepts(propose(target, state, preconditioner, step, rng), rng)) return false;
  ++target.report().accepted;
  swap(state, candidate_);
  return true;
}

}  // namespace lapsrl
