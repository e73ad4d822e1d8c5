#include <algorithm>
#include <array>
#include <cmath>

#include <lapsrl/samplers/adjusted/pilot.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/measure/barriers.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>

namespace lapsrl::detail {
namespace {

constexpr Index pilot_chains = 4;

/// Pilot chains, and the series that they have produced: the energy and each whitened coordinate.
class Pilot {
 public:
  Pilot(const Target& target, const Landscape& landscape, Sweep& sweep, Rng& rng)
      : target_(target), landscape_(landscape), sweep_(sweep), rng_(rng) {
    for (Index c = 0; c < pilot_chains; ++c) {
      const Mode& mode = landscape.modes()[c % landscape.weighty()];
      Vector x = mode.location();
      mode.frame().displace(random_signs(x.size(), rng), x);
      states_[c] = target.at(x);
      mode.pull_in(target, states_[c]);
    }
    series_.resize(1 + std::min(states_[0].x.size(), dense_dimension_limit));
  }

  const std::array<ChainState, pilot_chains>& states() const { return states_; }

  void tune_step() {
    for (int attempt = 0; attempt < 12; ++attempt) {
      record(sweep_.longest() > 1 ? 32 : 8);
      if (sweep_.tune_step()) return;
    }
  }

  /// If single steps diffuse slowly, turns to trajectories, which cover as much in the square root
  /// of their number.
  void choose_trajectories() {
    constexpr double slow = 8;
    record(32);
    if (sweep_.mode_jump_rate() > 0.4 || slowest(true) < slow / 2) return;
    record(256);
    const double time = slowest(true);
    if (time >= slow) use_trajectories(time);
  }

  /// For a chain whose single steps have the autocorrelation time `time`.
  void use_trajectories(double time) {
    constexpr auto longest = static_cast<double>(Sweep::longest_trajectory);
    sweep_.use_trajectories(std::lround(std::min(3 * std::sqrt(time), longest)));
    tune_step();
  }

  /// Replaces the series with the next `length` sweeps of each chain.
  void record(Index length) {
    const Mode& main = landscape_.modes()[0];
    for (Matrix& series : series_) series.resize(length, pilot_chains);
    moves_ = {};
    Vector offset;
    Vector z;
    for (Index c = 0; c < pilot_chains; ++c) {
      for (Index k = 0; k < length; ++k) {
        moves_.record(sweep_.run(target_, landscape_, states_[c], rng_));
        main.squared_distance(states_[c].x, offset, z);
        series_[0](k, c) = states_[c].energy - main.energy();
        for (Index j = 1; j < std::ssize(series_); ++j) series_[j](k, c) = z[j - 1];
      }
    }
  }

  /// The longest autocorrelation time among the series. If `apart`, differences between the
  /// chains' means do not count.
  double slowest(bool apart) const {
    // A chain that stays where it is in a share p of its sweeps takes at least (1 + p) / (1 - p).
    double time = 2 / std::max(moves_.rate(), 1e-6) - 1;
    for (const Matrix& series : series_) {
      const double size =
          effective_size(apart ? series.rowwise() - series.colwise().mean() : series);
      time = std::max(time, static_cast<double>(series.size()) / std::max(size, 1.0));
    }
    return time;
  }

 private:
  const Target& target_;
  const Landscape& landscape_;
  Sweep& sweep_;
  Rng& rng_;
  std::array<ChainState, pilot_chains> states_;
  std::vector<Matrix> series_;
  Tally moves_;
};

/// The decay per sweep of a chain whose correlations fall geometrically with this total.
double log_decay(double time) {
  // Sticky states decay more slowly than the average, and a short pilot cannot tell 0.1 from 0.
  constexpr double margin = 1.25;
  return std::log(std::max((time - 1) / (time + 1), 0.1)) / margin;
}

Mixing measure(Pilot& chains, const Landscape& landscape, Index max_steps) {
  constexpr Index patience = 512;
  const bool several = landscape.modes().size() > 1;
  // In more than one dimension, a curved ridge or a funnel shows only to a patient pilot.
  const bool curved = landscape.irregular() && landscape.modes()[0].location().size() > 1;
  for (Index length = curved ? 256 : landscape.irregular() ? 64 : 32;; length *= 2) {
    chains.record(length);
    const double time = chains.slowest(false);
    const auto sweeps = static_cast<double>(length);
    // The slower the chain, the worse the landscape fits, and the more the pilot may have missed.
    if ((curved ? 50 : 12) * time <= sweeps)
      return {log_decay(curved && time > 5 ? 2 * time : time)};
    const bool spent = length >= std::max(2 * max_steps, patience);
    if (several && length >= patience) {
      // Chains that each mix well but keep apart will not meet in any number of steps we can pay.
      const double alone = chains.slowest(true);
      if (time > 10 * alone && (spent || 12 * alone <= sweeps)) return {log_decay(alone), true};
    }
    if (spent) return {log_decay(curved ? 2 * time : time)};
  }
}

/// Slows `mixing` to what the landscape predicts, for two things that a short pilot can miss.
void allow_for_unseen(const Target& target, const Landscape& landscape, const Sweep& sweep,
                      Mixing& mixing) {
  const auto at_most = [&](double rate) {
    const double pace = sweep.step() * std::max(sweep.langevin_rate(), 0.01);
    mixing.log_decay = std::max(mixing.log_decay, -rate * pace);
  };
  // Under a diagonal preconditioner, the slowest direction is none of the series.
  const Mode& main = landscape.modes()[0];
  const bool diagonal = !main.preconditioner().is_dense() && main.location().size() > 1;
  if (diagonal && sweep.mode_jump_rate() < 0.1) {
    at_most(main.flattest() * std::max(square(static_cast<double>(sweep.longest())) / 6, 1.0));
  }

  // Without jumps, a few chains may cross a barrier by luck.
  if (sweep.has_jumps()) return;
  const double crossing = slowest_crossing(target, landscape, main);
  mixing.unmixed = mixing.unmixed || is_trapped(main, crossing);
  if (!mixing.unmixed) at_most(crossing * narrowing(landscape, main));
}

}  // namespace

Mixing pilot(const Target& target, Landscape& landscape, Sweep& sweep, Index max_steps, Rng& rng) {
  constexpr int rounds = 4;
  for (int round = 1;; ++round) {
    sweep.prepare(landscape);
    sweep.restart_tuning(target.potential().dimension());
    Pilot chains(target, landscape, sweep, rng);
    chains.tune_step();
    const bool may_keep_momentum = sweep.has_jumps() && target.potential().dimension() > 1;
    if (may_keep_momentum) chains.choose_trajectories();
    Mixing mixing = measure(chains, landscape, max_steps);
    // The short pilot that chose single steps may not have reached the far ends of a ridge.
    constexpr double slow_decay = -0.02;
    if (may_keep_momentum && sweep.longest() == 1 && landscape.modes().size() == 1 &&
        mixing.log_decay > slow_decay) {
      chains.use_trajectories(chains.slowest(false));
      mixing = measure(chains, landscape, max_steps);
    }

    allow_for_unseen(target, landscape, sweep, mixing);

    double discovered = 0;
    if (sweep.has_jumps() && landscape.irregular() && round < rounds) {
      for (const ChainState& state : chains.states()) {
        discovered = std::max(discovered, landscape.explore(target, state.x, rng));
      }
      sweep.prepare(landscape);
    }
    if (discovered > 0.3) continue;
    mixing.unmixed = mixing.unmixed || (landscape.incomplete() && sweep.crossing_rate() < 0.02);
    sweep.drop_idle_jumps(landscape);
    return mixing;
  }
}

}  // namespace lapsrl::detail
