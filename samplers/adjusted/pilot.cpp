#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/estimate.hpp>
#include <lapsrl/samplers/adjusted/metric.hpp>
#include <lapsrl/samplers/adjusted/pilot.hpp>
#include <lapsrl/samplers/diagnostics.hpp>
#include <lapsrl/samplers/measure/curvature.hpp>

namespace lapsrl::detail {
namespace {

/// The step is tuned until half of the transitions have this acceptance. A mean would let one chain
/// in a neck shrink the step of all. For Langevin moves, which are taken or not, half are taken.
constexpr double median_acceptance = 0.85;
/// The first transition changes the step by a factor of e, which soon mends a poor first guess.
constexpr double first_gain = 2;
/// A coordinate runs away if its spread still grows by this factor in a window, after the metric
/// has been fitted several times, or is this many times its width with the others held fixed, or is
/// so large that squares would overflow.
constexpr double runaway_growth = 1000;
constexpr Index settled_transitions = 500;
constexpr double greatest_elongation = 1e12;
constexpr double greatest_spread = 1e140;
/// The most draws of a chain that a metric is fitted to. Past the dense limit, a fit takes time
/// with the cube of their number.
constexpr Index most_kept = 256;
constexpr Index most_kept_if_large = 64;

}  // namespace

Pilot::Pilot(const Target& target, const Landscape& landscape, std::vector<ChainState> states)
    : target_(target), landscape_(landscape), states_(std::move(states)) {
  transition_.prepare(landscape);
  series_.resize(1 + std::min(states_[0].x.size(), dense_dimension_limit));
}

void Pilot::run(Index length, Tuning& tuning, double largest, Rng& rng) {
  const ChainState origin = states_[0];
  const Preconditioner& frame = tuning.metric ? *tuning.metric : landscape_.modes()[0].frame();
  const Index kept = origin.x.size() > dense_dimension_limit ? most_kept_if_large : most_kept;
  const double share = 1 / static_cast<double>(length * chains);
  const Index spent = target_.report().gradient_evals;
  for (Matrix& series : series_) series.resize(length, chains);
  draws_.clear();
  rates_ = {};
  move_ = tuning.move;
  double mean_log_step = 0;
  Vector offset;
  Vector white;
  for (Index k = 0; k < length; ++k) {
    for (Index c = 0; c < chains; ++c) {
      ChainState& state = states_[c];
      const auto [local, jumped, crossed] =
          transition_.run(target_, landscape_, tuning, state, rng);
      rates_.moves += local.moved || jumped ? share : 0;
      rates_.jumps += jumped ? share : 0;
      rates_.crossings += crossed * share;
      // Robbins and Monro's recursion on the step's logarithm, averaged as by Polyak.
      const double gain = first_gain / std::sqrt(static_cast<double>(++transitions_));
      const double good = local.acceptance > median_acceptance ? 1 : 0;
      tuning.step = std::min(tuning.step * std::exp(gain * (good - 0.5)), largest);
      mean_log_step += share * std::log(tuning.step);

      frame.whiten(offset = state.x - origin.x, white);
      series_[0](k, c) = energy_rise(origin, state);
      for (Index j = 1; j < std::ssize(series_); ++j) series_[j](k, c) = white[j - 1];
      if (tuning.metric && k % std::max<Index>(length / kept, 1) == 0) draws_.push_back(state);
    }
  }
  tuning.step = std::min(std::exp(mean_log_step), largest);
  rates_.gradients = share * static_cast<double>(target_.report().gradient_evals - spent);
}

// Each draw is paired with one of its own chain about half a window away. So chains that have not
// met, or sit in different modes, do not widen the metric.
Preconditioner Pilot::fit(const Preconditioner& last, std::optional<Preconditioning> kind) {
  const Index count = std::ssize(draws_);
  Matrix moves(last.dimension(), count);
  Matrix changes(last.dimension(), count);
  for (Index k = 0; k < count; ++k) {
    const ChainState& other = draws_[(k + count / 2 + chains) % count];
    moves.col(k) = draws_[k].x - other.x;
    changes.col(k) = draws_[k].gradient - other.gradient;
  }
  const Eigen::ArrayXd spread = moves.cwiseAbs().rowwise().mean();
  const Eigen::ArrayXd elongation = spread * changes.cwiseAbs().rowwise().mean().array();
  for (Index j = 0; j < spread.size(); ++j) {
    const bool growing =
        transitions_ > settled_transitions && spread[j] > runaway_growth * spread_[j];
    if (!growing && elongation[j] < greatest_elongation && spread[j] < greatest_spread) continue;
    throw NumericalError(fmt::format(
        "the posterior seems improper: coordinate {} spreads without bound. Give it a prior.", j));
  }
  spread_ = spread;
  return fit_metric(std::move(moves), std::move(changes), last, kind, move_ == Tuning::Move::slice);
}

double Pilot::slowest(bool apart) const {
  // A chain that moves in a share p of its transitions takes at least 2 / p - 1.
  double time = 2 / std::max(rates_.moves, 1 / static_cast<double>(series_[0].size())) - 1;
  const auto time_of = [&](const Matrix& series) {
    const double size = effective_size(apart ? series.rowwise() - series.colwise().mean() : series);
    return static_cast<double>(series.size()) / std::max(size, 1.0);
  };
  // Between walls, a uniform density has only one energy.
  const bool is_level = series_[0].minCoeff() == series_[0].maxCoeff();
  for (const Matrix& series : std::span(series_).subspan(is_level ? 1 : 0))
    time = std::max(time, time_of(series));
  if (move_ != Tuning::Move::isokinetic) return time;
  // A move may end on the far side, as far out as it began. The energy's series shows that, but
  // after an isokinetic path it does not. All coordinates share this slowness, so their mean
  // measures it best.
  RunningMean sizes;
  for (const Matrix& series : std::span(series_).subspan(1))
    sizes.add(time_of((series.array() - series.mean()).abs()));
  return std::max(time, sizes.mean());
}

}  // namespace lapsrl::detail
