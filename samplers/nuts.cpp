#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/adjusted/adjusted_chain.hpp>
#include <lapsrl/samplers/chains/chain_memory.hpp>
#include <lapsrl/samplers/nuts.hpp>

namespace lapsrl {
namespace {

detail::ChainSettings settings_of(const NutsOptions& options) {
  return {.moves = detail::ChainSettings::Moves::trajectories,
          .preconditioner = options.preconditioner,
          .max_steps = options.max_steps};
}

}  // namespace

SamplerReport Nuts::draw(const Potential& potential, double tolerance, Chain& chain,
                         Rng& rng) const {
  check(potential, tolerance);
  detail::check_draw(potential, tolerance, chain);
  SamplerReport report{.draws = 1};
  const Target target(potential, report);
  auto& own = detail::memory_of<detail::AdjustedChain>(chain, settings_of(options()));
  if (const auto* sibling = detail::sibling_memory<detail::AdjustedChain>(chain))
    own.share_warm_up(*sibling, target, rng);
  own.draw(target, tolerance, chain.position, rng);
  return report;
}

void Nuts::check(const Potential& potential, double /*tolerance*/) const {
  if (potential.traits().rugged)
    throw InputError("nuts cannot be tuned to a neural network; use auto");
}

void Nuts::persist(Archive& archive, Chain& chain) const {
  archive.cache("nuts", cache_key(options()), [&](Archive& cache) {
    if (!detail::has_memory<detail::AdjustedChain>(cache, "chain", chain)) return;
    cache("chain", detail::memory_of<detail::AdjustedChain>(chain, settings_of(options())),
          chain.position.size());
  });
}

}  // namespace lapsrl
