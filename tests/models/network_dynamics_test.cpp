// What the network models of dynamics learn from transitions.

#include <cmath>
#include <numbers>

#include <lapsrl/envs/neural_mdp.hpp>
#include <lapsrl/envs/pendulum.hpp>
#include <lapsrl/models/mlp_dynamics.hpp>
#include <lapsrl/models/networks/angle_pairs.hpp>
#include <lapsrl/models/networks/dynamics_prior.hpp>
#include <lapsrl/models/networks/survival_limits.hpp>
#include <lapsrl/models/neural_linear_dynamics.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

const EnvSpec plane{.observation_space = Space::unbounded(2),
                    .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1))};

/// Episodes of 200 steps in which the action moves both coordinates, and only the first has noise.
/// Returns the world of a draw after them.
const World& learn_drift(MlpDynamics& model, double noise, int episodes) {
  PosteriorSampler sampler(AutoSampler(), Init::chained);
  Rng rng(1);
  Vector parameters(model.dimension());
  const World* world = nullptr;
  for (int episode = 0; episode < episodes; ++episode) {
    for (int i = 0; i < 200; ++i) {
      const double x = rng.uniform(-1, 1);
      const double y = rng.uniform(-1, 1);
      const double a = rng.uniform(-1, 1);
      model.observe({x, y}, {a}, {.observation = {x + a + noise * rng.normal(), y - a}});
    }
    sampler.draw(model, 1, rng, parameters);
    world = &model.world(parameters);
  }
  return *world;
}

/// For `data` with one entry in a state, and one in an action.
void widen(const Matrix& data, std::optional<double> reward_scale, Vector& spreads) {
  detail::Outliers seen(data.rows());
  for (const auto step : data.colwise()) {
    for (Index j = 0; j < step.size(); ++j) seen.add(j, step[j]);
  }
  detail::widen_spreads({2, data.rows() - 2, 1}, data, seen, reward_scale, 1000, spreads);
}

/// The scale of the rewards' prior, after 300 random steps on a line that paid `reward(x, a)`.
double reward_scale_after(auto reward, std::optional<double> given = {}) {
  Rng rng(1);
  Matrix data(4, 300);
  for (auto step : data.colwise()) {
    const double x = rng.normal();
    const double a = rng.uniform(-1, 1);
    step << x, a, a, reward(x, a);
  }
  Vector spreads = (data.colwise() - data.rowwise().mean()).rowwise().norm() / std::sqrt(300.0);
  widen(data, given, spreads);
  return spreads[3];
}

}  // namespace

TEST_CASE("a reward for staying alive has no prior spread once the task has ended") {
  const auto scale = [](double reward, double ended) {
    const Matrix data{{0, 1, 2},     {1, -1, 1},
                      {1, 1, 1},     {reward, reward, reward},
                      {0, 0, ended}, {reward, reward, reward}};
    Vector spreads{{1, 1, 1, 0, 0, 0}};
    widen(data, {}, spreads);
    return spreads[3];
  };
  CHECK(scale(2, 1) == 0);
  CHECK(scale(2, 0) == 2);
  CHECK(scale(-2, 1) == 2);
}

TEST_CASE("each output's noise is learned, and simulated") {
  MlpDynamics model(plane, {.hidden = {16}});
  const auto& world = dynamic_cast<const NoisyDynamics&>(learn_drift(model, 0.3, 4));
  Transitions batch{.states = Matrix::Zero(2, 2), .actions = Matrix::Zero(2, 1)};
  batch.prepare_outcomes();
  world.simulate_with(batch, Matrix{{0, 0}, {1, 1}});
  const Vector deviations = batch.next_states.row(1) - batch.next_states.row(0);
  CHECK_NEAR(deviations[0], 0.3, 0.03);
  CHECK(deviations[1] < 0.01);
}

TEST_CASE(
    "predictions cover what comes where the noise is learned, and not where it is set too low") {
  MlpDynamics learned(plane, {.hidden = {16}});
  MlpDynamics fixed(plane, {.hidden = {16}, .noise_std = 0.05});
  for (MlpDynamics* model : {&learned, &fixed}) learn_drift(*model, 0.3, 5);
  const PredictionReport report = learned.prediction_report();
  CHECK(report.values == 3 * 200 * 2);  // From the second draw on.
  CHECK(report.coverage() > 0.95);
  CHECK(fixed.prediction_report().coverage() < 0.8);
  // Half of the values have noise of 0.3, in changes whose spread is 0.65.
  CHECK_NEAR(*report.error(), 0.5 * std::sqrt(2 / std::numbers::pi) * 0.3 / 0.65, 0.03);
  CHECK(report.difference() > 0);
  CHECK(report.difference() < *report.error() / 2);
}

