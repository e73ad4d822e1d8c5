#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/moves.hpp>
#include <lapsrl/samplers/detail/saved_ranges.hpp>

namespace lapsrl::detail {

namespace {

// On an irregular posterior, this share of the mode jumps is this many times as wide, to reach
// ledges and tails that belong to no mode.
constexpr double wide_share = 0.1;
constexpr double widening = 5;

}  // namespace

void ModeJump::prepare(const Landscape& landscape) {
  weights_.clear();
  log_heights_.clear();
  for (std::size_t k = 0; k < landscape.modes().size() && landscape.shares()[k] > 1e-9; ++k) {
    // A mode that is proposed less often than its mass asks for holds the chain, and the shares
    // are only estimates, so the light ones get more than theirs.
    const double log_weight = 0.8 * std::log(landscape.shares()[k]);
    weights_.push_back(std::exp(log_weight));
    log_heights_.push_back(log_weight - landscape.modes()[k].log_volume());
  }
  // Degrees of freedom in proportion to the dimension keep the acceptance on a Gaussian level.
  z_.resize(landscape.modes()[0].location().size());
  dof_ = 3 + 2 * static_cast<double>(z_.size());
}

double ModeJump::log_density(const Landscape& landscape, const Vector& x) {
  const double power = (dof_ + static_cast<double>(x.size())) / 2;
  const double log_wide = landscape.irregular()
                              ? std::log(wide_share / (1 - wide_share)) -
                                    static_cast<double>(x.size()) * std::log(widening)
                              : 0;
  double sum = -infinity;
  for (std::size_t k = 0; k < weights_.size(); ++k) {
    const double distance = landscape.modes()[k].squared_distance(x, offset_, z_);
    sum = log_add_exp(sum, log_heights_[k] - power * std::log(1 + distance / dof_));
    if (!landscape.irregular()) continue;
    sum = log_add_exp(sum, log_heights_[k] + log_wide -
                               power * std::log(1 + distance / (square(widening) * dof_)));
  }
  return sum;
}

void ModeJump::propose(const Landscape& landscape, Vector& x, Rng& rng) {
  const Mode& mode = landscape.modes()[pick(rng)];
  double spread = std::sqrt(dof_ / 2) * std::exp(-0.5 * rng.log_gamma(dof_ / 2));
  if (landscape.irregular() && rng.uniform() < wide_share) spread *= widening;
  for (Index j = 0; j < z_.size(); ++j) {
    // Each side is taken in proportion to its width, which makes the density continuous.
    const double up = mode.reach(j, true);
    const double down = mode.reach(j, false);
    const double side = rng.uniform() * (up + down) < up ? up : -down;
    z_[j] = side * spread * std::abs(rng.normal());
  }
  x = mode.location();
  mode.frame().displace(z_, x);
}

bool ModeJump::move(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng) {
  propose(landscape, candidate_.x, rng);
  target.evaluate(candidate_);
  const double log_ratio = state.energy - candidate_.energy + log_density(landscape, state.x) -
                           log_density(landscape, candidate_.x);
  if (!metropolis_accepts(log_ratio, rng)) return false;
  swap(state, candidate_);
  return true;
}

void CoordinateJumps::prepare(const Landscape& landscape) {
  sites_.assign(landscape.modes()[0].location().size(), {});
  for (const Mode& mode : landscape.modes()) {
    const Vector widths = mode.frame().conditional_scales();
    for (Index j = 0; j < widths.size(); ++j) {
      const Site site{mode.location()[j], 1.2 * widths[j]};
      const bool known = std::ranges::any_of(sites_[j], [&](const Site& old) {
        return std::abs(old.value - site.value) < old.width && site.width > old.width / 3 &&
               site.width < 3 * old.width;
      });
      if (!known) sites_[j].push_back(site);
    }
  }
}

// The two proposals set coordinate j of the candidate, and return log q(back) - log q(forth).

double CoordinateJumps::propose_site(Index j, const ChainState& state, Rng& rng) {
  const auto log_density = [&](double value) {
    double sum = -infinity;
    for (const auto [center, width] : sites_[j]) {
      sum = log_add_exp(sum, -0.5 * square((value - center) / width) - std::log(width));
    }
    return sum;
  };
  const Site& site = sites_[j][rng.index(std::ssize(sites_[j]))];
  candidate_.x[j] = site.value + site.width * rng.normal();
  return log_density(state.x[j]) - log_density(candidate_.x[j]);
}

// Exchanges the coordinate with that of a draw from the prior. As a move on the pair, it is valid
// whether or not the prior's coordinates are independent, and reaches modes that no search found.
double CoordinateJumps::propose_exchange(const Potential& potential, Index j,
                                         const ChainState& state) {
  scratch_.setZero(donor_.size());
  const double before = potential.prior_energy(donor_, scratch_);
  candidate_.x[j] = std::exchange(donor_[j], state.x[j]);
  const double after = potential.prior_energy(donor_, scratch_);
  donor_[j] = candidate_.x[j];
  return before - after;
}

void CoordinateJumps::sweep(const Target& target, ChainState& state, Tally& crossings, Rng& rng) {
  donor_.resize(state.x.size());
  target.potential().draw_prior(rng, donor_);
  for (Index j = 0; j < state.x.size(); ++j) {
    candidate_.x = state.x;
    const bool exchange = sites_[j].size() == 1 || rng.uniform() < 1.0 / 3;
    const double correction =
        exchange ? propose_exchange(target.potential(), j, state) : propose_site(j, state, rng);
    target.evaluate(candidate_);
    const bool accepted = metropolis_accepts(state.energy - candidate_.energy + correction, rng);
    crossings.record(accepted && std::abs(candidate_.x[j] - state.x[j]) > 4 * sites_[j][0].width);
    if (accepted && exchange) donor_[j] = state.x[j];
    if (accepted) swap(state, candidate_);
  }
  // Correlated features can stand in for each other, which no move of one coordinate achieves.
  for (Index k = 0; k < state.x.size() / 2; ++k) {
    const Index first = rng.index(state.x.size());
    const Index second = (first + 1 + rng.index(state.x.size() - 1)) % state.x.size();
    candidate_.x = state.x;
    std::swap(candidate_.x[first], candidate_.x[second]);
    target.evaluate(candidate_);
    if (metropolis_accepts(state.energy - candidate_.energy, rng)) swap(state, candidate_);
  }
}

void Sweep::prepare(const Landscape& landscape) {
  mode_jump_.prepare(landscape);
  const bool several = landscape.modes().size() > 1 && landscape.modes()[0].location().size() > 1;
  if (jumps_ && several) coordinate_jumps_.prepare(landscape);
}

void Sweep::enter(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng) {
  if (jumps_ && use_mode_jump_) {
    mode_jump_.propose(landscape, state.x, rng);
    target.evaluate(state);
    if (!landscape.is_stray(state)) return;
  }
  landscape.home(state.x).pull_in(target, state);
}

bool Sweep::run(const Target& target, const Landscape& landscape, ChainState& state, Rng& rng) {
  ++target.report().steps;
  const double energy = state.energy;
  if (jumps_ && use_mode_jump_) mode_jumps_.record(mode_jump_.move(target, landscape, state, rng));
  if (jumps_ && landscape.modes().size() > 1 && state.x.size() > 1) {
    coordinate_jumps_.sweep(target, state, crossings_, rng);
  }
  // The preconditioner and the step are drawn regardless of the state, which keeps the move valid.
  // The smaller steps free a chain from places steeper than any that was measured.
  const Mode& mode = landscape.modes()[mode_jump_.pick(rng)];
  const double step =
      step_ * (rng.uniform() < (longest_ > 1 ? 0.5 : 0.9) ? 1 : square(rng.uniform()));
  const Index count = longest_ > 1 ? 1 + rng.index(longest_) : 1;
  langevin_.record(integrator_.step(target, state, mode.preconditioner(), step, rng, count));
  return state.energy != energy;
}

void Sweep::restart_tuning(Index dimension) {
  // MALA's best step falls with the cube root of the dimension (Roberts and Rosenthal, 1998).
  step_ = jumps_ ? 1 : std::min(0.8, 1.2 / std::cbrt(static_cast<double>(dimension)));
  use_mode_jump_ = true;
  longest_ = 1;
  langevin_ = mode_jumps_ = crossings_ = {};
}

bool Sweep::tune_step() {
  const double rate = langevin_.rate();
  langevin_ = mode_jumps_ = crossings_ = {};
  if (rate >= (longest_ > 1 ? 0.8 : 0.45)) return true;
  step_ *= rate < 0.15 ? 0.3 : 0.6;
  return false;
}

void Sweep::drop_idle_jumps(const Landscape& landscape) {
  // With several modes, even a rare jump may be the only way out of a light one.
  const bool needed = landscape.modes().size() > 1 && crossings_.rate() < 0.05;
  use_mode_jump_ = needed || mode_jumps_.rate() > 0.01;
}

void Sweep::persist(Archive& archive) {
  archive("use mode jump", use_mode_jump_);
  archive("step", step_, saved::fraction);
  archive("longest", longest_, 1, longest_trajectory);
}

}  // namespace lapsrl::detail
