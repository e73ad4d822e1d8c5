#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/samplers/adjusted/adjusted_chain.hpp>
#include <lapsrl/samplers/adjusted/pilot.hpp>
#include <lapsrl/samplers/chains/saved_ranges.hpp>
#include <lapsrl/samplers/measure/descent.hpp>

namespace lapsrl::detail {
namespace {

/// Two Gaussian draws with a small correlation r share r^2 times this much information. So a chain
/// that is already in equilibrium has this divergence to forget.
constexpr double shared_information = 0.5;
/// Tuning is outdated when one of these has grown by its factor: the number of weighty modes, or
/// the ratio of the steepest curvature to the flattest. Factors, and not amounts, keep the number
/// of warm-ups logarithmic.
constexpr double mode_growth = 1.25;
constexpr double flattening = 2;
/// New data that changes the whitened gradient by this much in each coordinate, on average, has
/// moved the posterior out of the chain's reach.
constexpr double shock = 10;
/// Two measurements of one mode give logarithms of its mass that are this close.
constexpr double same_log_mass = 2;
/// A chain that takes over a tuning first shrinks its correlation with its start by exp(-this).
constexpr double start_forgotten = 30;

}  // namespace

bool AdjustedChain::is_outdated(const Target& target) const {
  if (!tuning_ || has_outgrown(target.size(), size_)) return true;
  if (landscape_.modes().empty()) return false;
  const Mode& main = landscape_.modes()[0];
  const auto modes = static_cast<Index>(landscape_.weighty());
  return static_cast<double>(modes) > mode_growth * static_cast<double>(modes_) ||
         (performance_.unmixed && modes < modes_) || flattening * main.flattest() < flattest_ ||
         (settings_.moves == ChainSettings::Moves::any && !target.traits().inexact &&
          !main.resolved());
}

bool AdjustedChain::keep_tuning(const Target& target, Rng& rng) {
  if (!landscape_.modes().empty()) {
    landscape_.update(target, rng);
    transition_.prepare(landscape_);
  }
  if (is_outdated(target)) return false;
  if (!tuning_->metric) return true;
  const ChainState last = position_.state();
  const ChainState& now = position_.at(target, last.x);
  Vector change(last.x.size());
  tuning_->metric->whiten_gradient(now.gradient - last.gradient, change);
  return now.energy < infinity && change.cwiseAbs2().mean() < square(shock);
}

void AdjustedChain::forget() {
  tuning_.reset();
  landscape_.clear();
}

void AdjustedChain::measure(const Target& target, Rng& rng) {
  WarmUp found = warm_up(settings_, target, landscape_, rng);
  tuning_ = std::move(found.tuning);
  performance_ = found.performance;
  survey_ = found.survey;
  transition_.prepare(landscape_);
  position_.at(target, found.draw.x);
  size_ = target.size();
  if (landscape_.modes().empty()) return;
  modes_ = static_cast<Index>(landscape_.weighty());
  flattest_ = landscape_.modes()[0].flattest();
}

bool AdjustedChain::finds_same_mode(const AdjustedChain& sibling, const Target& target, Rng& rng) {
  landscape_.update(target, rng);
  landscape_.explore(target, sibling.position_.state().x, rng);
  return landscape_.weighty() == 1 && !landscape_.incomplete() &&
         std::abs(landscape_.modes()[0].log_mass() - sibling.survey_.log_mass) < same_log_mass;
}

void AdjustedChain::share_warm_up(const AdjustedChain& sibling, const Target& target, Rng& rng) {
  using enum Survey::Method;
  const auto [is_simple, method, log_mass] = sibling.survey_;
  if (!is_simple || (method == search && !finds_same_mode(sibling, target, rng))) return;
  if (method != descents) {
    *this = sibling;
    return;
  }
  // From the farthest place with mass, the chain shows in R-hat if that is another mode.
  const ChainState& known = sibling.position_.state();
  const Preconditioner& metric = *sibling.tuning_->metric;
  Vector start = known.x;
  double farthest = 0;
  Vector white;
  for (const Bulk& other : find_other_bulks(target, known, metric, Pilot::chains, rng)) {
    if (other.walled || other.log_mass > log_mass + Bulk::negligible) return;
    metric.whiten(other.state.x - known.x, white);
    if (other.log_mass < log_mass - Bulk::negligible || white.norm() < farthest) continue;
    farthest = white.norm();
    start = other.state.x;
  }
  *this = sibling;
  ChainState& state = position_.at(target, start);
  const double steps =
      std::min(start_forgotten / -performance_.log_decay, static_cast<double>(settings_.max_steps));
  for (Index k = 0; k < static_cast<Index>(steps); ++k)
    transition_.run(target, landscape_, *tuning_, state, rng);
}

// A trajectory sheds at most its kinetic energy, so it would take very long to come in from far
// out. Pulling the start towards the mass would bias the draw. The last state does not.
void AdjustedChain::replace_if_far(const Target& target, Vector& x) {
  const ChainState last = position_.state();
  const double rise = Mode::typical_rise(x.size());
  Vector white;
  tuning_->metric->whiten(x - last.x, white);
  // Two draws from N(0, I) are a squared distance of 2 d apart.
  const bool near = white.squaredNorm() < 2 * rise;
  if (!near || !(energy_rise(last, position_.at(target, x)) < rise)) x = last.x;
}

void AdjustedChain::draw(const Target& target, double tolerance, Vector& x, Rng& rng) {
  if (tuning_ && position_.state().x.size() != x.size()) forget();
  const std::uint64_t revision = target.potential().revision();
  const bool changed = std::exchange(revision_, revision) != revision || !tuning_;
  try {
    if (changed && !keep_tuning(target, rng)) measure(target, rng);
  } catch (...) {
    forget();  // What was half measured is of no use to a later draw.
    throw;
  }

  const bool continues = position_.is_at(x);
  if (tuning_->metric) {
    if (!continues) replace_if_far(target, x);
  } else if (ChainState& state = position_.at(target, x);
             !continues || (changed && landscape_.is_stray(state))) {
    transition_.enter(target, landscape_, *tuning_, state, rng);
    x = state.x;
  }
  const double from = continues && !changed ? shared_information : Mode::typical_rise(x.size());
  refine(target, from, std::min(tolerance, 1.0), x, rng);

  SamplerReport& report = target.report();
  if (performance_.unmixed) ++report.unmixed;
  if (changed || report.over_budget > 0) monitor_.restart();
  if (monitor_.passes(x, std::min(std::sqrt(tolerance / shared_information), 1.0))) return;
  ++report.correlated;
  performance_.log_decay /= 2;
}

void AdjustedChain::refine(const Target& target, double from, double tolerance, Vector& x,
                           Rng& rng) {
  // A correlation r with a start at the divergence KL_0 leaves about r^2 KL_0.
  const double needed = std::ceil(0.5 * std::log(tolerance / from) / performance_.log_decay);
  const auto budget = static_cast<double>(settings_.max_steps);
  SamplerReport& report = target.report();
  ChainState& state = position_.at(target, x);
  for (Index k = 0; k < static_cast<Index>(std::clamp(needed, 1.0, budget)); ++k) {
    const Transition::Result result = transition_.run(target, landscape_, *tuning_, state, rng);
    if (result.local.divergent) report.divergent_trajectories = 1;
  }
  x = state.x;
  if (needed > budget) report.over_budget = 1;
}

void AdjustedChain::persist(Archive& archive, Index dimension) {
  archive("tuning", tuning_, dimension);
  if (!tuning_) return;
  archive("landscape", landscape_, dimension);
  archive("position", position_, dimension);
  const bool uses_modes = !tuning_->metric || tuning_->mode_jumps;
  archive.require(!uses_modes || !landscape_.modes().empty(), "the tuning needs a mode");
  archive.require(position_.state().energy < infinity, "the chain has no state");
  archive("log decay", performance_.log_decay, Range{-largest_option, -saved::tiny});
  archive("unmixed", performance_.unmixed);
  archive("monitor", monitor_, dimension);
  archive("revision", revision_);
  archive("size", size_);
  archive("modes", modes_);
  archive("flattest", flattest_);
  if (archive.loading()) transition_.prepare(landscape_);
}

}  // namespace lapsrl::detail
