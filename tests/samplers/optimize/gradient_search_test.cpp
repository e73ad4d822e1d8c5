#include <limits>

#include <lapsrl/core/math.hpp>
#include <lapsrl/samplers/optimize/gradient_search.hpp>
#include <lapsrl/samplers/optimize/hitting_times.hpp>
#include <lapsrl/samplers/optimize/landscapes.hpp>

#include "tests/support/checks.hpp"

using namespace lapsrl;

namespace {

Vector point(double x) { return Vector::Constant(1, x); }

/// The mean of (x - a)^2 / 2 over a = -1 and 1, which is (x^2 + 1) / 2.
struct TwoPoints : Objective {
  Index dimension() const override { return 1; }
  Index size() const override { return 2; }
  double loss(const Vector& x, Index i) const override { return square(x[0] - (2 * i - 1)) / 2; }
  bool gradient(const Vector& x, const Batch& batch, Vector& sum) const override {
    for (const Index i : batch) sum[0] += x[0] - (2 * i - 1);
    return true;
  }
};

/// The points that a search visits, its start included.
std::vector<Vector> path_of(const Optimizer& optimizer, const Objective& objective,
                            const Domain& domain, Optimum& optimum, Search search = {}) {
  std::vector<Vector> path;
  search.observer = [&](Index /*step*/, const Vector& x) { path.push_back(x); };
  optimum = optimizer.minimize(objective, domain, search);
  return path;
}

}  // namespace

TEST_CASE("draws from a domain are inside it and uniform") {
  constexpr int draws = 20'000;
  const ShellDomain shell(3, {.center = {{1, 2, 3}}});
  const BoxDomain box(2, {{0, -1}, {4, 1}});
  Rng rng(1);
  double inner = 0;
  double corner = 0;
  for (int i = 0; i < draws; ++i) {
    const Vector a = shell.draw(rng);
    const Vector b = box.draw(rng);
    REQUIRE((shell.contains(a) && box.contains(b)));
    inner += (a - Vector{{1, 2, 3}}).norm() < 0.8 ? 1 : 0;
    corner += b[0] < 1 && b[1] > 0 ? 1 : 0;
  }
  const double tolerance = 4 * 0.5 / std::sqrt(draws);
  CHECK_NEAR(inner / draws, (0.512 - 0.125) / 0.875, tolerance);
  CHECK_NEAR(corner / draws, 0.125, tolerance);

  Vector outside{{1.0, 2.1, 3.0}};
  shell.project(outside);
  CHECK(shell.contains(outside));
  CHECK_NEAR(outside[1], 2.5, 1e-9);
}

TEST_CASE("an empty domain, a misfit or an option without effect is refused") {
  CHECK_FAILS(ShellDomain(2, {.inner_radius = 1}), "the domain is empty");
  CHECK_FAILS(BoxDomain(2, {{0, 1}, {1}}), "the domain is empty; in coordinate 1");
  CHECK_FAILS(BallDomain(2, {.radius = 0}), "radius");
  CHECK_FAILS(BallDomain(3, {.center = {{1, 2}}}), "center: has 2 numbers");
  struct Nowhere : Domain {
    Index dimension() const override { return 2; }
    bool contains(const Vector& /*x*/) const override { return false; }
    Vector draw(Rng& /*rng*/) const override { return Vector::Zero(2); }
  };
  const SgldOptimizer sgld;
  CHECK_FAILS(sgld.minimize(DoubleWell(), Nowhere()), "may be empty");
  CHECK_FAILS(sgld.minimize(DoubleWell(), BallDomain(3)), "the domain has dimension 3");
  CHECK_FAILS(sgld.minimize(TwoPoints(), BallDomain(1), {.start = point(2)}), "start: is not");
  CHECK_FAILS(SgdOptimizer({.inverse_temperature = 1}), "inverse_temperature: has no effect");
  CHECK_FAILS(LangevinOptimizer({.batch_size = 1}), "batch_size: has no effect");
  CHECK_FAILS(SgldOptimizer({.step_size = 1, .significance = 1}), "needs `schedule: annealed`");
}

TEST_CASE("a loss that is NaN anywhere the search looks is an error") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const FunctionObjective never(1, [](const Vector&) { return nan; });
  const FunctionObjective root(1, [](const Vector& x) { return std::sqrt(x[0]); });
  const BoxDomain domain(1, {{0}, {1}});
  CHECK_FAILS(SgldOptimizer().minimize(never, domain, {.start = point(0.5)}),
              "the loss is NaN at x = [0.5]");
  CHECK_FAILS(SgldOptimizer().minimize(root, domain), "the loss is NaN at x = [-");
}

