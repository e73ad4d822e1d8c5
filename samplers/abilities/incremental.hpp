#pragma once

#include <optional>

#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

class ScoreGaussian;

/// An ability of a Sampler: it does an observation's work when that arrives, and not in the next
/// draw. It serves potentials with LinearScores, and keeps a Gaussian approximation of each.
class Incremental {
 public:
  virtual ~Incremental() = default;

  /// Whether it does so under its options, for chains that start cold or go on.
  virtual bool is_incremental(bool cold) const = 0;
  /// Brings `chain.memory` up to date with the potential's data. Returns the Gaussian that it keeps
  /// there, or null if it keeps none for such a potential.
  virtual const ScoreGaussian* update(const Potential& potential, Chain& chain) const = 0;
  /// That Gaussian as the last update() left it, or null.
  virtual const ScoreGaussian* approximation(const Chain& chain) const = 0;
  /// If draws are that Gaussian's own, and no chain corrects them: the factor on its deviations.
  virtual std::optional<double> gaussian_spread() const = 0;
};

}  // namespace lapsrl
