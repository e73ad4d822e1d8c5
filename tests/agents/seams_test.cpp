// Components of a user's own, at the seams where the built-in ones take shortcuts.

#include <numbers>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/models/gaussian_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

/// Arm 0 has the posterior N(0.5, 0.5), and the other two the prior N(0, 1).
GaussianArms once_pulled() {
  GaussianArms model({.action_space = Space::discrete(3)}, {.noise_std = 1, .prior = Gaussian()});
  model.observe({}, 0, {.reward = 1});
  return model;
}

/// Takes the arm of the lowest value, so it cannot be one that ChoosesArms.
class Contrarian : public Planner {
 public:
  std::string_view name() const override { return "contrarian"; }
  bool accepts(const World& world) const override { return Greedy().accepts(world); }
  bool plan(const World& world, const EnvSpec& /*spec*/) override {
    values_ = dynamic_cast<const ArmValues&>(world).values({});
    return true;
  }
  Action act(const Observation& /*observation*/, Index /*time*/, Rng& rng) override {
    return random_argmax(-values_, rng);
  }

 private:
  Vector values_;
};

}  // namespace

TEST_CASE("an offer is chosen from by the planner") {
  struct Counting final : Contrarian, ChoosesArms {
    explicit Counting(std::vector<Index>& seen) : sizes(&seen) {}
    Index choose_arm(const Vector& values, Rng& rng) override {
      sizes->push_back(values.size());
      return random_argmax(values, rng);
    }
    std::vector<Index>* sizes;
  };
  const Offer some{.arms = {0, 2}};
  std::vector<Index> sizes;
  Psrl(once_pulled(), Counting(sizes)).choose_among({}, some, {});
  LaPsrl(once_pulled(), Counting(sizes)).choose_among({}, some, {});
  CHECK(sizes == std::vector<Index>{2, 2});
  CHECK_FAILS(Psrl(once_pulled(), Contrarian()).choose_among({}, some, {}), "some of the arms");
}

TEST_CASE("under any other planner, a propensity is estimated within one episode") {
  // The integral of arm 0's density times the probability that both others are higher.
  double lowest = 0;
  constexpr double width = 1e-3;
  for (int k = -6000; k < 6000; ++k) {
    const double x = k * width;
    const double density = std::exp(-square(x - 0.5)) / std::sqrt(std::numbers::pi);
    lowest += width * density * square(std::erfc(x / std::numbers::sqrt2) / 2);
  }
  constexpr Index draws = 10'000;  // So the standard error is under 0.005.
  Psrl agent(once_pulled(), Contrarian());
  for (Index episode = 1; episode <= 10; ++episode) {
    const auto [position, propensity] = agent.choose_among({}, Offer::all(3), draws);
    CHECK_NEAR(propensity.value(), position == 0 ? lowest : (1 - lowest) / 2, 0.025);
    CHECK(agent.episode() == episode);
  }
}

TEST_CASE("a sampler that wraps auto is called for every draw") {
  struct Shifted final : Sampler {
    SamplerReport draw(const Potential& potential, double tolerance, Chain& chain,
                       Rng& rng) const override {
      const SamplerReport report = AutoSampler().draw(potential, tolerance, chain, rng);
      chain.position[0] += 100;
      return report;
    }
  };
  LaPsrl agent(once_pulled(), Greedy(), Shifted());
  for (int episode = 0; episode < 100; ++episode) {
    agent.begin_episode();
    REQUIRE(agent.parameters()[0] > 90);
  }
}

TEST_CASE("a live agent gives out no propensity that is not a probability") {
  struct Stating final : Agent {
    Action act(const Observation& /*observation*/) override { return 0; }
    ArmChoice choose_among(const Observation& /*context*/, const Offer& /*offer*/,
                           std::optional<Index> /*draws*/) override {
      return {0, propensity};
    }
    std::optional<double> propensity;
  };
  using Given = std::optional<double>;
  for (const Given given : {Given(), Given(0), Given(1.5), Given(std::nan(""))}) {
    LiveAgent agent({.arms = {"a"}}, [&](const EnvSpec& /*spec*/, std::uint64_t /*seed*/) {
      Stating own;
      own.propensity = given;
      return own;
    });
    CHECK_FAILS(agent.decide({}, {.propensity = true}), "propensity above 0");
    CHECK(agent.pending().empty());
  }
}
