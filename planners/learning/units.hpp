#pragma once

#include <lapsrl/nn/scaling.hpp>
#include <lapsrl/planners/learning/experience.hpp>

namespace lapsrl::detail {

/// The centres and scales in which a policy and its critics see states and values. They drift
/// after those of the data.
class Units {
 public:
  /// No entry of a state is seen further than this many scales from its centre.
  static constexpr float sight = 10;

  explicit Units(Index states);

  /// Moves them towards those of a sample of `experience`, which has these `rewards`.
  void follow(const Transitions& sample, const Vector& rewards, const Experience& experience,
              double discount);

  const Scaling& states() const { return states_; }
  void see(const Matrix& states, Eigen::MatrixXf& seen) const;
  /// The best constant value of a state, and about how far values lie from it. That is positive.
  double value_center() const { return value_center_; }
  double value_scale() const { return value_scale_; }

  void persist(Archive& archive);

 private:
  Index samples_ = 0;
  // Of the entries of a state, the reward, and whether the task ended.
  Vector means_;
  Vector variances_;

  Scaling states_;
  double value_center_ = 0;
  double value_scale_ = 1;
};

}  // namespace lapsrl::detail
