#pragma once

#include <optional>

#include <lapsrl/nn/network.hpp>

namespace lapsrl {

struct AdamOptions {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weight_decay = 0;
  std::optional<double> max_norm{};

  void fields(auto& field) {
    field("learning_rate", learning_rate, Range{0, 1e6}, "About the most that a weight moves.");
    field("beta1", beta1, Range{0, 0.99999}, "Share of the gradient's mean that a step keeps.");
    field("beta2", beta2, Range{0, 0.99999}, "The same for the mean of its square.");
    field("epsilon", epsilon, Range{1e-12, 1e6}, "Added to the root of that mean.");
    field("weight_decay", weight_decay, Range{0, 1e6},
          "Each step shrinks every weight by this share, times the learning rate.");
    field("max_norm", max_norm, positive,
          "A longer gradient is scaled down to this length. Default: no limit.");
  }
};

/// Adam (Kingma and Ba, 2015), with weight decay apart from the gradient, as in AdamW.
class Adam {
 public:
  using Options = AdamOptions;

  /// For this many weights. Throws InputError for a negative number, or a bad option.
  explicit Adam(Index size, const Options& options = {});

  /// What the gradient of the next step is added to. It is 0 after each step.
  Eigen::VectorXf& gradient() { return gradient_; }
  /// Moves the `weights` against the gradient, and returns its norm before any clipping. Throws
  /// InputError for the wrong number. If the norm is not finite, it drops the gradient, changes
  /// nothing else, and throws NumericalError.
  double step(Eigen::Ref<Eigen::VectorXf> weights);

  /// As it is between steps, so without the gradient.
  void persist(Archive& archive);

 private:
  Options options_;
  Index steps_ = 0;
  Eigen::VectorXf gradient_;
  Eigen::VectorXf means_;
  Eigen::VectorXf mean_squares_;
};

/// Moves a target network this share of the way to `source`. Throws InputError if their shapes
/// differ, or the share is not from 0 to 1.
void polyak_update(Network& target, const Network& source, double share);

}  // namespace lapsrl
