#pragma once

#include <memory>

#include <lapsrl/models/model.hpp>
#include <lapsrl/models/simulators/equations.hpp>

namespace lapsrl {

namespace detail {
class ResidualPotential;
}

/// A model of dynamics from their Equations. It learns the parameters, the size of Gaussian noise
/// on each entry of the next state, and the ends that neither the equations nor the spec's reward
/// function mark.
///
/// It refuses a transition on which the step gives NaN whatever the parameters are, and so does its
/// world.
class Simulator : public Model {
 public:
  /// Throws InputError unless observations are vectors, and there is a step and a parameter.
  Simulator(const EnvSpec& spec, Equations equations);
  Simulator(Simulator&& other) noexcept;
  Simulator& operator=(Simulator&& other) noexcept;
  ~Simulator() override;

  std::string_view name() const override { return "simulator"; }
  Index blocks() const override { return 1; }
  const Potential& block(Index i) const override;
  const World& world(const Vector& parameters) override;
  const World& last_world(const Vector& parameters) override;
  const World& example_world() override;
  std::unique_ptr<World> estimated_world() override;
  void check_log(const Transitions& log) const override;

 private:
  class DrawnDynamics;

  void add(const Observation& observation, const Action& action, const Step& step) override;
  void persist_state(Archive& archive) override;
  /// With all the data.
  const detail::ResidualPotential& potential() const;
  /// Gives them these parameters, with the noise and the ends of the first `count` transitions.
  void fit(DrawnDynamics& dynamics, const Vector& parameters, Index count) const;
  /// The transitions from `first` up to `end`, with their actions as they were applied.
  Transitions data(Index first, Index end) const;

  std::unique_ptr<DrawnDynamics> dynamics_;
  Index world_size_ = 0;  ///< The transitions that the last world knew.
};

}  // namespace lapsrl
