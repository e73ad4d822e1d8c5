#pragma once

#include <lapsrl/samplers/approximate/score_gaussian.hpp>
#include <lapsrl/samplers/sampler.hpp>

namespace lapsrl {

/// A capability of a Sampler that can do an observation's work when it arrives, and not in the next
/// draw. It serves potentials with LinearScores.
class FollowsData {
 public:
  virtual ~FollowsData() = default;

  /// Whether it does so under its options, for chains that start cold or go on.
  virtual bool follows(bool cold) const = 0;
  /// Brings `chain.memory` up to date with the potential's data. Returns the Gaussian that it keeps
  /// there, or null if it keeps none for such a potential.
  virtual const ScoreGaussian* follow(const Potential& potential, Chain& chain) const = 0;
  /// That Gaussian as the last follow() left it, or null.
  virtual const ScoreGaussian* followed(const Chain& chain) const = 0;
  /// If draws are that Gaussian's own, and no chain corrects them: the factor on its deviations.
  virtual std::optional<double> gaussian_spread() const = 0;
};

}  // namespace lapsrl
