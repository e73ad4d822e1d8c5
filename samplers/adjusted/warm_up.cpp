#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/samplers/adjusted/pilot.hpp>
#include <lapsrl/samplers/adjusted/warm_up.hpp>
#include <lapsrl/samplers/measure/barriers.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>
#include <lapsrl/samplers/measure/descent.hpp>
#include <lapsrl/samplers/measure/walls.hpp>

namespace lapsrl::detail {
namespace {

using Move = Tuning::Move;
using Moves = ChainSettings::Moves;

/// What is asked of pilot chains. A posterior that is not log-concave can hide a ridge or a funnel.
struct Standard {
  Index least_window;      ///< Transitions of each chain.
  double effective_draws;  ///< Of all chains in the last window.
  /// The autocorrelation time beyond which single steps give way to isokinetic paths.
  double slowest_steps;
};
constexpr Standard if_log_concave{32, 48, 6};
constexpr Standard otherwise{128, 170, 3};
/// The time beyond which isokinetic paths give way to trajectories, which seldom have one under 4
/// and take a third more gradients.
constexpr double slowest_paths = 6;

/// Windows start short, so that a poor metric is soon replaced.
constexpr Index first_window = 8;
/// A window this long cannot measure a time, but shows one that is `hopeless_factor` times too
/// long.
constexpr Index telling_window = 32;
constexpr double hopeless_factor = 4;
/// Chains that each mix well are given up on after a window of this length, if they are together
/// `kept_apart` times as slow.
constexpr Index patient_window = 512;
constexpr double kept_apart = 10;
/// An inexact potential is tuned no further than a window of this length.
constexpr Index inexact_window = 64;
/// A Langevin step this short, with no jumps to help it, only diffuses.
constexpr double short_step = 0.25;
/// Leapfrog is unstable beyond 2 on N(0, I), but a mode can be far steeper than its surroundings.
constexpr double first_leapfrog_step = 0.5;
constexpr double largest_leapfrog_step = 4;
/// A jump that succeeds less often than this is not worth its gradient.
constexpr double idle_rate = 0.02;
/// The warm-up starts again, up to `most_warm_ups` times, if a chain finds a new mode of this
/// share.
constexpr double great_discovery = 0.3;
constexpr int most_warm_ups = 4;

/// The decay per transition of correlations that fall geometrically and sum to `time`.
double log_decay(double time) {
  // Sticky states decay more slowly than the average, and a short pilot cannot tell 0.1 from 0.
  constexpr double margin = 1.25;
  constexpr double least_correlation = 0.1;
  return std::log(std::max((time - 1) / (time + 1), least_correlation)) / margin;
}

const Standard& standard_for(const Target& target) {
  return target.traits().log_concave || target.traits().inexact ? if_log_concave : otherwise;
}

/// Doubles the window until it has measured the transition. It returns nothing once the
/// autocorrelation time proves to be over `slowest`, which may be infinite.
std::optional<Performance> tune(const ChainSettings& settings, const Target& target, Pilot& pilot,
                                Tuning& tuning, double slowest, Rng& rng) {
  const Standard& standard = standard_for(target);
  const double largest = tuning.has_momentum() ? largest_leapfrog_step : tuning.step;
  const bool may_give_up = slowest < infinity;
  for (Index length = first_window;; length *= 2) {
    pilot.run(length, tuning, largest, rng);
    const Pilot::Rates& rates = pilot.rates();
    if (may_give_up && !tuning.has_momentum() && std::max(tuning.step, rates.jumps) < short_step)
      return {};
    if (may_give_up && length == telling_window && pilot.slowest(false) > hopeless_factor * slowest)
      return {};
    if (length >= standard.least_window) {
      const Index count = Pilot::chains * length;
      const auto measured = [&](double time, bool unmixed) {
        const double cost = rates.gradients / std::max(rates.moves, idle_rate);
        return Performance{log_decay(time), cost, unmixed};
      };
      const auto suffices = [&](double time) {
        return standard.effective_draws * time <= static_cast<double>(count);
      };
      const double time = pilot.slowest(false);
      if (time > slowest) return {};
      if (suffices(time)) return measured(time, false);
      if (target.traits().inexact && length >= inexact_window) return measured(time, false);
      if (length >= patient_window) {
        const bool spent = length >= 2 * settings.max_steps;
        const double alone = pilot.slowest(true);
        if (time > kept_apart * alone && (spent || suffices(alone))) return measured(alone, true);
        if (spent) return measured(time, false);
      }
    }
    if (tuning.metric) tuning.metric = pilot.fit(*tuning.metric, settings.preconditioner);
  }
}

/// Isokinetic paths where they are allowed and mix well. Else trajectories go on from their states
/// and metric.
Performance tune_with_momentum(const ChainSettings& settings, const Target& target,
                               const Landscape& landscape, std::optional<Pilot>& pilot,
                               Tuning& tuning, Rng& rng) {
  const auto attempt = [&](Move move) {
    tuning.move = move;
    tuning.step = first_leapfrog_step;
    pilot.emplace(target, landscape, std::vector(pilot->states()));
    return tune(settings, target, *pilot, tuning,
                move == Move::isokinetic ? slowest_paths : infinity, rng);
  };
  const bool may_be_isokinetic = settings.moves == Moves::any && target.potential().dimension() > 1;
  const std::optional<Performance> found =
      may_be_isokinetic ? attempt(Move::isokinetic) : std::nullopt;
  return found ? *found : *attempt(Move::trajectory);
}

/// Slice steps, as nearly every path with momentum would end at a wall. `starts` are where descents
/// ended, and at least one is at a wall.
WarmUp within_walls(const ChainSettings& settings, const Target& target, const Landscape& landscape,
                    const std::vector<Bulk>& starts, Rng& rng) {
  const ChainState& at_wall = std::ranges::find(starts, true, &Bulk::walled)->state;
  std::vector<ChainState> states;
  for (const Bulk& start : starts) {
    const bool is_beyond = !start.walled && start.state.energy > at_wall.energy + wall_height;
    states.push_back(is_beyond ? at_wall : start.state);
  }
  Pilot pilot(target, landscape, std::move(states));
  Tuning slices{.move = Move::slice, .metric = prior_frame(target.potential(), rng)};
  const Performance performance = *tune(settings, target, pilot, slices, infinity, rng);
  return {slices, performance, pilot.states()[0]};
}

/// `frame`, narrowed along each axis on which it reaches far up the energy on both sides. The
/// curvature does not show that where the energy is straight up to a kink.
Preconditioner within_basin(const Target& target, const ChainState& state, Preconditioner frame) {
  const double level = state.energy + wall_height;
  Vector factors = Vector::Ones(state.x.size());
  for (Index j = 0; j < factors.size(); ++j) {
    const Vector axis = frame.axis(j);
    const Profile energy = along(target, state.x, axis);
    if (energy(1) <= level || energy(-1) <= level) continue;
    const auto reach = [&](double sign) {
      return std::abs(find_crossing(energy, 0, sign, state.energy + 1)->over);
    };
    factors[j] = std::max(reach(1), reach(-1));
  }
  frame.stretch(factors);
  return frame;
}

/// Local moves alone, from where descents from the prior passed through the most mass. `starts`
/// are those that have been made.
WarmUp without_modes(const ChainSettings& settings, const Target& target, Landscape& landscape,
                     std::vector<Bulk> starts, Rng& rng) {
  landscape.clear();
  while (std::ssize(starts) < Pilot::chains) starts.push_back(find_bulk(target, rng));
  if (std::ranges::any_of(starts, &Bulk::walled))
    return within_walls(settings, target, landscape, starts, rng);
  std::swap(starts[0], *std::ranges::max_element(starts, {}, &Bulk::log_mass));
  std::vector<ChainState> states;
  for (const Bulk& start : starts) {
    const bool negligible = start.log_mass < starts[0].log_mass - Bulk::negligible;
    states.push_back(negligible ? starts[0].state : start.state);
  }
  Tuning tuning{Move::trajectory, first_leapfrog_step,
                within_basin(target, starts[0].state, starts[0].frame)};
  std::optional<Pilot> pilot(std::in_place, target, landscape, std::move(states));
  const Performance performance =
      tune_with_momentum(settings, target, landscape, pilot, tuning, rng);
  const Survey survey{!performance.unmixed, Survey::Method::descents, starts[0].log_mass};
  return {tuning, performance, pilot->states()[0], survey};
}

/// A typical point of each weighty mode in turn.
std::vector<ChainState> starts_at_modes(const Target& target, const Landscape& landscape,
                                        Rng& rng) {
  std::vector<ChainState> states;
  for (Index c = 0; c < Pilot::chains; ++c) {
    const Mode& mode = landscape.modes()[c % landscape.weighty()];
    Vector x = mode.location();
    mode.frame().displace(random_signs(x.size(), rng), x);
    mode.pull_in(target, states.emplace_back(target.at(x)));
  }
  return states;
}

WarmUp for_mala(const ChainSettings& settings, const Target& target, const Landscape& landscape,
                Rng& rng) {
  Tuning tuning{Move::euler, largest_euler_step(target.potential().dimension())};
  Pilot pilot(target, landscape, starts_at_modes(target, landscape, rng));
  Performance found = *tune(settings, target, pilot, tuning, infinity, rng);
  const auto [rate, trapped] = slowest_diffusion(target, landscape);
  const double pace = tuning.step * std::max(pilot.rates().moves, idle_rate);
  // A short pilot may not visit the flat side of a skewed mode, where a step forgets only this
  // much.
  const double flat_decay = std::log1p(-landscape.modes()[0].flattest() * pace);
  found.log_decay = std::max({found.log_decay, -rate * pace, flat_decay});
  found.unmixed = found.unmixed || trapped;
  return {tuning, found, pilot.states()[0]};
}

/// Jumps with single steps where those are enough, and else with moves that have momentum.
WarmUp at_modes(const ChainSettings& settings, const Target& target, Landscape& landscape,
                int round, Rng& rng) {
  const Preconditioner& curvature = landscape.modes()[0].preconditioner();
  const bool line = curvature.dimension() == 1;
  Tuning tuning{.move = Move::exponential, .mode_jumps = true, .coordinate_jumps = true};
  std::optional<Pilot> pilot(std::in_place, target, landscape,
                             starts_at_modes(target, landscape, rng));
  std::optional<Performance> found;
  const double slowest = line ? infinity : standard_for(target).slowest_steps;
  if (line || curvature.is_dense()) found = tune(settings, target, *pilot, tuning, slowest, rng);
  if (!found) {
    if (landscape.weighty() == 1) tuning.metric = curvature;
    found = tune_with_momentum(settings, target, landscape, pilot, tuning, rng);
  }

  double discovered = 0;
  for (const ChainState& state : pilot->states()) {
    if (landscape.irregular() && round < most_warm_ups)
      discovered = std::max(discovered, landscape.explore(target, state.x, rng));
  }
  if (discovered > great_discovery) return at_modes(settings, target, landscape, round + 1, rng);
  const bool crosses = pilot->rates().crossings > idle_rate;
  found->unmixed = found->unmixed || (landscape.incomplete() && !crosses);
  // With several modes, even a rare jump may be the only way out of a light one.
  tuning.mode_jumps = pilot->rates().jumps > idle_rate || (landscape.weighty() > 1 && !crosses);
  const Survey survey{!found->unmixed && landscape.weighty() == 1,
                      landscape.irregular() ? Survey::Method::search : Survey::Method::none,
                      landscape.modes()[0].log_mass()};
  // Tracking a mode that nothing uses would cost more than the draws. Subsampling uses it.
  if (tuning.metric && !tuning.mode_jumps && !target.traits().log_concave) landscape.clear();
  return {tuning, *found, pilot->states()[0], survey};
}

/// Whether every descent ends in a neck, as in a centred hierarchy, where there is no mass, or
/// one ends at a wall, where the curvature tells nothing. The descents are added to `made`.
bool lacks_modes(const Target& target, std::vector<Bulk>& made, Rng& rng) {
  const PotentialTraits& traits = target.traits();
  if (traits.log_concave || traits.inexact || target.potential().dimension() == 1) return false;
  for (Index c = 0; c < Pilot::chains; ++c) {
    const Bulk& bulk = made.emplace_back(find_bulk(target, rng));
    if (bulk.walled || bulk.at_mode) return bulk.walled;
  }
  return true;
}

}  // namespace

// MALA's best step falls with the cube root of the dimension (Roberts and Rosenthal, 1998).
double largest_euler_step(Index dimension) {
  return std::min(0.8, 1.2 / std::cbrt(static_cast<double>(dimension)));
}

WarmUp warm_up(const ChainSettings& settings, const Target& target, Landscape& landscape,
               Rng& rng) {
  const bool any = settings.moves == Moves::any;
  std::vector<Bulk> descents;
  if (settings.moves == Moves::trajectories || (any && lacks_modes(target, descents, rng)))
    return without_modes(settings, target, landscape, std::move(descents), rng);
  landscape.update(target, rng);
  if (!any) return for_mala(settings, target, landscape, rng);
  if (target.traits().inexact) return at_modes(settings, target, landscape, 1, rng);
  const Mode& main = landscape.modes()[0];
  // Jumps from a mode at a slanting wall would miss the mass along it. A line has no such wall.
  const bool walled = !target.traits().quadratic && main.location().size() > 1 &&
                      is_walled(target, target.at(main.location()), main.wide_frame());
  if (walled || !main.resolved())
    return without_modes(settings, target, landscape, std::move(descents), rng);
  WarmUp found = at_modes(settings, target, landscape, 1, rng);
  if (landscape.modes().empty() && !descents.empty()) {
    found.survey.method = Survey::Method::descents;
    found.survey.log_mass = std::ranges::max_element(descents, {}, &Bulk::log_mass)->log_mass;
  }
  return found;
}

}  // namespace lapsrl::detail
