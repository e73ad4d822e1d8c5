// What shared_arms learns of its columns, and that no size changes it.

#include <fmt/format.h>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/priors.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/models/linear_arms.hpp>
#include <lapsrl/models/shared_arms.hpp>
#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/samplers/normal_approximation.hpp>

#include "tests/support/average.hpp"
#include "tests/support/files.hpp"
#include "tests/support/seeds.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

/// How often the best arm is chosen in the later half, where user k clicks at `chance(k, arm)`.
double share_with_users(Index users, Index arms, int rounds, Rng& rng, auto chance,
                        const SharedArmsOptions& options = {}) {
  const EnvSpec spec{.observation_space = Space::unbounded(1),
                     .action_space = Space::discrete(arms),
                     .binary_rewards = true,
                     .contextual = true,
                     .categories = {users}};
  LaPsrl agent(SharedArms(spec, options), Greedy(), NormalApproximation(), {.seed = rng()});
  const Offer offer = Offer::all(arms);
  Average best;
  for (int k = 0; k < rounds; ++k) {
    const Index user = rng.index(users);
    const Observation code = user + 1;
    const Index arm = agent.choose_among(code, offer, {}).position;
    const double reward = rng.uniform() < chance(user, arm) ? 1 : 0;
    agent.observe(code, arm, {.observation = code, .reward = reward});
    const auto is_better = [&](Index other) { return chance(user, other) > chance(user, arm); };
    if (2 * k >= rounds) best.add(std::ranges::none_of(offer.arms, is_better));
  }
  return best.mean();
}

FeatureEncoding::Source listed_text(const std::string& name, Index categories) {
  FeatureEncoding::Source source{.name = name};
  for (Index k = 0; k < categories; ++k) source.categories.push_back(fmt::format("c{}", k));
  return source;
}

}  // namespace

