#pragma once

#include <optional>
#include <vector>

#include <lapsrl/planners/exact/regulator.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

struct RiccatiOptions {
  bool stationary = false;

  void fields(auto& field) {
    field("stationary", stationary,
          "Use one stabilising gain at all steps, in place of the optimal gains for the horizon. "
          "An unstabilisable system then has no plan. A continuing task always gets this.");
  }
};

/// Linear feedback for a LinearSystem. The input is clipped to a bounded action space; among
/// discrete actions it takes the one whose input has the smallest optimality gap.
class Riccati final : public Planner, public WithOptions<RiccatiOptions> {
 public:
  using WithOptions::WithOptions;

  std::string_view name() const override { return "riccati"; }
  bool accepts(const World& world) const override;
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override {
    return act_within(observation, {}, time, rng);
  }
  /// Throws NumericalError if the input overflows.
  Action act_within(const Observation& observation, const Mask& mask, Index time,
                    Rng& rng) override;
  Policy freeze(const Freezing& task, Rng& rng) const override;
  std::optional<double> value(const Observation& start, Rng& rng) override;

 private:
  std::optional<Regulator> regulator_;
  Space actions_;
  std::vector<Point> discrete_inputs_;
  bool continuing_ = false;
  Matrix noise_;  ///< The covariance that the spec gives.
  Vector scores_;
};

}  // namespace lapsrl
