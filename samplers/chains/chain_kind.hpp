#pragma once

// The one interface of the chains that the Langevin family picks among.

#include <lapsrl/samplers/chains/chain_memory.hpp>
#include <lapsrl/samplers/langevin.hpp>

namespace lapsrl::detail {

/// A sampler for one potential, which may therefore keep what it has measured. It lives in
/// Chain::memory, and is constructed from the sampler or from nothing.
template <class Kind>
concept ChainKind = requires(Kind kind, const Langevin& sampler, const Target& target, Chain& chain,
                             Rng& rng, Archive& archive) {
  { Kind::name } -> std::convertible_to<std::string_view>;
  kind.draw(sampler, target, /*tolerance=*/1.0, chain, rng);
  kind.persist(archive, sampler, /*dimension=*/Index{});
};

/// The chain's memory as this kind, which starts afresh if it was another.
template <ChainKind Kind>
Kind& memory_as_kind(const Langevin& sampler, Chain& chain) {
  if constexpr (std::default_initializable<Kind>) {
    return memory_of<Kind>(chain);
  } else {
    return memory_of<Kind>(chain, sampler);
  }
}

/// A Langevin::Method.
template <ChainKind Kind>
void draw_as(const Langevin& sampler, const Target& target, double tolerance, Chain& chain,
             Rng& rng) {
  memory_as_kind<Kind>(sampler, chain).draw(sampler, target, tolerance, chain, rng);
}

/// Saves the chain's memory if it is of this kind, or loads it if the archive's is.
template <ChainKind Kind>
void persist_as(Archive& archive, const Langevin& sampler, Chain& chain) {
  if (has_memory<Kind>(archive, Kind::name, chain))
    archive(Kind::name, memory_as_kind<Kind>(sampler, chain), sampler, chain.position.size());
}

}  // namespace lapsrl::detail
