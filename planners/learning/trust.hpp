#pragma once

#include <lapsrl/planners/learning/imagined_paths.hpp>

namespace lapsrl::detail {

/// How far the drawn worlds deserve to be trusted. Both a world and the critics foretell what a
/// step will prove to be worth, and they are compared on transitions that neither has seen.
class Trust {
 public:
  /// The player must outlast it.
  explicit Trust(Player& player) : player_(player), choices_(player.actor->make_choices()) {}

  /// The world must last until the next.
  void enter(const DifferentiableDynamics& world) { world_ = world.make_pass(); }
  void test(const Transitions& fresh);
  /// Takes in how far a step's worth was foretold to differ from the critics' value, and did.
  /// No step counts for much more than usual, or a few steps in a new place would end all trust.
  void add(double foretold, double real);
  /// The least-squares weight of the world's forecast, from 0 to 1.
  double share() const;

  void persist(Archive& archive);

 private:
  Player& player_;
  std::unique_ptr<DynamicsPass> world_;
  // Recent means, for the differences from the critics' value: of the square of the world's, and of
  // its product with the real one.
  double squares_ = 0;
  double products_ = 0;
  double weight_ = 0;  ///< Of all steps in those means. It rises to 1.

  SoftTransitions foretold_;
  Eigen::MatrixXf seen_;
  Choices choices_;
};

}  // namespace lapsrl::detail
