#include <deque>

#include <Eigen/Cholesky>

#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/core/archive.hpp>
#include <lapsrl/core/data/bandit_problem.hpp>
#include <lapsrl/core/math.hpp>
#include <lapsrl/envs/gaussian_bandit.hpp>
#include <lapsrl/envs/linear_bandit.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/play.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

struct Pull {
  Observation context;
  Index arm = 0;
  double reward = 0;

  Step step() const { return {.observation = context, .reward = reward}; }
};

/// A number far from 0, and three one-hot features that add up to the intercept.
EnvSpec visitors() {
  return BanditProblem{{"a", "b"}, {{"year"}, {"zone", {"n", "s", "w"}}}, false, 0.5}.spec();
}

Pull draw_pull(Rng& rng) {
  Pull pull{{2000 + rng.normal(), 0, 0, 0}, rng.index(2)};
  pull.context[1 + rng.index(3)] = 1;
  pull.reward = pull.context[0] - 2000 + pull.context[1] + rng.normal();
  return pull;
}

/// The bound of arm 0, from the normal equations.
double textbook_bound(const Ucb::Options& options, const std::deque<Pull>& pulls,
                      const Observation& context) {
  const auto lifted = [](const Observation& x) {
    return Vector{{x[0] - 2000, x[1], x[2], x[3], 1}};
  };
  Matrix gram = (*options.ridge * Vector{{1.0, 1, 1, 1, 0}}).asDiagonal();
  Vector moment = Vector::Zero(5);
  for (const Pull& pull : pulls) {
    if (pull.arm != 0) continue;
    gram += lifted(pull.context) * lifted(pull.context).transpose();
    moment += pull.reward * lifted(pull.context);
  }
  const Vector solved = gram.llt().solve(lifted(context));
  const double log_time = std::log1p(static_cast<double>(pulls.size()));
  return solved.dot(moment) + *options.noise_std * std::sqrt(*options.exploration * log_time *
                                                             solved.dot(lifted(context)));
}

double regret(Environment& env, Agent& agent, Index episodes) {
  double total = 0;
  for (Index episode = 0; episode < episodes; ++episode) total += play(env, agent).regret;
  return total;
}

}  // namespace

TEST_CASE("LinUCB's bound is the ridge estimate plus its standard errors") {
  Ucb agent(visitors(), {.exploration = 2, .ridge = 3});
  Rng rng(1);
  std::deque<Pull> pulls;
  for (int i = 0; i < 200; ++i) {
    Pull& pull = pulls.emplace_back(draw_pull(rng));
    if (i == 0) pull.arm = 0;
    agent.observe(pull.context, pull.arm, pull.step());
    const Observation next = draw_pull(rng).context;
    CHECK_NEAR(agent.bounds(next)[0], textbook_bound(agent.options(), pulls, next), 1e-9);
  }
}

