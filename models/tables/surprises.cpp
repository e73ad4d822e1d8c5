#include <algorithm>

#include <lapsrl/core/math.hpp>
#include <lapsrl/models/tables/surprises.hpp>

namespace lapsrl::detail {

// The prior is worth two novelties, which fades as it does under a spike at 0. Otherwise every
// draw of a table that has never surprised would have a surprise somewhere, and a detour to it.
double Concentration::value() const {
  constexpr double prior = 2;
  constexpr double convincing = 50;
  return (novelties_ + prior / (1 + square(exposure_ / convincing))) / (prior + exposure_);
}

void Concentration::add(Index earlier, bool is_new) {
  if (earlier == 0) return;
  exposure_ += 1 / (value() + static_cast<double>(earlier));
  novelties_ += is_new ? 1 : 0;
}

void Surprises::add(Index outcome, double reward, Index earlier, bool is_new) {
  // One pair that never surprises says little of the others, however often it is tried.
  constexpr Index telling_tries = 4;
  if (earlier < telling_tries) of_pairs_.add(earlier, is_new);
  if (!is_new) return;
  of_outcomes_.add(std::ssize(arrivals_), !is_reached_[outcome]);
  arrivals_.push_back({outcome, reward});
  reached_ += is_reached_[outcome] ? 0 : 1;
  is_reached_[outcome] = true;
}

Surprises::Arrival Surprises::draw(Index possible, Rng& rng) const {
  const auto known = static_cast<double>(arrivals_.size());
  // While few outcomes have been reached, something new counts as up to thirty of them. An agent
  // that has stayed among a few states has no reason to think that there are no others.
  const double unreached = 1 - reached_ / static_cast<double>(possible);
  const double novel =
      std::max(of_outcomes_.value(), 30 * unreached * known / std::max(reached_, 1.0));
  const double place = rng.uniform() * (known + novel);
  if (place < known) return arrivals_[static_cast<std::size_t>(place)];
  Index outcome = rng.index(possible);
  while (unreached > 0 && is_reached_[outcome]) outcome = rng.index(possible);
  return {outcome, {}};
}

}  // namespace lapsrl::detail
