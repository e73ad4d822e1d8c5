#pragma once

// What the built-in samplers do with a Chain before they draw or save.

#include <fmt/format.h>

#include <lapsrl/core/archive.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl::detail {

/// Throws InputError unless these are fit for Sampler::draw().
inline void check_draw(const Potential& potential, double tolerance, const Chain& chain) {
  const Index dimension = potential.dimension();
  if (tolerance > 0 && potential.size() > 0 && dimension > 0 && chain.position.size() == dimension)
    return;
  throw InputError(fmt::format(
      "a draw needs a positive tolerance, some observations and a start of the potential's "
      "dimension {}; it got tolerance {}, {} observations and a start of length {}",
      dimension, tolerance, potential.size(), chain.position.size()));
}

/// The memory of `chain` as a `Memory`, made from `arguments` if it holds anything else.
template <class Memory, class... Arguments>
Memory& memory_of(Chain& chain, const Arguments&... arguments) {
  auto* memory = std::any_cast<Memory>(&chain.memory);
  return memory != nullptr ? *memory : chain.memory.emplace<Memory>(arguments...);
}

/// That of the chain's sibling, if it has one with a `Memory`.
template <class Memory>
const Memory* sibling_memory(const Chain& chain) {
  return chain.sibling != nullptr ? std::any_cast<Memory>(&chain.sibling->memory) : nullptr;
}

/// Whether there is a `Memory` to save, or one to load under `name`.
template <class Memory>
bool has_memory(const Archive& archive, std::string_view name, const Chain& chain) {
  return archive.loading() ? archive.has(name) : chain.memory.type() == typeid(Memory);
}

}  // namespace lapsrl::detail
