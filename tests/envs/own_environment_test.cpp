// Environments as a user writes them, with the mistakes that are easy to make.

#include <functional>

#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/envs/contextual_bandit.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/lqr.hpp>
#include <lapsrl/envs/river_swim.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/episode.hpp>
#include <lapsrl/experiment/load.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// Action 1 pays 1 and action 0 nothing, for three steps. Its gap is stated by `gap_of_zero`.
struct Lever final : Environment, GroundTruth {
  explicit Lever(double gap)
      : Environment({.action_space = Space::discrete(2), .horizon = 3}), gap_of_zero(gap) {}
  Observation start(Rng& /*rng*/) override { return {}; }
  Step advance(const Action& action, Rng& /*rng*/) override { return {.reward = action[0]}; }
  double optimal_value(const Observation& /*start*/) const override { return 3; }
  double gap(const Observation& /*observation*/, const Action& action,
             Index /*time*/) const override {
    return action.index() == 0 ? gap_of_zero : 0;
  }

  double gap_of_zero;
};

/// Two states that swap, until `spoil` has changed the tables.
struct Swap final : TabularEnvironment {
  using TabularEnvironment::Tables;

  explicit Swap(std::function<void(Tables&)> change)
      : TabularEnvironment({.observation_space = Space::discrete(2),
                            .action_space = Space::discrete(1),
                            .horizon = 4}),
        spoil(std::move(change)) {}
  void fill(Tables& tables, Rng& /*rng*/) const override {
    tables.mdp.transition(0, 0, 1) = tables.mdp.transition(1, 0, 0) = 1;
    tables.mdp.reward(1, 0) = 5;
    spoil(tables);
  }

  std::function<void(Tables&)> spoil;
};

struct Registered : Environment, GroundTruth {
  struct Options {
    int type = 0;

    void fields(auto& field) { field("kind", type, "1 spoils the first observation."); }
  };

  explicit Registered(const Options& options)
      : Environment({.action_space = Space::discrete(1)}), spoilt(options.type == 1) {}
  Observation start(Rng& /*rng*/) override { return spoilt ? Observation{1.0} : Observation(); }
  Step advance(const Action& /*action*/, Rng& /*rng*/) override { return {}; }

  bool spoilt;
};

struct Clashing final : Registered {
  struct Options {
    int kind = 0;

    void fields(auto& field) { field("type", kind, "Taken by the config."); }
  };

  explicit Clashing(const Options& /*options*/) : Registered({}) {}
};

/// Arm 0 pays the context, which is always 2, and arm 1 pays 5.
struct Kiosk final : ContextualBandit {
  explicit Kiosk(Space contexts = Space::unbounded(1))
      : ContextualBandit(
            {.observation_space = std::move(contexts), .action_space = Space::discrete(2)}) {}
  Observation draw_context(Rng& /*rng*/) const override { return {2.0}; }
  void fill_means(const Observation& context, Vector& means) const override {
    means << context[0], 5;
  }
  double pull(double mean, Rng& /*rng*/) const override { return mean; }
};

}  // namespace

TEST_CASE("a ground truth needs no world, and an episode sums its gaps") {
  Lever lever(1);
  auto idle = always(0);
  const Episode episode = play_episode(lever, idle);
  CHECK(episode.steps == 3);
  CHECK(episode.total_reward == 0);
  CHECK(episode.regret == 3);
  CHECK_FAILS(Oracle(lever.spec(), lever, Greedy()), "the ground truth does not give");
}

TEST_CASE("a negative gap is an error, unless it is rounding") {
  auto idle = always(0);
  Lever wrong(-0.5);
  CHECK_FAILS(play_episode(wrong, idle), "gives step 0 an optimality gap of -0.5");
  Lever rounded(-1e-15);
  CHECK(play_episode(rounded, idle).regret == 0);
}

TEST_CASE("tables that are no MDP are refused at the reset") {
  auto only = always(0);
  Swap sound([](Swap::Tables& /*tables*/) {});
  CHECK(play_episode(sound, only).total_reward == 10);
  const auto error = [](auto spoil) { return error_of([&] { Swap(spoil).reset(); }); };
  CHECK_CONTAINS(error([](auto& t) { t.mdp.transition(1, 0, 0) = 0.9; }),
                 "state 1 and action 0 need chances");
  CHECK_CONTAINS(error([](auto& t) { t.mdp.transitions.col(0) << -1, 2; }),
                 "state 0 and action 0 need chances");
  CHECK_CONTAINS(error([](auto& t) { t.noise_std[1] = -1; }), "need a noise_std");
  CHECK_CONTAINS(error([](auto& t) { t.start[1] = 1; }), "the first state");
  CHECK_CONTAINS(error([](auto& t) { t.start.clear(); }), "size of a table");
  CHECK_CONTAINS(error([](auto& t) { t.mdp.transition(1, 0, 2) = 1; }), "has no state 2");
  CHECK_CONTAINS(error([](auto& t) { t.mdp.terminal[0] = true; }), "cannot start in the terminal");

  Swap rounded([](Swap::Tables& t) { t.mdp.transitions *= 0.9999; });
  const Observation start = rounded.reset();
  CHECK(rounded.ground_truth()->optimal_value(start) == 10);
}

TEST_CASE("a contextual bandit has regret and an oracle, also once it is copied") {
  Kiosk first;
  auto zero = always(0);
  CHECK(play_episode(first, zero).regret == 3);
  Kiosk copy = first;
  Oracle oracle(copy.spec(), *copy.ground_truth(), Greedy());
  CHECK(play_episode(copy, oracle).total_reward == 5);
  CHECK_FAILS(Kiosk(Space::discrete(3)), "needs vectors as observations");
  CHECK_FAILS(Kiosk{Space()}, "needs vectors as observations");
}

TEST_CASE("optimal values wait for the first reset") {
  const auto check = [](const Environment& env, const Observation& start, const Action& action) {
    CHECK_FAILS(env.ground_truth()->optimal_value(start), "call reset()");
    CHECK_FAILS(env.ground_truth()->gap(start, action, 0), "call reset()");
  };
  check(RiverSwim(), 0, 0);
  check(GaussianBandit({.means = {0.0, 0.1}}), {}, 0);
  check(Kiosk(), {2.0}, 0);
  check(Lqr({.states = 1, .prior = Gaussian()}), {1.0}, {0.0});
}

TEST_CASE("a registered environment's faults are placed where they are") {
  Registry registry = Registry::builtin();
  registry.add_environment<Registered>("own", "");
  CHECK_FAILS(registry.add_environment<Clashing>("clashing", ""), "'type', but that key is taken");
  CHECK_FAILS(
      load_experiment(parse_yaml("{env: {type: own, kind: 1}, agents: [random]}"), registry),
      "env: the first observation");
  CHECK_FAILS(load_experiment(parse_yaml("{env: own, agents: [oracle]}"), registry),
              "a world that the ground truth does not give");
}
