// A compiled density against the function that it was traced from.

#include <lapsrl/core/positive_priors.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/sample/sampling.hpp>
#include <lapsrl/models/declared_potential.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/targets.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// At draws from the prior. Returns whether it was compiled at all.
bool check_compiled(const detail::Declared& source, std::uint64_t seed = 1) {
  Rng rng(seed);
  const std::unique_ptr<Potential> compiled = source.compiled(rng);
  if (!compiled) return false;
  Vector x(source.dimension()), expected(x.size()), found(x.size());
  const Batch all = Batch::all(source.size());
  for (int k = 0; k < 10; ++k) {
    Rng same = rng;
    draw_start(source, rng, x);
    draw_start(*compiled, same, found);
    CHECK(found == x);
    Vector named(source.constrained_size()), replayed(named.size());
    source.constrain(x, {named.data(), named.data() + named.size()});
    compiled->constrain(x, {replayed.data(), replayed.data() + replayed.size()});
    CHECK_LT((replayed - named).norm(), 1e-9 * (1 + named.norm()));
    const double energy = source.weighted_energy(x, all, 1, expected);
    CHECK_NEAR(compiled->weighted_energy(x, all, 1, found), energy, 1e-9 * (1 + std::abs(energy)));
    CHECK_LT((found - expected).norm(), 1e-9 * (1 + expected.norm()));
    const double parts =
        compiled->prior_energy(x, found.setZero()) + compiled->likelihood_energy(x, all, found);
    CHECK_NEAR(parts, energy, 1e-9 * (1 + std::abs(energy)));
    CHECK_LT((found - expected).norm(), 1e-9 * (1 + expected.norm()));
  }
  return true;
}

/// One of the operations on Vars. Its result is of about the size of its arguments.
Var mix(Index kind, const Var& a, const Var& b, double c) {
  const Var results[] = {a + b,
                         a - b,
                         c - a,
                         (a + c) / 3,
                         c * a - b,
                         -a,
                         a * tanh(b),
                         a / (2 + square(b)),
                         c / (1 + abs(a)),
                         min(a, b),
                         max(a, c),
                         sqrt(softplus(a)),
                         pow(sigmoid(a), 1.5),
                         pow(2 + sin(a), cos(b)),
                         log_add_exp(a, b),
                         lgamma(2 + erf(a))};
  return results[kind % std::ssize(results)];
}

/// A random loop, whose turns read parameters in order, at random or always the same.
Var random_density(Parameters& p, std::uint64_t seed) {
  Rng rng(seed);
  const Index count = 1 + rng.index(40);
  const Var scale = p.scalar("scale", Gamma());
  const VarVector x = p.vector("x", count, Gaussian({.mean = 1, .std = 2}));
  const VarVector shares = p.simplex("share", 3);
  const VarVector cuts = p.ordered("cut", 2);
  const std::uint64_t body = rng();
  Var total = cuts[0];
  for (Index i = 0, turns = 60 + rng.index(20); i < turns; ++i) {
    std::vector<Var> known = {scale, x[i % count], x[rng.index(count)], shares[i % 3], cuts[1]};
    for (Rng same(body); known.size() < 14;) {
      const Index kind = same.index(100);
      const Var a = known[same.index(std::ssize(known))];
      const Var b = known[same.index(std::ssize(known))];
      known.push_back(mix(kind, a, b, rng.normal()));
    }
    if (i % 20 == 0) p.derived(std::to_string(i), known.back());
    total -= known.back() + 0.5 * known[known.size() - 2];
  }
  return total;
}

}  // namespace

TEST_CASE("a compiled random density has the energy and the gradient of its function") {
  on_every_target([] {
    for (std::uint64_t seed = 1; seed <= 25; ++seed) {
      CAPTURE(seed);
      CHECK(check_compiled(
          DeclaredPotential([=](Parameters& p) { return random_density(p, seed); }), seed));
    }
  });
}

