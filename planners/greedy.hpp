#pragma once

#include <lapsrl/core/options.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

/// The index of the largest of `values`, with ties broken at random.
/// Throws NumericalError if one is NaN.
Index random_argmax(const Eigen::Ref<const Vector>& values, Rng& rng);

/// Pulls the arm of the highest value.
class Greedy final : public Planner, public ChoosesArms {
 public:
  using Options = NoOptions;
  explicit Greedy(Options /*options*/ = {}) {}

  std::string_view name() const override { return "greedy"; }
  bool accepts(const World& world) const override;
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override;
  Action act_within(const Observation& observation, const Mask& mask, Index time,
                    Rng& rng) override;
  std::optional<double> value(const Observation& start, Rng& rng) override;
  Index choose_arm(const Vector& values, Rng& rng) override { return random_argmax(values, rng); }

 private:
  const ArmValues* arms_ = nullptr;
};

}  // namespace lapsrl
