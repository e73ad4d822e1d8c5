// The posterior over values: what its draws agree on, and what they stay unsure of.

#include <cmath>
#include <vector>

#include <Eigen/LU>

#include <lapsrl/models/mlp_values.hpp>
#include <lapsrl/models/values/bellman_potential.hpp>
#include <lapsrl/models/values/corrections.hpp>
#include <lapsrl/samplers/langevin.hpp>
#include <lapsrl/samplers/posterior_sampler.hpp>

#include "tests/support/average.hpp"
#include "tests/support/problems.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

EnvSpec choices(Index entries, Index actions = 2) {
  return {.observation_space = Space::unbounded(entries),
          .action_space = Space::discrete(actions),
          .horizon = 10};
}

/// Shows each state as a dense vector of its own, far from 0 and in odd units, and never twice
/// alike.
class Camera {
 public:
  static constexpr Index entries = 24;

  Camera(Index states, double blur) : blur_(blur), codes_(entries, states) {
    rng_.fill_normal(codes_);
  }

  Observation operator()(Index state) {
    Vector seen = codes_.col(state);
    for (double& entry : seen) entry = 1000 + 50 * (entry + blur_ * rng_.normal());
    return seen;
  }

 private:
  Rng rng_{5};
  double blur_;
  Matrix codes_;
};

/// Calls `visit` with each of so many successive draws, after a few that let the chain settle.
void for_each_draw(MlpValues& model, int count, auto visit, const LangevinOptions& options = {}) {
  PosteriorSampler sampler(options.estimator ? Owned<Sampler>(Underdamped(options)) : AutoSampler(),
                           Init::chained);
  Rng rng(1);
  Vector parameters;
  for (int draw = -30; draw < count; ++draw) {
    sampler.draw(model, 1, rng, parameters);
    const World& world = model.world(parameters);
    if (draw >= 0) visit(dynamic_cast<const ArmValues&>(world));
  }
}

double deviation_of(const std::vector<double>& values) {
  return std::sqrt(variance(Vector::Map(values.data(), std::ssize(values))));
}

}  // namespace

TEST_CASE("cells are the states, whatever their codes, and a continuum has none") {
  for (const double blur : {0.0, 0.01, 0.1}) {
    Camera camera(40, blur);
    TransitionStore store(choices(Camera::entries));
    for (Index i = 0; i < 2000; ++i) store.push_back(camera(i % 39), 0, {camera((i + 1) % 39)});
    detail::Cells cells(store, store.size());
    for (Index i = 0; i < store.size(); ++i)
      REQUIRE(cells.enter(store[i].observation.data()) == i % 39);
    CHECK(cells.are_states());
    CHECK(cells.find(camera(39).vector().data()) == detail::Cells::none);
  }
  Rng rng(1);
  const EnvSpec smooth = choices(2);
  TransitionStore store(smooth);
  for (int i = 0; i < 2000; ++i)
    store.push_back(smooth.observation_space.sample(rng), 0,
                    {smooth.observation_space.sample(rng)});
  CHECK_FALSE(detail::Cells(store, store.size()).are_states());
}

TEST_CASE("the potential of values has the gradient of its energy") {
  Camera camera(5, 0.1);
  MlpValues model(choices(Camera::entries), {.hidden = {4}, .activation = Activation::smooth_relu});
  Rng rng(1);
  for (Index i = 0; i < 100; ++i)
    model.observe(camera(i % 5), rng.index(2), {camera(i % 5), rng.normal(), i % 5 == 4});
  for_each_draw(model, 0, [](const ArmValues& /*values*/) {});
  const Potential& potential = model.block(0);
  Vector x(potential.dimension());
  potential.draw_prior(rng, x);
  Vector gradient = Vector::Zero(x.size());
  const auto energy = [&](const Vector& at) {
    return potential.likelihood_energy(at, Batch::all(100), gradient);
  };
  energy(x);
  // The network computes in floats, so the differences need a long step.
  const Vector slope = gradient;
  for (int trial = 0; trial < 10; ++trial) {
    Vector step(x.size());
    rng.fill_normal(step);
    step *= 1e-3;
    CHECK_NEAR((energy(x + step) - energy(x - step)) / 2, slope.dot(step), 1e-5 * slope.norm());
  }
}

