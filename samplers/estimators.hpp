#pragma once

#include <array>
#include <string_view>

#include <lapsrl/samplers/estimators/full.hpp>
#include <lapsrl/samplers/estimators/minibatch.hpp>
#include <lapsrl/samplers/estimators/sarah.hpp>
#include <lapsrl/samplers/estimators/svrg.hpp>

namespace lapsrl {

/// How a step estimates the gradient. Each has a file in estimators/, with its equation.
enum class Estimator { full, minibatch, svrg, sarah };

constexpr std::array<std::string_view, 4> choices(Estimator /*tag*/) {
  return {"full", "minibatch", "svrg", "sarah"};
}

/// The gradient estimates along one chain.
class GradientEstimator {
 public:
  /// Begins at `start`, whose gradient is the full one. `batch_size` is B and `inner_steps` is m,
  /// the number of steps from one full gradient to the next. A batch as large as the data gives
  /// the full gradient.
  void restart(Estimator kind, Index batch_size, Index inner_steps, const ChainState& start);

  /// The estimate at the chain's next point, of which the first is the start. The reference lasts
  /// until the next call.
  const Vector& next(const Target& target, const Vector& x, Rng& rng);

 private:
  Estimator kind_ = Estimator::full;
  Index step_ = 0;
  detail::Batches batches_;
  detail::SvrgGradient svrg_;
  detail::SarahGradient sarah_;
  Vector estimate_;
};

}  // namespace lapsrl
