#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/samplers/adjusted/warm_up.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/barriers.hpp>
#include <lapsrl/samplers/measure/walls.hpp>
#include <lapsrl/samplers/unadjusted/adaptive_chain.hpp>
#include <lapsrl/samplers/unadjusted/schedules.hpp>

namespace lapsrl::detail {
namespace {

/// An unadjusted chain reads no energies, so it would walk through a wall.
void require_no_wall(const Target& target, const Mode& mode) {
  if (target.traits().quadratic) return;
  // Two deviations on a line, and towards the radius of the typical set in more dimensions.
  const double radius = 1 + 1 / std::sqrt(static_cast<double>(mode.location().size()));
  if (wall_share(target, target.at(mode.location()), mode.wide_frame(), radius) == 0) return;
  throw InputError(
      "the posterior ends at a wall, which an unadjusted sampler cannot see. Use the sampler "
      "'auto', or parameters that are free of it.");
}

}  // namespace

// Probes along the axes see nothing of a curved ridge or a funnel, and an unadjusted chain has no
// way to notice one. A Metropolis-adjusted pilot does, in its acceptance and its autocorrelation.
void AdaptiveChain::consult_pilot(const Target& target, Rng& rng) {
  constexpr ChainSettings mala{.moves = ChainSettings::Moves::langevin, .max_steps = 2000};
  const auto [tuning, performance, draw, survey] = warm_up(mala, target, landscape_, rng);
  piloted_caution_ = tuning.step / largest_euler_step(draw.x.size());
  // A step takes one gradient, so the cost of a move is the inverse of the acceptance.
  piloted_rate_ = -performance.log_decay * std::min(performance.cost, 10.0) / tuning.step;
  piloted_size_ = target.size();
}

void AdaptiveChain::draw(const Langevin& sampler, const Target& target, double tolerance,
                         Chain& chain, Rng& rng) {
  Vector& x = chain.position;
  const bool changed = landscape_.update(target, rng);
  const bool outgrown = has_outgrown(target.size(), piloted_size_);
  if (measured_generation_ != landscape_.generation())
    require_no_wall(target, landscape_.modes()[0]);
  if (landscape_.irregular() && x.size() > 1 && outgrown) consult_pilot(target, rng);
  const Mode& home = landscape_.home(x);
  ChainState start = target.at(x);
  const bool continues = last_draw_.size() == x.size() && last_draw_ == x;
  if (!continues || landscape_.is_stray(start)) home.pull_in(target, start);

  const Estimator estimator = sampler.estimator();
  const bool moved = std::exchange(measured_volume_, home.log_volume()) != home.log_volume();
  if (std::exchange(measured_generation_, landscape_.generation()) != landscape_.generation() ||
      moved) {
    noise_ =
        estimator == Estimator::full ? 0 : measure_gradient_noise(target, home, estimator, rng);
    caution_ = 1;
  }
  if (changed || moved) crossing_rate_ = slowest_crossing(target, landscape_, home);

  const bool trapped = is_trapped(home, crossing_rate_);
  if (trapped) ++target.report().unmixed;
  DrawConditions conditions{
      .dimension = x.size(),
      .size = target.size(),
      .flattest = home.flattest(),
      .non_gaussianity = home.non_gaussianity(),
      .crossing_rate = std::min(piloted_rate_, trapped ? infinity : crossing_rate_),
      .rise = start.energy - home.energy(),
      .noise = noise_,
      .max_steps = sampler.budget()};

  for (Index attempt = 0; attempt <= divergence_retries; ++attempt) {
    conditions.caution = caution_ * piloted_caution_ * (trapped ? 1 : narrowing(landscape_, home));
    const Plan plan = adaptive_plan(sampler, conditions, tolerance);
    // In the typical set, the squared whitened gradient is at most about d.
    const double blow_up = 1e3 * Mode::typical_rise(x.size()) * (1 + plan.gradient_noise);
    if (loop_.run(sampler, target, plan, home.preconditioner(), start, blow_up / conditions.caution,
                  x, rng)) {
      if (plan.over_budget) ++target.report().over_budget;
      last_draw_ = x;
      return;
    }
    ++target.report().divergences;
    caution_ /= 4;
  }
  x = start.x;
  caution_ = 1;
  throw NumericalError(fmt::format(
      "the chain diverged {} times, with ever smaller steps. Use the sampler 'auto' or 'mala', and "
      "test the model with check_gradient().",
      divergence_retries + 1));
}

void AdaptiveChain::persist(Archive& archive, const Langevin& /*sampler*/, Index dimension) {
  archive("landscape", landscape_, dimension);
  archive("measured volume", measured_volume_);
  archive("measured generation", measured_generation_, -1);
  archive("noise", noise_, Range{0, saved::energies.high});
  archive("caution", caution_, saved::fraction);
  archive("crossing rate", crossing_rate_, saved::rate);
  archive("piloted size", piloted_size_);
  archive("piloted rate", piloted_rate_, saved::rate);
  archive("piloted caution", piloted_caution_, saved::fraction);
  archive("last draw", last_draw_);
}

}  // namespace lapsrl::detail
