#include <algorithm>
#include <cmath>

#include <lapsrl/samplers/adjusted/metropolis_chain.hpp>
#include <lapsrl/samplers/detail/saved_ranges.hpp>

namespace lapsrl::detail {

bool MetropolisChain::needs_pilot(const Target& target) const {
  const std::size_t modes = landscape_.weighty();
  return outgrows_pilot(target.size(), piloted_size_) || 4 * modes > 5 * piloted_modes_ ||
         (mixing_.unmixed && modes < piloted_modes_) ||
         landscape_.modes()[0].flattest() < 0.5 * piloted_flattest_;
}

void MetropolisChain::run_pilot(const Target& target, Index max_steps, Rng& rng) {
  mixing_ = pilot(target, landscape_, sweep_, max_steps, rng);
  piloted_size_ = target.size();
  piloted_modes_ = landscape_.weighty();
  piloted_flattest_ = landscape_.modes()[0].flattest();
}

void MetropolisChain::draw(const Langevin& sampler, const Target& target, double tolerance,
                           Vector& x, Rng& rng) {
  const bool changed = landscape_.update(target, rng);
  if (changed) {
    sweep_.prepare(landscape_);
    if (needs_pilot(target)) run_pilot(target, sampler.budget(), rng);
  }
  const bool continues = position_.is_at(x);
  ChainState& state = position_.at(target, x);
  if (!continues || (changed && landscape_.is_stray(state)))
    sweep_.enter(target, landscape_, state, rng);

  refine(sampler, target, Mode::typical_rise(x.size()), std::min(tolerance, 1.0), state.x, rng);
  x = state.x;
  if (mixing_.unmixed) ++target.report().unmixed;
}

void MetropolisChain::refine(const Langevin& sampler, const Target& target, double from,
                             double tolerance, Vector& x, Rng& rng) {
  // A correlation r with a start at the divergence KL_0 leaves about r^2 KL_0.
  const double needed = std::ceil(0.5 * std::log(tolerance / from) / mixing_.log_decay);
  const auto budget = static_cast<double>(sampler.budget());
  ChainState& state = position_.at(target, x);
  for (Index k = 0; k < static_cast<Index>(std::min(needed, budget)); ++k) {
    sweep_.run(target, landscape_, state, rng);
  }
  x = state.x;
  if (needed > budget) target.report().over_budget = 1;
}

void MetropolisChain::persist(Archive& archive, const LangevinOptions& /*options*/,
                              Index dimension) {
  archive("landscape", landscape_, dimension);
  archive("sweep", sweep_);
  archive("position", position_, dimension);
  archive("log decay", mixing_.log_decay, Range{-largest_option, -saved::tiny});
  archive("unmixed", mixing_.unmixed);
  archive("piloted size", piloted_size_);
  auto modes = static_cast<Index>(piloted_modes_);
  archive("piloted modes", modes);
  archive("piloted flattest", piloted_flattest_);
  if (!archive.loading()) return;
  piloted_modes_ = modes;
  if (!landscape_.modes().empty()) sweep_.prepare(landscape_);
}

}  // namespace lapsrl::detail
