#pragma once

#include <utility>

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// An ability of a Potential whose coordinates change their meaning, as when its data is normalised
/// anew. Chains then keep their place.
class Reparametrized {
 public:
  virtual ~Reparametrized() = default;

  /// A number that rises with each such change.
  virtual Index parametrization() const = 0;
  /// Rewrites `x`, which was a point under the parametrisation `from`, to mean the same now.
  virtual void translate(Index from, Vector& x) const = 0;
};

/// 0 for a potential whose coordinates never change.
inline Index parametrization_of(const Potential& potential) {
  const Reparametrized* own = potential.abilities().reparametrized;
  return own != nullptr ? own->parametrization() : 0;
}

/// Brings a point `x` and its `parametrization` up to the potential's present one.
inline void carry_over(const Potential& potential, Index& parametrization, Vector& x) {
  const Index from = std::exchange(parametrization, parametrization_of(potential));
  const Reparametrized* own = potential.abilities().reparametrized;
  if (own != nullptr && from != parametrization) own->translate(from, x);
}

}  // namespace lapsrl
