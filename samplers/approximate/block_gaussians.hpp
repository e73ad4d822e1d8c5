#pragma once

#include <optional>
#include <vector>

#include <lapsrl/samplers/approximate/score_gaussian.hpp>

namespace lapsrl::detail {

/// A ScoreGaussian for each block of one posterior, which takes in new data when it is asked for.
/// Unless rows are dropped in between, when and how often it is asked makes no difference.
class BlockGaussians {
 public:
  /// Null unless the block has a score_model_of() it. It lasts until the next call.
  ScoreGaussian* of(const Posterior& posterior, Index block);
  /// Keeps the Gaussian of a posterior's only block in its next generation, in which the weights'
  /// priors have changed. See ScoreGaussian::rescale().
  void rescale(const Posterior& posterior);
  void clear() { fits_.clear(); }

  /// Caches them. `posterior` is loaded first.
  void persist(Archive& archive, const Posterior& posterior);

 private:
  struct Fit {
    ScoreGaussian gaussian{};
    /// Of the block, at the last update.
    std::optional<std::uint64_t> revision{};
    Index dimension = 0;
  };

  void match(const Posterior& posterior);

  std::vector<Fit> fits_;
  Index generation_ = 0;
};

}  // namespace lapsrl::detail
