#pragma once

#include <span>
#include <vector>

#include <lapsrl/core/offer.hpp>
#include <lapsrl/models/bandit_model.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

namespace lapsrl::detail {

/// The scores of an offer's arms under the Gaussians that a sampler keeps. It reads only the
/// weights that those arms have in this context, where a draw would visit all.
class ArmScores {
 public:
  /// What to make of weights that arms share.
  enum class Shared {
    drawn,   ///< Draw them. A draw from each belief then completes a draw from the Gaussian.
    spread,  ///< Widen each belief by how much a few draws of them move it against the others.
  };

  /// A belief for each arm, or nothing if the sampler keeps no Gaussian. It lasts until the next
  /// call.
  std::span<const Belief> read(const BanditModel& model, PosteriorSampler& sampler,
                               const Observation& context, const Offer& offer, Shared shared,
                               Rng& rng);

 private:
  /// Fills `moments_` and `shifts_`, with `draws` draws of the shared weights.
  void read_shared(const BanditModel& model, const ScoreGaussian& gaussian,
                   const Observation& context, const Offer& offer, Index draws, Rng& rng);

  ArmScore score_;
  std::vector<Moments> moments_;  ///< Each arm's mean, and the variance of its own part.
  Matrix shifts_;                 ///< What each draw adds to each arm.
  std::vector<Vector> heads_;
  Vector white_;
  std::vector<Belief> beliefs_;
};

}  // namespace lapsrl::detail
