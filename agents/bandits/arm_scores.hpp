#pragma once

#include <span>
#include <vector>

#include <lapsrl/agents/bandits/arm_sampler.hpp>
#include <lapsrl/agents/bandits/shared_scores.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

namespace lapsrl::detail {

/// The scores of an offer's arms under the Gaussians that a sampler keeps. It reads only the
/// weights that those arms have in this context, where a draw would visit all. The sampler must
/// have been updated after each change of the data.
class ArmScores {
 public:
  /// Overwrites `values` with a draw of each arm's score, or with -infinity where that could not
  /// have been the highest. Returns false if the sampler keeps no Gaussian. Requires one that draws
  /// from it.
  bool draw(const BanditModel& model, PosteriorSampler& sampler, const Round& round,
            Vector& values);

  /// A belief for each arm, or nothing if the sampler keeps no Gaussian. Weights that arms share
  /// widen each belief by how much a few draws of them move it against the others. It lasts until
  /// the next call.
  std::span<const Belief> beliefs(const BanditModel& model, PosteriorSampler& sampler,
                                  const Round& round);

 private:
  /// The Gaussian of the first arm, whose score it lays out. Null if either cannot be had.
  const ScoreGaussian* begin(const BanditModel& model, PosteriorSampler& sampler,
                             const Round& round);

  ArmScore score_;
  SharedScores shared_;
  Vector means_;
  std::vector<Belief> beliefs_;
};

}  // namespace lapsrl::detail
