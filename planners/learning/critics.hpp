#pragma once

#include <array>

#include <lapsrl/planners/learning/trained_network.hpp>

namespace lapsrl::detail {

/// States and actions as networks see them, with the values that the critics should give them.
struct Lessons {
  Eigen::MatrixXf inputs;
  Eigen::ArrayXf values;
  Eigen::ArrayXf weights;
  Index size = 0;  ///< The rows in use.

  void add(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes,
           const Eigen::ArrayXf& new_values, const Eigen::ArrayXf& new_weights);
};

/// Two networks of the value of an action in a state. Estimates are from their running averages,
/// and below the mean, as a policy would otherwise seek out errors (Fujimoto et al., 2018).
class Critics {
 public:
  Critics(Index inputs, const Training& training);
  void restart(Rng& rng);
  void carry_over(const Scaling& before, const Scaling& after);

  /// At a `caution` of 0 a value is that mean, at 1 the lower of the two, and at -1 the higher.
  void estimate(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes, float caution,
                Eigen::ArrayXf& values);
  /// The gradient by `seen` and then `codes` of the weighted sum of values. It lasts until the next
  /// call. The two networks take turns in giving it, from one step to the next.
  ConstFloatBatch slopes(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes,
                         const Eigen::ArrayXf& weights);
  /// One step down the weighted squared errors. Throws NumericalError if they are not finite.
  void learn(const Lessons& lessons);

  void persist(Archive& archive);

 private:
  void set_inputs(const Eigen::MatrixXf& seen, const Eigen::MatrixXf& codes);

  std::array<TrainedNetwork, 2> trained_;
  Index steps_ = 0;
  NetworkPass pass_;
};

}  // namespace lapsrl::detail
