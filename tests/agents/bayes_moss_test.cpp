#include <lapsrl/agents/bayes_moss.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/saving.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/models/bandits/builtin_models.hpp>
#include <lapsrl/planners/greedy.hpp>

#include "tests/support/live.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

BanditProblem of_numbers(Index arms, Index numbers, bool binary) {
  std::vector<FeatureEncoding::Source> sources(numbers);
  for (Index j = 0; j < numbers; ++j) sources[j].name = "x" + std::to_string(j);
  BanditProblem problem{.encoding = FeatureEncoding(sources), .binary_rewards = binary};
  for (Index arm = 0; arm < arms; ++arm) problem.add_arm(std::to_string(arm));
  return problem;
}

/// Where the log odds are `intercepts + slopes x`, and x is standard normal.
double logistic_regret(const char* config, const Vector& intercepts, const Matrix& slopes,
                       int rounds, Rng rng) {
  LiveAgent agent =
      make_live_agent(of_numbers(slopes.rows(), slopes.cols(), true), config, {.seed = rng()});
  Vector x(slopes.cols());
  double regret = 0;
  for (int k = 0; k < rounds; ++k) {
    rng.fill_normal(x);
    const Vector scores = intercepts + slopes.lazyProduct(x);
    const Decision decision = agent.decide_encoded(x);
    regret += sigmoid(scores.maxCoeff()) - sigmoid(scores[decision.action]);
    agent.learn(decision.id, rng.uniform() < sigmoid(scores[decision.action]) ? 1 : 0);
  }
  return regret;
}

}  // namespace

TEST_CASE("bayes_moss pulls the highest of its indices") {
  const EnvSpec spec = BanditProblem{.arms = {"a", "b"}, .noise_std = 1}.spec();
  BayesMoss agent(GaussianArms(spec, {.prior = Gaussian({.std = 1e6})}));
  for (int k = 0; k < 100; ++k) agent.observe({}, 0, {.reward = 0.4});
  for (int k = 0; k < 4; ++k) agent.observe({}, 1, {.reward = -0.3});
  // The deviations are 1/10 and 1/2, so R is 1/25 and 25.
  const double lead = 0.4 + 0.1 * std::sqrt(2 * std::log(1 + 0.125 / 25 / 2)) -
                      (-0.3 + 0.5 * std::sqrt(2 * std::log(1 + 0.125 * 25 / 2)));
  const double chance = normal_cdf(lead / (0.2 * std::hypot(0.1, 0.5)));
  const Offer offer = Offer::all(2);
  CHECK_NEAR(agent.probabilities({}, offer)[0], chance, 0.005);
  constexpr int pulls = 20'000;
  double firsts = 0;
  for (int k = 0; k < pulls; ++k) firsts += agent.act({}).index() == 0 ? 1 : 0;
  CHECK_NEAR(firsts / pulls, chance, 4.5 * std::sqrt(0.25 / pulls));
  const ArmChoice choice = agent.choose_among({}, offer, 0);
  CHECK_EQ(choice.propensity, agent.probabilities({}, offer)[choice.position]);
}

TEST_CASE("bayes_moss returns to a best arm that began badly") {
  for_each_seed(10, [](Rng& rng) {
    BayesMoss agent(BernoulliArms(of_numbers(2, 0, true).spec()), {.seed = rng()});
    // As it does once in 400 times.
    for (int k = 0; k < 5; ++k) agent.observe({}, 1, {.reward = 0});
    int late_best = 0;
    for (int k = 0; k < 20'000; ++k) {
      const Action arm = agent.act({});
      agent.observe({}, arm,
                    {.reward = rng.uniform() < (arm.index() == 1 ? 0.7 : 0.5) ? 1.0 : 0.0});
      late_best += k >= 19'000 ? static_cast<int>(arm.index()) : 0;
    }
    CHECK_GT(late_best, 900);
  });
}

TEST_CASE("bayes_moss finds revenue that is rare and large") {
  int found = 0;
  for_each_seed(20, [&](Rng& rng) {
    LiveAgent agent(of_numbers(2, 0, false), {.seed = rng()});
    int late_best = 0;
    for (int k = 0; k < 30'000; ++k) {
      const Decision decision = agent.decide({}, {.propensity = k % 2 == 0});
      const bool is_dear = decision.action == 1;
      agent.learn(decision.id, rng.uniform() < (is_dear ? 0.02 : 0.5) ? (is_dear ? 75 : 1) : 0);
      late_best += k >= 29'000 && is_dear ? 1 : 0;
    }
    found += late_best > 500 ? 1 : 0;
  });
  CHECK_GE(found, 15);  // By their posteriors alone, it and Thompson sampling find it in about 2.
}

TEST_CASE("one arm that pays all contexts alike does not make the others seem flat") {
  const EnvSpec spec = of_numbers(3, 5, true).spec();
  const auto deviation_of_others = [&](int pulls) {
    BayesMoss agent{LogisticArms(spec)};
    Rng rng(1);
    Vector x(5);
    for (int k = 0; k < pulls; ++k) {
      rng.fill_normal(x);
      agent.observe(x, 0, {.observation = x, .reward = rng.uniform() < 0.5 ? 1.0 : 0.0});
    }
    return std::sqrt(
        agent.posterior(200).by_name.at("parameters").middleCols(6, 5).array().square().mean());
  };
  CHECK_GT(deviation_of_others(5000), deviation_of_others(1) / 2);
}

