#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/jumps.hpp>
#include <lapsrl/samplers/integrators.hpp>

namespace lapsrl::detail {

namespace {

// On an irregular posterior, this share of the mode jumps is this many times as wide, to reach
// ledges and tails that belong to no mode.
constexpr double wide_share = 0.1;
constexpr double widening = 5;
/// A mode that is proposed less often than its mass asks for holds the chain, and shares are only
/// estimates. So each is proposed with this power of its share, unless that is negligible.
constexpr double share_power = 0.8;
constexpr double negligible_share = 1e-9;
/// A proposal is a little wider than its site, to cover the tails.
constexpr double site_widening = 1.2;
/// Sites whose widths differ by more than this factor are kept apart, as a spike and a slab.
constexpr double distinct_widths = 3;
/// A move of this many widths has left its basin.
constexpr double basin_widths = 4;
/// The share of a coordinate's jumps that look beyond its known sites.
constexpr double blind_share = 1.0 / 3;

}  // namespace

void ModeJump::prepare(const Landscape& landscape) {
  weights_.clear();
  log_heights_.clear();
  for (std::size_t k = 0; k < landscape.modes().size(); ++k) {
    if (landscape.shares()[k] < negligible_share) break;
    const double log_weight = share_power * std::log(landscape.shares()[k]);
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
  if (landscape.modes().size() == 1 || landscape.modes()[0].location().size() == 1) return;
  sites_.assign(landscape.modes()[0].location().size(), {});
  for (const Mode& mode : landscape.modes()) {
    const Vector widths = mode.frame().conditional_scales();
    for (Index j = 0; j < widths.size(); ++j) {
      const Site site{mode.location()[j], site_widening * widths[j]};
      const bool known = std::ranges::any_of(sites_[j], [&](const Site& old) {
        return std::abs(old.value - site.value) < old.width &&
               site.width > old.width / distinct_widths && site.width < distinct_widths * old.width;
      });
      if (!known) sites_[j].push_back(site);
    }
  }
}

// Sets coordinate j of the candidate, and returns log q(back) - log q(forth).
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

double CoordinateJumps::sweep(const Target& target, ChainState& state, Rng& rng) {
  // A step by the difference of two starts spans the gaps in the prior, so it reaches modes that no
  // search found. With its own sign for each coordinate, it is symmetric however they are drawn.
  for (Vector* start : {&from_, &to_}) {
    start->resize(state.x.size());
    draw_start(target.potential(), rng, *start);
  }
  double crossed = 0;
  for (Index j = 0; j < state.x.size(); ++j) {
    candidate_.x = state.x;
    candidate_.x[j] += rng.uniform() < 0.5 ? to_[j] - from_[j] : from_[j] - to_[j];
    const bool blind = sites_[j].size() == 1 || rng.uniform() < blind_share;
    const double correction = blind ? 0 : propose_site(j, state, rng);
    target.evaluate(candidate_);
    if (!metropolis_accepts(state.energy - candidate_.energy + correction, rng)) continue;
    if (std::abs(candidate_.x[j] - state.x[j]) > basin_widths * sites_[j][0].width) ++crossed;
    swap(state, candidate_);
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
  return crossed / static_cast<double>(state.x.size());
}

}  // namespace lapsrl::detail
