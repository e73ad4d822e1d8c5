#pragma once

#include <lapsrl/envs/environment.hpp>

namespace lapsrl::testing {

/// Places 0 to 4, and actions that go left, go right and stay. Staying pays 1 at the last place and
/// 0.1 at the first, so the best return in 10 steps is 6. A fourth action would jump to the last
/// place, but its mask allows it only there, where it pays nothing.
class Corridor final : public Environment {
 public:
  static constexpr Index last = 4;
  static constexpr Index jump = 3;
  enum class Look { number, position };

  explicit Corridor(Look look = Look::number)
      : Environment({.observation_space = look == Look::number
                                              ? Space::discrete(last + 1)
                                              : Space::box(Vector{{0.0}}, Vector{{last}}),
                     .action_space = Space::discrete(4),
                     .horizon = 10,
                     .may_terminate = false}) {}

  Mask action_mask() const override { return {place_ > 0, place_ < last, true, place_ == last}; }

 private:
  Observation start(Rng& /*rng*/) override { return place_ = 0; }
  Step advance(const Action& action, Rng& /*rng*/) override {
    if (!allows(action_mask(), action)) throw Error("the action broke the mask");
    if (action.index() < 2) place_ += 2 * action.index() - 1;
    const double pay = place_ == last ? 1 : place_ == 0 ? 0.1 : 0;
    return {.observation = place_, .reward = action.index() == 2 ? pay : 0};
  }

  Index place_ = 0;
};

}  // namespace lapsrl::testing
