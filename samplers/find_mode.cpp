#include <lapsrl/samplers/find_mode.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/networks/annealing.hpp>

namespace lapsrl {

Vector find_mode(const Potential& potential, Rng& rng) {
  SamplerReport cost;
  const Target target(potential, cost);
  if (target.traits().rugged && target.size() > 0) {
    Vector x = detail::finite_start(target, rng).x;
    detail::train(potential, x, rng);
    return x;
  }
  const Preconditioner widths = detail::prior_frame(potential, rng);
  ChainState best;
  for (int start = 0; start < (target.traits().log_concave ? 1 : 8); ++start) {
    ChainState state = detail::finite_start(target, rng);
    Preconditioner frame = widths;
    detail::descend(target, state, frame, state.x.size() <= detail::dense_dimension_limit, rng);
    if (state.energy < best.energy) swap(state, best);
  }
  return best.x;
}

}  // namespace lapsrl
