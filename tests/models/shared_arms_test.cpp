#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/envs/catalogue_bandit.hpp>
#include <lapsrl/models/logistic_arms.hpp>
#include <lapsrl/models/shared_arms.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/gradient_check.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// A context has a number and a code, and so has an arm.
EnvSpec coded_spec(bool binary) {
  return {.observation_space = Space::unbounded(4),
          .action_space = Space::discrete(3),
          .binary_rewards = binary,
          .contextual = true,
          .categories = {0, 3, 0, 2},
          .arm_features = 2};
}

Observation coded_context(Rng& rng) {
  return {rng.normal(), static_cast<double>(rng.index(4)), rng.normal(),
          static_cast<double>(rng.index(3))};
}

}  // namespace

TEST_CASE("where items come and go, shared weights have under half the regret of separate arms") {
  double shared = 0;
  double separate = 0;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    CatalogueBandit env;
    LaPsrl together(SharedArms(env.spec()), Greedy(), NormalApproximation(), {.seed = seed});
    LaPsrl apart(LogisticArms(env.spec()), Greedy(), NormalApproximation(), {.seed = seed});
    for (const auto& [agent, regret] : {std::pair(&together, &shared), {&apart, &separate}}) {
      env.reset(seed);
      for (int k = 0; k < 3000; ++k) *regret += play(env, *agent).regret;
    }
    CHECK_FAILS(env.step((env.reset(), 499)), "not on offer");
    CHECK_FAILS((apart.begin_episode(), apart.act(env.reset())), "call choose_among()");
  }
  CHECK(shared < separate / 2);
}

TEST_CASE("shared arms learn products of numbers and codes, and their gradient is right") {
  const auto mean_of = [](const Observation& x, Index arm) {
    return 7 + x[0] * x[2] + (x[1] == 2 && x[3] == 1 ? 2 : 0) + (arm == 1 ? x[0] : 0);
  };
  SharedArms model(coded_spec(false));
  SharedArms binary(coded_spec(true));
  Rng rng(1);
  for (Index k = 0; k < 6000; ++k) {
    const Observation x = coded_context(rng);
    model.observe(x, k % 3, {.observation = x, .reward = mean_of(x, k % 3) + 0.3 * rng.normal()});
    if (k < 30) binary.observe(x, k % 3, {.observation = x, .reward = x[0] > 0 ? 1.0 : 0.0});
    if (k != 30) continue;
    for (const SharedArms* one : {&model, &binary}) CHECK(check_gradient(one->block(0)).passed());
  }
  for (Index k = 0; k < 50; ++k) {
    const Observation x = coded_context(rng);
    CHECK_NEAR(model.expected_reward(x, k % 3), mean_of(x, k % 3), 0.2);
  }
  const Observation bad{0, 4, 0, 0};
  CHECK_FAILS(model.observe(bad, 0, {.observation = bad}), "a whole number from 0 to 3");
  CHECK_FAILS(LogisticArms(coded_spec(true)), "shared_arms");
  CHECK_FAILS(SharedArms(coded_spec(true), {.noise_std = 1}), "has no effect");
}

TEST_CASE("a choice that reads a few weights is as frequent as one from a draw of all") {
  constexpr int count = 20'000;
  const EnvSpec spec = coded_spec(true);
  LaPsrl lazy{SharedArms(spec), Greedy(), NormalApproximation()};
  LaPsrl whole(SharedArms(spec), Greedy(), NormalApproximation(),
               {.observer = [](const DrawEvent&) {}});
  Rng rng(1);
  for (Index k = 0; k < 60; ++k) {
    const Observation x = coded_context(rng);
    for (LaPsrl* agent : {&lazy, &whole})
      agent->observe(x, k % 3, {.observation = x, .reward = x[2] > 0 ? 1.0 : 0.0});
  }
  // The first two are alike, so their values rise and fall together.
  const Offer offer{{0, 1, 2}, Matrix{{0.3, 0.3, 0.1}, {1, 1, 2}}};
  Vector difference = Vector::Zero(3);
  for (int k = 0; k < count; ++k) {
    ++difference[lazy.choose_among({1, 2, 0, 0}, offer, {}).position];
    --difference[whole.choose_among({1, 2, 0, 0}, offer, {}).position];
  }
  CHECK(difference.cwiseAbs().maxCoeff() < 4 * std::sqrt(count / 2));
}

TEST_CASE("the weights of many arms and categories wrap round") {
  const EnvSpec spec{.observation_space = Space::unbounded(1),
                     .action_space = Space::discrete(1000),
                     .binary_rewards = true,
                     .contextual = true,
                     .categories = {100'000}};
  SharedArms model(spec);
  CHECK(model.dimension() == 1 + detail::SharedFeatures::longest_tail);
  for (Index k = 0; k < 40; ++k) {
    const Observation x = 100'000 - k % 2;
    model.observe(x, 999, {.observation = x, .reward = static_cast<double>(k % 2)});
  }
  CHECK(model.expected_reward(99'999, 999) > 0.8);
  CHECK(model.expected_reward(100'000, 999) < 0.2);
}
