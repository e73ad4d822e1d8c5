#pragma once

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/options.hpp>
#include <lapsrl/planners/exact/action_values.hpp>
#include <lapsrl/planners/planner.hpp>

namespace lapsrl {

/// The optimal policy of a FiniteMdp or a SparseMdp over the horizon or, in a continuing task, for
/// the average reward. Ties are broken at random.
class ValueIteration final : public Planner {
 public:
  using Options = NoOptions;
  explicit ValueIteration(Options /*options*/ = {}) {}

  std::string_view name() const override { return "value_iteration"; }
  bool accepts(const World& world) const override;
  bool plan(const World& world, const EnvSpec& spec) override;
  Action act(const Observation& observation, Index time, Rng& rng) override;
  Action act_within(const Observation& observation, const Mask& mask, Index time,
                    Rng& rng) override;
  std::optional<double> value(const Observation& start, Rng& rng) override;

 private:
  Index state_of(const Observation& observation) const;

  std::optional<FiniteStates> states_;
  ActionValues values_;
  bool continuing_ = false;
};

}  // namespace lapsrl