TEST_CASE("each rule has the stationary variance of its update") {
  // x <- (1 - eta) x + noise, of variance v a step, settles at v / (eta (2 - eta)).
  constexpr Index steps = 100'000;
  constexpr double eta = 0.5;
  const auto check = [&](const Optimizer& optimizer, double noise_variance) {
    Optimum optimum;
    double squares = 0;
    for (const Vector& x : path_of(optimizer, TwoPoints(), BallDomain(1, {.radius = 100}), optimum,
                                   {.start = point(0)})) {
      squares += x.squaredNorm();
    }
    const double variance = noise_variance / (eta * (2 - eta));
    CHECK_NEAR(squares / steps, variance, 4 * variance * std::sqrt(2 * (5.0 / 3) / steps));
  };
  check(LangevinOptimizer(
            {.steps = steps, .step_size = eta, .inverse_temperature = 4, .max_move = 50}),
        2 * eta / 4);
  check(SgldOptimizer({.steps = steps,
                       .step_size = eta,
                       .inverse_temperature = 4,
                       .max_move = 50,
                       .batch_size = 1}),
        2 * eta / 4 + square(eta));
  check(SgdOptimizer({.steps = steps, .step_size = eta, .batch_size = 4}), square(eta) / 4);
  check(PerturbedSgdOptimizer({.steps = steps, .step_size = eta, .perturbation = 3}),
        square(eta * 3));
}

TEST_CASE("Algorithm 1 rejects long steps and steps outside, and returns its best iterate") {
  const DoubleWell well;
  const BoxDomain domain(2, {{-2, 0}, {2, 2}});
  const double limit = 4 * std::sqrt(2 * 0.1 * 2 / 100);
  for (const Index every : {1, 7}) {
    const SgldOptimizer sgld(
        {.steps = 300, .step_size = 0.1, .inverse_temperature = 100, .evaluate_every = every});
    Optimum found;
    const auto path = path_of(sgld, well, domain, found, {.start = Vector{{1.5, 1.5}}});
    REQUIRE(path.size() == 301);
    Index stays = 0;
    double lowest = well.value(path.back());
    for (Index k = 0; k < 300; ++k) {
      CHECK(domain.contains(path[k + 1]));
      CHECK((path[k + 1] - path[k]).norm() <= limit);
      stays += path[k + 1] == path[k] ? 1 : 0;
      if (k % every == 0) lowest = std::min(lowest, well.value(path[k]));
    }
    CHECK(found.left_domain > 0);
    CHECK(found.rejections() == stays);
    CHECK(found.value == lowest);
    CHECK(well.value(found.x) == lowest);
    CHECK(found.evaluations <= 300 / every + 2);

    // In the corner the gradient alone carries a step far past the limit, whatever the noise.
    path_of(sgld, well, domain, found, {.start = Vector{{2, 2}}});
    CHECK(found.too_long == 300);
    CHECK(found.rejections() == 300);
  }
}