TEST_CASE("regressions of few and of many features are compiled") {
  for (const Index features : {1, 5, 70}) {
    const Matrix rows = Matrix::Random(45, features);
    CHECK(check_compiled(DeclaredPotential([&](Parameters& p) {
      const VarVector weights = p.vector("weight", features, StudentT());
      const VarVector odds = (rows * weights).array() + p.scalar("intercept");
      Var total;
      for (const Var& one : odds) total += 0.3 * one - softplus(one);
      return total;
    })));
  }
}

TEST_CASE("a compiled density takes the branch that its function would") {
  const DeclaredPotential potential([](Parameters& p) {
    const VarVector x = p.vector("x", 50, Gaussian());
    return x[0] > 0 ? x.squaredNorm() : x.sum();
  });
  CHECK(check_compiled(potential));
}

TEST_CASE("a compiled density keeps the digits of a difference") {
  CHECK(check_compiled(DeclaredPotential([](Parameters& p) {
    const VarVector x = p.vector("x", 50, Gaussian({.mean = 1e12}));
    Var total;
    for (const Var& one : x) total += square((one - 1e12) / 0.3);
    return total;
  })));
}

TEST_CASE("0 times the logarithm of a negative number is outside a compiled density too") {
  const DeclaredPotential poisson([](Parameters& p) {
    const Var base = p.scalar("base", Gaussian({.mean = 5}));
    const Var slope = p.scalar("slope", Gaussian());
    Var total;
    for (int count = 0; count < 40; ++count) {
      const Var rate = base + slope * (count / 40.0);
      total += count * log(rate) - rate;
    }
    return total;
  });
  on_every_target([&] {
    Rng rng(1);
    const std::unique_ptr<Potential> compiled = poisson.compiled(rng);
    REQUIRE(compiled);
    Vector gradient(2);
    CHECK(std::isnan(compiled->weighted_energy(Vector{{-0.01, 1.0}}, Batch::all(1), 1, gradient)));
  });
}

TEST_CASE("an infinite slope times 0 is 0 in a compiled density too") {
  CHECK(check_compiled(DeclaredPotential([](Parameters& p) {
    const VarVector x = p.vector("x", 50, Gaussian());
    return x.squaredNorm() + sqrt(max(x[0], 0.0) * 2);
  })));
}

TEST_CASE("a function that no trace can repeat is called for every gradient") {
  const auto compiles = [](auto term) {
    return check_compiled(DeclaredPotential([=](Parameters& p) {
      Var total;
      for (const Var& x : p.vector("x", 50, Gaussian())) total += square(x) + term(x);
      return total;
    }));
  };
  CHECK(compiles([](const Var& x) { return abs(x); }));
  CHECK_FALSE(compiles([](const Var& x) { return x > 0 ? x : -x; }));
  CHECK_FALSE(compiles([](const Var& x) { return x.value > 0 ? x : -x; }));
  CHECK_FALSE(
      compiles([](const Var& x) { return x.chain(std::sinh(x.value), std::cosh(x.value)); }));
  const Distribution any = Gamma();
  CHECK_FALSE(check_compiled(
      DeclaredPotential([&](Parameters& p) { return p.vector("x", 50, *any).squaredNorm(); })));
}

TEST_CASE("each run of sampling reads the data as it is then") {
  Vector data = Vector::Zero(100);
  int calls = 0;
  const DeclaredPotential potential([&](Parameters& p) {
    ++calls;
    const Var mean = p.scalar("mean");
    Var total;
    for (const double y : data) total += log_gaussian(y, mean, 1);
    return total;
  });
  for (const double center : {0.0, 5.0}) {
    data.setConstant(center);
    calls = 0;
    const SamplingResult fit = run_sampling(potential, {.draws = 100}, {}, {.jobs = 1});
    CHECK_NEAR(fit["mean"].mean, center, 4 * 0.1 / std::sqrt(400));
    CHECK_LT(calls, 20);
  }
}
