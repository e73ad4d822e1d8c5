#include <lapsrl/samplers/adjusted/transition.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>

namespace lapsrl::detail {
namespace {

/// This share of Langevin moves has a shorter step, to free a chain from the steepest places.
constexpr double cautious_steps = 0.1;
/// Coordinate jumps cost a gradient each. Every transition has them if the lighter modes hold this
/// share of the mass, and fewer do in proportion.
constexpr double mass_worth_jumps = 0.01;

}  // namespace

void Tuning::persist(Archive& archive, Index dimension) {
  auto kind = static_cast<Index>(move);
  archive("move", kind, 0, static_cast<Index>(Move::slice));
  move = static_cast<Move>(kind);
  archive.require(move != Move::isokinetic || dimension > 1,
                  "an isokinetic path needs more than one dimension");
  archive("step", step, Range{saved::tiny, has_momentum() ? largest_option : 1});
  archive("metric", metric, dimension);
  archive.require(move != Move::slice || metric, "a slice step needs a metric");
  archive("mode jumps", mode_jumps);
  archive("coordinate jumps", coordinate_jumps);
}

void Transition::prepare(const Landscape& landscape) {
  if (landscape.modes().empty()) return;
  mode_jump_.prepare(landscape);
  coordinate_jumps_.prepare(landscape);
}

Transition::Result Transition::run(const Target& target, const Landscape& landscape,
                                   const Tuning& tuning, ChainState& state, Rng& rng) {
  ++target.report().steps;
  Result result;
  if (tuning.mode_jumps) result.jumped = mode_jump_.move(target, landscape, state, rng);
  if (tuning.coordinate_jumps && state.x.size() > 1 && landscape.modes().size() > 1 &&
      rng.uniform() * mass_worth_jumps < 1 - landscape.shares()[0]) {
    result.crossed = coordinate_jumps_.sweep(target, state, rng);
  }
  // The metric and the step are drawn regardless of the state, which keeps the move valid.
  const Preconditioner& metric =
      tuning.metric ? *tuning.metric : landscape.modes()[mode_jump_.pick(rng)].preconditioner();
  if (tuning.move == Tuning::Move::slice) {
    result.local = slice_sweep(target, metric, state, rng);
    return result;
  }
  if (tuning.has_momentum()) {
    if (!trajectory_) trajectory_.emplace();
    result.local = tuning.move == Tuning::Move::trajectory
                       ? trajectory_->run(target, metric, tuning.step, state, rng)
                       : trajectory_->isokinetic_path(target, metric, tuning.step, state, rng);
    return result;
  }
  const double step = tuning.step * (rng.uniform() < cautious_steps ? square(rng.uniform()) : 1);
  MetropolisIntegrator& integrator = tuning.move == Tuning::Move::euler ? euler_ : exponential_;
  const bool moved = integrator.step(target, state, metric, step, rng);
  result.local = {.moved = moved, .acceptance = moved ? 1.0 : 0.0};
  return result;
}

void Transition::enter(const Target& target, const Landscape& landscape, const Tuning& tuning,
                       ChainState& state, Rng& rng) {
  if (tuning.mode_jumps) {
    mode_jump_.propose(landscape, state.x, rng);
    target.evaluate(state);
    if (!landscape.is_stray(state)) return;
  }
  landscape.home(state.x).pull_in(target, state);
}

}  // namespace lapsrl::detail
