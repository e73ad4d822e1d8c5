#pragma once

#include <memory>

#include <lapsrl/samplers/potential.hpp>

namespace lapsrl::detail {

/// A potential that can be made faster, for the price of some dozens of gradients.
class Compilable {
 public:
  /// The same posterior, or null if nothing would be gained. This potential must outlast the
  /// result, and its data must not change meanwhile.
  virtual std::unique_ptr<Potential> compiled(Rng& rng) const = 0;

 protected:
  ~Compilable() = default;
};

}  // namespace lapsrl::detail