TEST_CASE("a column of ids that tell nothing is soon ignored, unless its spread is stated") {
  const auto chance = [](Index /*user*/, Index arm) { return arm == 4 ? 0.15 : 0.05; };
  for (const Index users : {100, 50'000}) {
    CAPTURE(users);
    Average shares;
    for_each_seed(3,
                  [&](Rng& rng) { shares.add(share_with_users(users, 5, 30'000, rng, chance)); });
    CHECK(shares.mean() > 0.9);
  }
  Rng rng(1);
  CHECK(share_with_users(50'000, 5, 30'000, rng, chance, {.own_std = 2.5}) < 0.6);
}

TEST_CASE("where one arm pays all users alike, another's few good users are still found") {
  const auto chance = [](Index user, Index arm) { return arm == 0 ? 0.5 : user < 10 ? 0.9 : 0.1; };
  Average shares;
  for_each_seed(4, [&](Rng& rng) { shares.add(share_with_users(100, 2, 40'000, rng, chance)); });
  CHECK(shares.mean() > 0.95);  // Without them it is at most 0.9.
}

TEST_CASE("a text is the same to the model as a code and one-hot") {
  BanditProblem one_hot{.arms = {"a", "b"},
                        .encoding = {{.name = "x"}, listed_text("zone", 50)},
                        .binary_rewards = true};
  BanditProblem coded = one_hot;
  coded.encoding = one_hot.encoding.sparse_over(1);
  SharedArms wide(one_hot.spec());
  SharedArms narrow(coded.spec());
  Rng rng(1);
  for (Index k = 0; k < 300; ++k) {
    const Index zone = rng.index(50);
    const Record context{{"x", rng.normal()}, {"zone", fmt::format("c{}", zone)}};
    const Observation long_form = one_hot.encoding.encode(context);
    const Observation short_form = coded.encoding.encode(context);
    const double reward = zone % 2 == k % 2 ? 1 : 0;
    wide.observe(long_form, k % 2, {.observation = long_form, .reward = reward});
    narrow.observe(short_form, k % 2, {.observation = short_form, .reward = reward});
    CHECK(wide.expected_reward(long_form, 0) == narrow.expected_reward(short_form, 0));
  }
}

TEST_CASE("a new item goes to the segments that liked its kind, however many there are") {
  for (const Index segments : {64, 65, 200}) {
    CAPTURE(segments);
    BanditProblem problem{.encoding = {listed_text("segment", segments)},
                          .binary_rewards = true,
                          .arm_encoding = {listed_text("kind", 64)}};
    const auto add = [](auto& shop, const std::string& name, Index kind) {
      shop.add_arm(name, {{"kind", fmt::format("c{}", kind)}});
    };
    for (Index item = 0; item < 40; ++item) add(problem, std::to_string(item), item % 2);
    LiveAgent agent(problem);
    Rng rng(1);
    const auto visitor = [](Index k) { return Record{{"segment", fmt::format("c{}", k)}}; };
    for (int k = 0; k < 4000; ++k) {
      const Index segment = rng.index(10);
      const Decision decision = agent.decide_among({problem.arms[rng.index(40)]}, visitor(segment));
      agent.learn(decision.id, decision.action % 2 == segment % 2);
    }
    add(agent, "even", 0);
    add(agent, "odd", 1);
    Average right;
    for (Index k = 0; k < 200; ++k)
      right.add(agent.decide_among({"even", "odd"}, visitor(k % 10)).action % 2 == k % 2);
    CHECK(right.mean() > 0.95);
  }
}

TEST_CASE("products of numbers are learned on either side of the most that are kept apart") {
  for (const Index numbers : {64, 65}) {
    SharedArms model({.observation_space = Space::unbounded(numbers + 64),
                      .action_space = Space::discrete(1),
                      .contextual = true,
                      .arm_features = 64});
    Rng rng(1);
    Average error;
    // All but three of them are 0, which keeps this quick.
    Observation x = Vector::Zero(numbers + 64);
    for (int k = 0; k < 600; ++k) {
      for (const Index entry : {Index{1}, numbers - 1, numbers + 5}) x[entry] = rng.normal();
      const double mean = x[numbers - 1] * x[numbers + 5];
      if (k >= 500) error.add(std::abs(model.expected_reward(x, 0) - mean));
      model.observe(x, 0, {.observation = x, .reward = mean + 0.1 * rng.normal()});
    }
    CHECK(error.mean() < 0.1);  // Without the product it is 0.64.
  }
}

TEST_CASE("the weights of a regression past those that are followed together are learned too") {
  constexpr Index features = ScoreModel::longest_head + 5;
  LinearArms model({.observation_space = Space::unbounded(features),
                    .action_space = Space::discrete(1),
                    .contextual = true},
                   {.intercept = false, .noise_std = 0.01, .prior = Gaussian()});
  for (const Index entry : {Index{3}, features - 2}) {
    const Observation x = Vector::Unit(features, entry);
    model.observe(x, 0, {.observation = x, .reward = 2});
  }
  Rng rng(1);
  Vector weights;
  PosteriorSampler(NormalApproximation(), Init::chained).draw(model, 1, rng, weights);
  CHECK_NEAR(weights[3], 2, 0.05);
  CHECK_NEAR(weights[features - 2], 2, 0.05);
}

TEST_CASE("an agent that was saved with separate arms on many categories goes on") {
  // Even users had bought from the arm `even`, and odd ones from `odd`.
  LiveAgent agent = LiveAgent::load(source_path("tests/data/agents_v1/categories.agent"));
  CHECK(agent.learned() == 400);
  REQUIRE(agent.pending().size() == 1);
  agent.learn(agent.pending().front(), 1);
  const ScratchFolder folder;
  Average right;
  for (Index k = 0; k < 400; ++k) {
    if (k == 200) {
      agent.save(folder.path() / "again");
      agent = LiveAgent::load(folder.path() / "again");
    }
    const Decision decision = agent.decide({{"user", fmt::format("c{}", k % 40)}});
    agent.learn(decision.id, decision.action == k % 2);
    if (k < 80) right.add(decision.action == k % 2);
  }
  CHECK(right.mean() > 0.8);
}