TEST_CASE("costs alone do not shrink the prior on rewards, in any units") {
  for (const double unit : {1e-6, 1.0, 1e6}) {
    CAPTURE(unit);
    CHECK(reward_scale_after([&](double, double a) { return -unit * a * a; }) > 100 * unit);
    CHECK(reward_scale_after([&](double, double) { return -unit; }) ==
          doctest::Approx(unit).scale(0));
    const auto informative = [&](double x, double a) { return unit * (x - 0.1 * a * a); };
    CHECK_NEAR(reward_scale_after(informative) / unit, 1, 0.2);
    CHECK(reward_scale_after(informative, 50 * unit) == 50 * unit);
  }
  CHECK(reward_scale_after([](double, double) { return 0; }) == 1);
  CHECK_FAILS(MlpDynamics(Pendulum().spec(), {.reward_scale = 2}), "publishes its reward function");
}

TEST_CASE("a first prize after small costs is believed, and a wild reward among others is not") {
  const auto mean_reward = [](auto usual, double last) {
    MlpDynamics model(plane);
    Rng rng(1);
    for (int i = 0; i <= 200; ++i) {
      const Point state{rng.normal(), rng.normal()};
      const double a = rng.uniform(-1, 1);
      model.observe(state, {a}, {state, i < 200 ? usual(state[0], a) : last});
    }
    const NetworkPotential& network = model.block(0);
    return network.function(Vector::Zero(network.dimension()), network.parametrization())
        .outputs.center[2];
  };
  CHECK(mean_reward([](double, double a) { return -1e-3 * a * a; }, 1) > 0.004);
  CHECK(mean_reward([](double x, double) { return x; }, 1e6) < 1);
}

TEST_CASE("an angle's cosine and sine are found in any units and order, and nothing else is") {
  Rng rng(1);
  Matrix observations(5, 50);
  for (auto seen : observations.colwise()) {
    const double angle = rng.uniform(2.5, 3.5);
    const double side = rng.uniform() < 0.5 ? 0 : 1;
    seen << side, 1e3 * std::sin(angle), 1 - side, std::sin(2 * angle), 0.5 * std::cos(angle);
  }
  const std::vector<AnglePair> pairs = detail::find_angle_pairs(observations);
  REQUIRE(pairs.size() == 1);
  CHECK(pairs[0].cosine == 1);
  CHECK(pairs[0].sine == 4);
  CHECK_NEAR(pairs[0].cosine_radius, 1e3, 1e-6);
  CHECK_NEAR(pairs[0].sine_radius, 0.5, 1e-9);
}

TEST_CASE("a turn that is learned at some angles holds at the others, while they are angles") {
  const auto seen = [](double angle) { return Point{30 * std::sin(angle), std::cos(angle) / 2}; };
  MlpDynamics model(plane);
  Rng rng(1);
  for (int i = 0; i < 200; ++i) {
    const double angle = rng.uniform(-1, 1);
    const double a = rng.uniform(-1, 1);
    model.observe(seen(angle), {a}, {.observation = seen(angle + 0.2 * a)});
  }
  Vector parameters(model.dimension());
  model.point_estimate(parameters);
  const auto& dynamics = dynamic_cast<const Dynamics&>(model.world(parameters));
  for (const double angle : {0.5, 2.0, 3.0, -2.0}) {
    Transitions batch{.states = seen(angle).vector().transpose(), .actions = Vector{{0.5}}};
    batch.prepare_outcomes();
    dynamics.simulate(batch);
    const Vector error = batch.next_states.row(0).transpose() - seen(angle + 0.1).vector();
    // Repeating the changes that were seen would miss by 0.2 on the far side.
    CHECK(std::hypot(error[0] / 30, error[1] * 2) < 0.04);
  }

  const NetworkPotential& network = model.block(0);
  CHECK(network.angles(network.parametrization()).size() == 1);
  model.observe({0, 0.45}, {0.0}, {.observation = {0, 0.45}});
  CHECK(network.angles(network.parametrization()).empty());
}

TEST_CASE("the reward and the end are learned where they are not published") {
  const EnvSpec spec{.observation_space = Space::unbounded(1),
                     .action_space = Space::box(-Vector::Ones(1), Vector::Ones(1))};
  const auto check = [](Model&& model) {
    Rng rng(1);
    for (int i = 0; i < 400; ++i) {
      const double x = rng.uniform(-1, 1);
      const double a = rng.uniform(-1, 1);
      // A time limit, here on the left, is no end of the task.
      model.observe({x}, {a},
                    {.observation = {x + 0.1 * a},
                     .reward = 5 * x * a,
                     .terminated = x > 0.5,
                     .truncated = x < 0});
    }
    Vector parameters(model.dimension());
    model.point_estimate(parameters);
    Transitions batch{.states = Vector{{-0.6, 0.8}}, .actions = Vector{{0.5, 0.5}}};
    batch.prepare_outcomes();
    dynamic_cast<const Dynamics&>(model.world(parameters)).simulate(batch);
    CHECK((batch.next_states - Vector{{-0.55, 0.85}}).norm() < 0.01);
    CHECK((batch.rewards - Vector{{-1.5, 2}}).norm() < 0.3);
    CHECK_FALSE(batch.terminated[0]);
    CHECK(batch.terminated[1]);
  };
  check(MlpDynamics(spec));
  check(NeuralLinearDynamics(spec));
}