TEST_CASE("a linear network's values are drawn as exact regression has them, near and far") {
  // Each episode has one step, so a value is a mean reward. So many leave the prior no weight.
  constexpr Index count = 500;
  constexpr double reward_noise = 2;
  MlpValues model(choices(3, 1), {.hidden = {}});
  Matrix features(count, 4);
  Vector rewards(count);
  Rng rng(2);
  for (Index i = 0; i < count; ++i) {
    features.row(i) << rng.normal(), 5 + rng.normal(), 0.3 * rng.normal(), 1;
    rewards[i] = features.row(i).dot(Vector{{3, -1, 2, 40}}) + reward_noise * rng.normal();
    const Observation state = Vector(features.row(i).head(3));
    model.observe(state, 0, {state, rewards[i], true});
  }
  const Matrix covariance = Eigen::Matrix4d(features.transpose() * features).inverse();
  const Vector weights = covariance * features.transpose() * rewards;

  const auto check = [&](const LangevinOptions& options, double widest) {
    const auto& potential = dynamic_cast<const BellmanPotential&>(model.block(0));
    const Matrix places{{0, 3}, {5, 2}, {0, 3}, {1, 1}};
    const std::array starts{places.col(0).data(), places.col(1).data()};
    Matrix drawn(2000, 2);
    Index row = 0;
    const auto note = [&](const ArmValues& /*values*/) {
      drawn.row(row++) = potential.accepted().values(starts);
    };
    for_each_draw(model, 2000, note, options);
    for (Index k = 0; k < 2; ++k) {
      const double exact = reward_noise * std::sqrt(places.col(k).dot(covariance * places.col(k)));
      CHECK_NEAR(drawn.col(k).mean(), places.col(k).dot(weights), exact / 2);
      CHECK_GT(std::sqrt(variance(drawn.col(k))), 0.85 * exact);
      CHECK_LT(std::sqrt(variance(drawn.col(k))), widest * exact);
    }
  };
  check({.estimator = Estimator::full}, 1.15);
  check({}, 2);  // The noise of the default's small batches adds to the spread.
}

TEST_CASE("values stay in doubt where nothing was tried, after a million steps elsewhere") {
  constexpr Index states = 20;
  Camera camera(states + 1, 0.05);
  MlpValues model(choices(Camera::entries), {.hidden = {16}});
  // Even states pay 1. In state 0, the second action is never tried.
  Rng rng(1);
  for (Index i = 0; i < 1'000'000; ++i) {
    const Index state = rng.index(states);
    const Observation seen = camera(state);
    model.observe(seen, state == 0 ? 0 : rng.index(2), {seen, state % 2 == 0 ? 1.0 : 0.0, true});
  }
  std::vector<double> tried;
  std::vector<double> untried;
  std::vector<double> unseen;
  for_each_draw(model, 200, [&](const ArmValues& drawn) {
    tried.push_back(drawn.values(camera(0))[0]);
    untried.push_back(drawn.values(camera(0))[1]);
    unseen.push_back(drawn.values(camera(states))[0]);
  });
  CHECK_NEAR(Vector::Map(tried.data(), 200).mean(), 1, 0.02);
  CHECK_LT(deviation_of(tried), 0.03);
  CHECK_GT(deviation_of(untried), 0.3);
  CHECK_GT(deviation_of(unseen), 0.3);
}

TEST_CASE("doubt is backed up along a whole path in one draw") {
  // A corridor of 30 states, in whose last the second action is untried. All else is known to pay
  // 0.
  constexpr Index length = 30;
  constexpr double discount = 0.99;
  Camera camera(length, 0);
  TransitionStore store(choices(Camera::entries));
  for (Index i = 0; i < 200 * length; ++i) {
    const Index state = i % length;
    store.push_back(camera(state), 0, {camera((state + 1) % length), 0, state == length - 1});
    if (state < length - 1) store.push_back(camera(state), 1, {camera(state), 0, true});
  }
  detail::CellGraph graph(store, 2);
  graph.extend(store, store.size(), RewardScales());
  REQUIRE(graph.cells().size() == length);

  const Matrix network = Matrix::Zero(2, length);
  for (const double normal : {-1.0, 2.0}) {
    const Vector normals = normal * Vector::Unit(2 * length, 2 * length - 1);
    const detail::Corrections found =
        detail::solve_corrections({graph, network, normals, {}, 1, discount, length});
    const double hope = std::max(normal, 0.0) * found.deviation;
    CHECK_NEAR(found.of_cells(0, 0), std::pow(discount, length - 1) * hope, 0.01 * found.deviation);
    CHECK(found.of_cells(1, 0) == 0);
  }
}

TEST_CASE("mlp_values says what it needs, and is the default on boards alone") {
  EnvSpec spec = choices(32);
  CHECK(MlpValues::suits(spec));
  CHECK_FALSE(MlpValues::suits(choices(17)));
  spec.action_space = Space::unbounded(1);
  CHECK_FALSE(MlpValues::suits(spec));
  CHECK_FAILS(MlpValues{spec}, "needs discrete actions");
  CHECK_FAILS(MlpValues{choices(5000)},
              "up to 4096 entries in an observation, and these have 5000");
  spec = choices(32);
  spec.contextual = true;
  CHECK_FAILS(MlpValues{spec}, "Use neural_arms");
}