TEST_CASE("the sampled gradient has the mean of the smoothed one") {
  // Smoothed, a unit step at x0 = 0 is Phi(x0 / sigma). Each term has a variance below 1 / sigma^2.
  const FunctionObjective step(2, [](const Vector& x) { return x[0] > 0 ? 1.0 : 0.0; });
  const std::vector<Index> batch(200'000, 0);
  Rng rng(1);
  Vector sum = Vector::Zero(2);
  sample_smoothed_gradient(step, Vector{{0.25, 3.0}}, Batch(batch), 0.5, rng, sum);
  const double tolerance = 4 / 0.5 / std::sqrt(batch.size());
  CHECK_NEAR(sum[0] / batch.size(), 0.35206533 / 0.5, tolerance);
  CHECK_NEAR(sum[1] / batch.size(), 0, tolerance);
}

TEST_CASE("the defaults do not depend on the units of x or f") {
  for (const double length : {1e-3, 1e3}) {
    for (const double height : {1e-6, 1e6}) {
      // A staircase, which is flat almost everywhere, down to a cell of 1e-4 of the volume.
      const FunctionObjective stairs(4, [&](const Vector& x) {
        return height * (x.array() / length - 3).abs().floor().sum();
      });
      const BoxDomain domain(4, {{-10 * length}, {10 * length}});
      for (const auto schedule : {SearchSchedule::annealed, SearchSchedule::plain}) {
        CHECK(SgldOptimizer({.schedule = schedule, .steps = 5000}).minimize(stairs, domain).value ==
              0);
      }
    }
  }
}

TEST_CASE("annealing leaves the shallower well, and takes exactly its steps") {
  const DoubleWell well({.dimension = 3, .tilt = 0.05});
  const BoxDomain domain(3, {{-2}, {2}});
  const Optimum found = SgldOptimizer().minimize(well, domain, {.start = Vector{{1.0, 0.0, 0.0}}});
  CHECK_NEAR(found.x[0], -1.0241203, 1e-3);  // The root of x^3 - x + 0.05.
  for (const Index steps : {1, 39, 301, 1234}) {
    CHECK(SgldOptimizer({.steps = steps}).minimize(well, domain).steps == steps);
  }
  const FunctionObjective flat(3, [](const Vector&) { return 7.0; });
  CHECK(SgldOptimizer({.steps = 2000}).minimize(flat, domain).value == 7);
}

TEST_CASE("the hitting time is the first step in the target") {
  // Gradient descent halves x at each step.
  const TwoPoints bowl;
  const SgdOptimizer descent({.steps = 10, .step_size = 0.5, .evaluate_every = 100});
  const auto search = [&](TargetSet target, bool stop) {
    return descent.minimize(
        bowl, BallDomain(1),
        {.start = point(1), .target = std::move(target), .stop_at_target = stop});
  };
  const std::vector<Optimum> runs = {
      search(ball_around(point(0), 0.2), true), search(sublevel_set(bowl, 0.5005), false),
      search([](const Vector&) { return true; }, true), search(ball_around(point(-1), 0.5), true)};
  CHECK(runs[0].steps == 3);
  CHECK(runs[0].x[0] == 0.125);
  CHECK(runs[1].steps == 10);

  const HittingTimes times(runs);
  CHECK(times.hits() == std::vector<Index>{0, 3, 5});
  CHECK(times.censored() == 1);
  CHECK(times.fraction_hit(4) == 0.5);
  CHECK(times.fraction_hit(1000) == 0.75);
  CHECK(times.quantile(0.5) == 3);
  CHECK(!times.quantile(0.8));
  CHECK(times.restricted_mean() == 4.5);
}

TEST_CASE("the mean time to change wells is that of the diffusion") {
  // xi times the integral of exp(xi f(y)) exp(-xi f(z)) over y in (edge, 1) and z in (y, 2). A
  // discrete walk overshoots a boundary by 0.5826 strides (Siegmund), which moves the edge.
  constexpr double xi = 4;
  constexpr double eta = 0.005;
  constexpr double dy = 1e-3;
  const DoubleWell well({.dimension = 1});
  double mass = 0;
  double expected = 0;
  for (int k = 0; (k + 0.5) * dy < 2.5 + 0.5826 * std::sqrt(2 * eta / xi); ++k) {
    const double y = 2 - (k + 0.5) * dy;
    const double density = std::exp(-xi * well.value(point(y)));
    mass += density * dy;
    if (y < 1) expected += xi * mass / density * dy / eta;
  }
  const SgldOptimizer sgld({.steps = 1'000'000, .step_size = eta, .inverse_temperature = xi});
  std::vector<Optimum> runs;
  runs.reserve(1000);
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    runs.push_back(
        sgld.minimize(well, BallDomain(1, {.radius = 2}),
                      {seed, point(1), [](const Vector& x) { return x[0] < -0.5; }, true}));
  }
  // The time is nearly exponential, so its deviation is about its mean.
  CHECK_NEAR(HittingTimes(runs).restricted_mean(), expected, 4 * expected / std::sqrt(1000));
}

TEST_CASE("each coordinate of a box may have its own units") {
  const Vector units{{1e-6, 1, 1e6}};
  const Vector best = units.cwiseProduct(Vector{{0.3, 1e6 + 0.6, 0.8}});
  const FunctionObjective bowl(
      3, [&](const Vector& x) { return (x - best).cwiseQuotient(units).squaredNorm(); });
  const BoxDomain box(3, {.low = {0, 1e6, 0}, .high = {1e-6, 1e6 + 1, 1e6}});
  for (const std::uint64_t seed : {1, 2, 3}) {
    Optimum optimum;
    const std::vector<Vector> path = path_of(SgldOptimizer(), bowl, box, optimum, {.seed = seed});
    CHECK_LT(bowl.value(optimum.x), 1e-4);
    CHECK(optimum.value == bowl.value(optimum.x));
    CHECK(std::ranges::all_of(path, [&](const Vector& x) { return box.contains(x); }));
  }
}