TEST_CASE("a model that is copied or moved reads its own transitions") {
  const auto feed = [](Model& model, int first, int last) {
    for (int i = first; i < last; ++i)
      model.observe({std::sin(i)}, {2.0 * i}, {{std::cos(i)}, 1.0 * i});
  };
  const auto energy = [](const Model& model) {
    const Potential& block = model.block(0);
    Vector gradient(block.dimension());
    return block.weighted_energy(Vector::Ones(block.dimension()), Batch::all(block.size()), 1,
                                 gradient);
  };
  const EnvSpec spec{.observation_space = Space::unbounded(1), .action_space = Space::unbounded(1)};
  MlpDynamics apart(spec);
  feed(apart, 0, 20);

  auto original = std::make_unique<MlpDynamics>(spec);
  feed(*original, 0, 10);
  MlpDynamics copy = *original;
  feed(*original, 50, 55);
  feed(copy, 10, 15);
  CHECK(original->block(0).size() == 15);
  *original = std::move(copy);
  MlpDynamics moved = std::move(*original);
  original.reset();
  feed(moved, 15, 20);
  CHECK(energy(moved) == energy(apart));
}

TEST_CASE("the network is given an action as it was applied, and no transition that it refuses") {
  const Vector bound = Vector::Constant(1, 2);
  for (const Space& actions : {Space::box(-bound, bound), Space::whole_box(-bound, bound)}) {
    MlpDynamics model({.observation_space = Space::unbounded(1), .action_space = actions});
    for (const double action : {-7.0, 0.6, 2.5}) model.observe({1.0}, {action}, {{4.0}, 5, true});
    CHECK_FAILS(model.observe({1.0}, {0.0}, {{1e31}, 0, true}), "over 1e30");
    model.observe({1.0}, {0.0}, {{4.0}, 5});
    CHECK(model.block(0).rows() == Matrix{{1, -2, 3, 5, 1, 5},
                                          {1, actions.clip({0.6})[0], 3, 5, 1, 5},
                                          {1, 2, 3, 5, 1, 5},
                                          {1, 0, 3, 5, 0, 5}});
  }
}

TEST_CASE("on a neural MDP the default model is the environment's prior") {
  const NeuralMdp env({.hidden = {9}, .change_scale = 0.5, .noise_std = 0.05});
  const MlpDynamics model(env.spec());
  CHECK(model.options().hidden == std::vector<Index>{9});
  CHECK(model.options().activation == Activation::tanh);
  CHECK(model.options().normalize == false);
  CHECK(model.options().noise_std == 0.1);
  CHECK_FAILS(MlpDynamics(Pendulum().spec(), {.normalize = true, .change_scale = 2}),
              "has no effect");
  CHECK_FAILS(MlpDynamics({.action_space = Space::discrete(2)}), "mlp_dynamics needs vectors");
}

TEST_CASE("a task's limits are the fewest that explain its ends, and only where an end is a loss") {
  // The first coordinate ends it on both sides. One end is also the fastest state, by chance.
  const Matrix reached{{0, 0.9, -0.8, 1.1, 1.3, -1.2}, {0, 2, -2, 3, 1, 0}};
  const Vector ends{{0, 0, 0, 1, 1, 1}};
  const Vector ones = Vector::Ones(6);
  const auto find = [&](const Vector& rewards, const Vector& which) {
    detail::SurvivalLimits found(2);
    for (Index k = 0; k < reached.cols(); ++k) found.add(reached.col(k), rewards[k], which[k] > 0);
    return found.find();
  };
  const std::vector<StateLimit> limits = find(ones, ends);
  REQUIRE(limits.size() == 2);
  CHECK(limits[0].direction == -limits[1].direction);
  for (const StateLimit& limit : limits) {
    CHECK(limit.entry == 0);
    CHECK_NEAR(limit.place, limit.direction, 1e-12);
  }
  CHECK(find(-ones, ends).empty());
  CHECK(find(ones + 9 * ends, ends).empty());
  CHECK(find(ones, Vector{{1, 0, 0, 1, 1, 1}}).empty());
}