TEST_CASE("the live default earns more than Thompson sampling in many dimensions") {
  double ours = 0;
  double thompson = 0;
  for_each_seed(6, [&](Rng& rng) {
    Matrix slopes(8, 30);
    rng.fill_normal(slopes);
    const Vector intercepts = Vector::Constant(8, -1);
    ours += logistic_regret("bayes_moss", intercepts, 0.3 * slopes, 3000, rng);
    thompson += logistic_regret("{type: lapsrl, sampler: normal_approximation}", intercepts,
                                0.3 * slopes, 3000, rng);
  });
  CHECK_LT(ours, 0.9 * thompson);
}

TEST_CASE("the slopes' prior is learned, and the parameters stay those of the features") {
  constexpr Index numbers = 20;
  for (const bool binary : {true, false}) {
    for (const double spread : {0.0, 0.6}) {
      INFO("binary ", binary, ", spread ", spread);
      const EnvSpec spec = of_numbers(5, numbers, binary).spec();
      BayesMoss agent(binary ? Owned<Model>(LogisticArms(spec)) : LinearArms(spec));
      Rng rng(1);
      Matrix slopes(4, numbers);
      rng.fill_normal(slopes);
      slopes *= spread;
      Vector x(numbers);
      for (int k = 0; k < 8000; ++k) {
        rng.fill_normal(x);
        const double score = slopes.row(k % 4).dot(x);
        const double reward =
            binary ? (rng.uniform() < sigmoid(score) ? 1 : 0) : score + rng.normal();
        agent.observe(x, k % 4, {.observation = x, .reward = reward});
      }
      // The last arm has had no pull, so its draws are the prior's. It starts at 0.56
      // on log odds and at 1.8 here otherwise, and may narrow about 14-fold with this much data.
      const Matrix draws = agent.posterior(50).by_name.at("parameters");
      const double prior =
          std::sqrt(draws.middleCols(4 * (numbers + 1), numbers).array().square().mean());
      const double expected = spread > 0 ? spread : (binary ? 0.56 : 1.8) / 14;
      CHECK_NEAR(std::log(prior / expected), 0, std::log(1.8));
      const Vector found = draws.leftCols(numbers).colwise().mean();
      // Each slope has a standard error of 0.045 at even odds, and more at uneven ones.
      CHECK_LT((found.transpose() - slopes.row(0)).norm(),
               0.045 * std::sqrt(numbers) + 0.25 * slopes.row(0).norm());
    }
  }
  const EnvSpec spec = of_numbers(2, 1, true).spec();
  CHECK_FAILS((LogisticArms(spec, {.prior = Gaussian(), .learn_prior = true})),
              "learn_prior: has no effect");
}

TEST_CASE("a revised reward leaves the posterior that the right one would have") {
  const FeatureEncoding collinear{{.name = "x", .center = 0.1, .scale = 0.7},
                                  {.name = "day", .categories = {"0", "1"}},
                                  {.name = "user", .categories = {"0", "1", "2", "3", "4"}}};
  const BanditProblem problem{.arms = {"a", "b"}, .encoding = collinear, .noise_std = 1};
  for (const bool forgets : {false, true}) {
    const auto model = [&] { return LinearArms(problem.spec(), {.prior = Gaussian({.std = 3})}); };
    LinearArms right = model();
    LinearArms revised = model();
    for (LinearArms* each : {&right, &revised}) {
      const auto lesson = [&](int k) {
        const Observation x = collinear.encode(mixed_context(k));
        return Step{x, each == &revised && k % 7 == 3 ? 0 : std::cos(k)};
      };
      for (int k = 0; k < 60; ++k) each->observe(lesson(k).observation, k % 3 / 2, lesson(k));
      if (forgets) each->forget(lesson(0).observation, 0, lesson(0));
    }
    for (int k = 3; k < 60; k += 7) revised.revise(k - (forgets ? 1 : 0), std::cos(k));
    Vector expected(right.dimension());
    Vector found(right.dimension());
    right.point_estimate(expected);
    revised.point_estimate(found);
    CHECK_LT((found - expected).norm(), 1e-9);
  }
}

TEST_CASE(
    "bayes_moss takes over the data that lapsrl saved, and names a model that it cannot use") {
  const EnvSpec spec = three_coins().spec();
  LaPsrl old{BernoulliArms(spec), Greedy()};
  for (int k = 0; k < 300; ++k) old.observe({}, k % 3, {.reward = k % 3 == 2 ? 1.0 : 0.0});
  const ScratchFolder folder;
  save_agent(old, folder.path() / "agent");
  BayesMoss agent = load_agent(BayesMoss(BernoulliArms(spec)), folder.path() / "agent");
  CHECK_EQ(agent.model().transitions().size(), 300);
  CHECK_EQ(agent.act({}).index(), 2);
  CHECK_EQ(agent.policy()({}).index(), 2);
  CHECK_FAILS(BayesMoss(NeuralArms(of_numbers(2, 1, true).spec())), "neural_arms has not");
}
