#include <cmath>

#include <fmt/format.h>

#include <lapsrl/nn/kernels/floats.hpp>
#include <lapsrl/nn/kernels/training.hpp>
#include <lapsrl/nn/optimizer.hpp>

namespace lapsrl {

Adam::Adam(Index size, const Options& options) : options_(validated(options)) {
  non_negative.check("size", static_cast<double>(size));
  gradient_ = means_ = mean_squares_ = Eigen::VectorXf::Zero(size);
}

double Adam::step(Eigen::Ref<Eigen::VectorXf> weights) {
  if (weights.size() != means_.size() || gradient_.size() != means_.size()) {
    throw InputError(fmt::format("the optimiser is for {} weights, but has {} and a gradient of {}",
                                 means_.size(), weights.size(), gradient_.size()));
  }
  const double norm = std::sqrt(detail::squared_norm(gradient_.data(), gradient_.size()));
  // The square of an entry must be a float too.
  if (!(norm * norm < Eigen::NumTraits<float>::highest())) {
    gradient_.setZero();
    throw NumericalError("training has diverged: the gradient is NaN or overflows");
  }
  const double limit = options_.max_norm.value_or(norm);
  // The means start at 0, and so fall short by these factors.
  const auto count = static_cast<double>(++steps_);
  const double mean_share = 1 - std::pow(options_.beta1, count);
  const double root_share = std::sqrt(1 - std::pow(options_.beta2, count));
  detail::adam_step(
      {.weights = weights.data(),
       .gradient = gradient_.data(),
       .means = means_.data(),
       .mean_squares = mean_squares_.data(),
       .count = weights.size(),
       .clipping = static_cast<float>(norm > limit ? limit / norm : 1),
       .mean_rate = static_cast<float>(1 - options_.beta1),
       .square_rate = static_cast<float>(1 - options_.beta2),
       .step_size = static_cast<float>(options_.learning_rate * root_share / mean_share),
       .epsilon = static_cast<float>(options_.epsilon * root_share),
       .decay = static_cast<float>(options_.learning_rate * options_.weight_decay)});
  return norm;
}

void Adam::persist(Archive& archive) {
  archive("steps", steps_);
  detail::persist_floats(archive, "means", means_);
  detail::persist_floats(archive, "mean squares", mean_squares_);
  archive.require((mean_squares_.array() >= 0).all(), "a mean square is negative");
}

void polyak_update(Network& target, const Network& source, double share) {
  if (target.shape() != source.shape())
    throw InputError("a target network must have the shape of its source");
  probability.check("share", share);
  target.weights() += static_cast<float>(share) * (source.weights() - target.weights());
}

}  // namespace lapsrl