TEST_CASE("after a million forgotten pulls and an outlier, LinUCB knows just its window") {
  Ucb agent(visitors(), {.ridge = 1e-3});
  Rng rng(1);
  std::deque<Pull> window;
  for (int i = 1; i <= 1'000'000; ++i) {
    Pull& pull = window.emplace_back(draw_pull(rng));
    if (i == 1000) pull = {{1e15, 1, 0, 0}, 0, -1e15};
    agent.observe(pull.context, pull.arm, pull.step());
    if (window.size() > 100) {
      agent.forget(window[0].context, window[0].arm, window[0].step());
      window.pop_front();
    }
    if (i >= 1000 && i < 1250) REQUIRE(agent.bounds(draw_pull(rng).context).allFinite());
    if (i != 150 && i != 1250 && i % 250'000 != 0) continue;
    const Observation next = draw_pull(rng).context;
    CHECK_NEAR(agent.bounds(next)[0], textbook_bound(agent.options(), window, next), 1e-8);
  }
}

TEST_CASE("LinUCB stays finite on equal features that dwarf the ridge") {
  Ucb agent(BanditProblem{{"a"}, {{"x"}, {"same"}}, false, 1e-3}.spec());
  Rng rng(1);
  for (int i = 0; i < 10'000; ++i) {
    const double x = 1e9 * rng.normal();
    agent.observe({x, x}, 0, {.observation = {x, x}, .reward = 2e-9 * x});
  }
  CHECK_NEAR(agent.bounds({1e9, 1e9})[0], 2, 1e-3);
}

TEST_CASE("untuned LinUCB's regret flattens, whatever the noise and the rewards' offset") {
  const Matrix weights{{1, 0, 0}, {-1, 0.5, 0}, {0, -1, 0.5}};
  for (const auto& [noise, offset] : {std::pair(1.0, 0.0), {0.01, 0.0}, {1.0, 1000.0}}) {
    CAPTURE(noise);
    Matrix shifted = weights;
    shifted.col(2).array() += offset;
    LinearBandit env({.weights = shifted, .noise_std = noise});
    Ucb agent(env.spec());
    RandomAgent random(env.spec());
    const double first = regret(env, agent, 2000);
    CHECK(first < 0.05 * regret(env, random, 2000));
    CHECK(regret(env, agent, 2000) < 0.5 * first);
  }
}

TEST_CASE("ucb forgets, gains arms and knows its propensity") {
  Ucb agent(GaussianBandit({.arms = 2}).spec(), {.exploration = 1});
  const auto choose = [&](Index arms) { return agent.choose_among({}, Offer::all(arms), 0); };
  CHECK(choose(2).propensity == 0.5);
  for (const double reward : {9, 1, 2}) agent.observe({}, 0, {.reward = reward});
  CHECK_FAILS(agent.forget({}, 1, {}), "no pull of arm 1");
  agent.forget({}, 0, {.reward = 9});
  agent.observe({}, 0, {.reward = 6});
  agent.observe({}, 1, {.reward = 0});
  CHECK_NEAR(agent.bounds({})[0], 3 + std::sqrt(std::log(5.0) / 3), 1e-14);
  CHECK(choose(2).position == 0);
  CHECK(choose(2).propensity == 1);
  agent.add_arm();
  CHECK(agent.act({}).index() == 2);
  agent.forget({}, 1, {.reward = 0});
  CHECK(choose(3).position > 0);
  CHECK(choose(3).propensity == 0.5);
}

TEST_CASE("ucb refuses an option without effect, and a bad context") {
  CHECK_FAILS(Ucb(GaussianBandit().spec(), {.ridge = 1}), "ridge: has no effect");
  CHECK_FAILS(Ucb(LinearBandit({.features = 5000}).spec()), "arms x features^2");
  Ucb agent(visitors());
  CHECK_FAILS(agent.act({1.0}), "entries");
  const Pull huge{{1e200, 1, 0, 0}};
  CHECK_FAILS(agent.observe(huge.context, 0, huge.step()), "a feature is over");
  Ucb raw(visitors(), {.ridge = 1});
  CHECK_FAILS(raw.observe(huge.context, 0, huge.step()), "no reward or feature over");
}

TEST_CASE("LinUCB reads its contexts from a file that has no scales") {
  Ucb raw(visitors(), {.ridge = 1});
  Rng rng(1);
  for (int i = 0; i < 2000; ++i) {
    const Pull pull = draw_pull(rng);
    raw.observe(pull.context, pull.arm, pull.step());
  }
  const std::string bytes = Archive::to_bytes("ucb", [&](Archive& out) { raw.persist(out); });
  Ucb loaded(visitors());
  Archive::from_bytes(bytes, "ucb", [&](Archive& in) { loaded.persist(in); });
  for (int i = 0; i < 30; ++i) {
    const Pull pull = draw_pull(rng);
    CHECK_NEAR(loaded.bounds(pull.context)[0], raw.bounds(pull.context)[0], 0.02);
    for (Ucb* agent : {&raw, &loaded}) agent->observe(pull.context, pull.arm, pull.step());
  }
}

TEST_CASE("a restored LinUCB continues exactly, with the arms that it had gained") {
  Ucb agent(visitors(), {.seed = 1});
  agent.add_arm();
  Rng rng(1);
  std::deque<Pull> window;
  const auto advance = [&](std::initializer_list<Ucb*> agents) {
    Pull& pull = window.emplace_back(draw_pull(rng));
    for (Ucb* each : agents) {
      pull.arm = each->act(pull.context).index();
      each->observe(pull.context, pull.arm, pull.step());
      if (window.size() > 20) each->forget(window[0].context, window[0].arm, window[0].step());
    }
    if (window.size() > 20) window.pop_front();
  };
  for (int i = 0; i < 50; ++i) advance({&agent});
  const std::string bytes = Archive::to_bytes("ucb", [&](Archive& out) { agent.persist(out); });
  Ucb restored(visitors(), {.seed = 2});
  Archive::from_bytes(bytes, "ucb", [&](Archive& in) { restored.persist(in); });
  for (int i = 0; i < 100; ++i) {
    advance({&agent, &restored});
    REQUIRE(restored.bounds(window[0].context) == agent.bounds(window[0].context));
  }
  Ucb other(LinearBandit({.arms = 2, .features = 3}).spec());
  CHECK_THROWS_AS(Archive::from_bytes(bytes, "ucb", [&](Archive& in) { other.persist(in); }),
                  InputError);
}
