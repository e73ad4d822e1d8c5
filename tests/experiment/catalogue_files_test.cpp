// Catalogues, sparse columns and tables of rewards, as files give them.

#include <fmt/format.h>

#include <lapsrl/envs/dataset_bandit.hpp>
#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/live.hpp>
#include <lapsrl/experiment/load.hpp>

#include "tests/support/average.hpp"
#include "tests/support/play.hpp"
#include "tests/support/program.hpp"

using namespace lapsrl;
using namespace lapsrl::testing;

namespace {

constexpr std::string_view item_file = "action,price,kind\nb,3,x\na,1,y\nc,2,x\n";
constexpr std::string_view offer_header =
    "action,reward,shown,age,near_a,near_b,near_c,new_a,new_b,new_c\n";

DecisionLogOptions offer_log(const ScratchFolder& folder, const std::string& rows) {
  return {.path = folder.write("log.csv", std::string(offer_header) + rows),
          .standardize = false,
          .items = ItemsOptions{folder.write("items.csv", item_file)},
          .pairs = {"near_"},
          .eligible = "shown",
          .policies = {"new_"}};
}

}  // namespace

TEST_CASE("a log has its items, its eligible arms, features of pairs and policies") {
  const ScratchFolder folder;
  const auto options = offer_log(folder, "a,1,a | b,30,5,6,7,0.25,0.75,0\nc,0,c,40,8,9,10,0,0,1\n");
  const DecisionLog log = read_decision_log(options);
  CHECK(log.problem.arms == std::vector<std::string>{"b", "a", "c"});
  CHECK(log.context(0) == Observation{30, 1, 0, 1, 5});
  Offer offer;
  log.fill_offer(0, offer);
  CHECK(offer.arms == std::vector<Index>{0, 1});
  CHECK(offer.features == Matrix{{3, 1}, {1, 0}, {0, 1}, {6, 5}});
  CHECK(log.policies.at(0).chances == Matrix{{0.75, 0.25, 0}, {0, 0, 1}});

  LiveAgent agent(log.problem);
  const DecisionLog again =
      read_decision_log({.path = options.path, .eligible = "shown"}, agent.problem());
  CHECK(again.pair_features == log.pair_features);
  agent.learn(again);
  CHECK(agent.learned() == 2);

  const auto read = [&](const std::string& row) {
    read_decision_log(offer_log(folder, row + "\n"));
  };
  CHECK_FAILS(read("a,1,b|c,30,5,6,7,0,1,0"),
              "row 2, column 'shown': the chosen arm 'a' is not among");
  CHECK_FAILS(read("a,1,a|d,30,5,6,7,1,0,0"), "'d' is not an arm");
  CHECK_FAILS(read("a,1,a|b,30,5,6,7,0.5,0.3,0"), "sum to 0.8");
  CHECK_FAILS(read("a,1,a|b,30,5,6,7,0.5,0,0.5"), "not eligible");
  CHECK_FAILS(read("a,1,a|b,30,far,6,7,1,0,0"), "column 'near_a'");
}

TEST_CASE("lapsrl evaluate takes a catalogue, with agents or with policies alone") {
  const ScratchFolder folder;
  Rng rng(1);
  std::string rows;
  for (int k = 0; k < 3000; ++k) {
    // Whichever is near pays. The policy takes `a`, which is near in half of the rows.
    const char other = k % 2 == 0 ? 'b' : 'c';
    const bool takes_a = rng.index(2) == 0;
    const bool near_a = rng.index(2) == 0;
    rows += fmt::format("{},{:d},a|{},{},{:d},{:d},{:d},1,0,0\n", takes_a ? 'a' : other,
                        takes_a == near_a, other, rng.normal(), near_a, !near_a, !near_a);
  }
  offer_log(folder, rows);
  const std::string log =
      "log: {path: log.csv, items: {path: items.csv}, pairs: [near_], eligible: shown, policies: "
      "[new_]}\n";
  for (const std::string agents : {"", "agents: [lapsrl]"}) {
    const auto out = folder.path() / "out";
    const Exit done =
        Program({"evaluate", folder.write("c.yaml", log + agents), "--out", out, "--overwrite"})
            .wait();
    REQUIRE_MESSAGE(done.status == 0, done.err);
    const Table summary = read_table(out / "summary.csv");
    const std::vector<double>& values = summary.columns[summary.find("doubly_robust")].values;
    CHECK_NEAR(values.back(), 0.5, 0.04);
    if (!agents.empty()) CHECK(values[1] > 0.95);
    CHECK(Program({"check", out / "config.yaml"}).wait().status == 0);
  }
}

TEST_CASE("a data set pays each pair of an action and a class as its table says") {
  const ScratchFolder folder;
  DatasetBanditOptions options{
      .data = {.path = folder.write("m.csv", "odour,kind\n0,good\n1,bad\n"), .target = "kind"},
      .standardize = false,
      .with_replacement = true,
      .rewards = {{"eat", {}, 5}, {"eat", "bad", 5, 3}, {"eat", "bad", -35}, {"pass", {}, 0}}};
  DatasetBandit env(options);
  CHECK(env.problem().arms == std::vector<std::string>{"eat", "pass"});
  CHECK_FALSE(env.spec().binary_rewards);
  Average risk;
  for (int k = 0; k < 2000; ++k) {
    const Observation x = env.reset();
    REQUIRE(env.ground_truth()->gap(x, 0, 0) == (x[0] == 1 ? 5 : 0));
    const double reward = env.step(0).reward;
    REQUIRE((reward == 5 || (x[0] == 1 && reward == -35)));
    if (x[0] == 1) risk.add(reward);
  }
  CHECK_MEAN(risk, -5);
  options.rewards[0].label = "god";
  CHECK_FAILS(DatasetBandit{options}, "Did you mean 'good'");
  options.rewards.erase(options.rewards.begin());
  CHECK_FAILS(DatasetBandit{options}, "what 'eat' pays for the class 'good'");
}

TEST_CASE("an experiment on a column of many categories needs no option") {
  const ScratchFolder folder;
  std::string text = "user,kind\n";
  for (int k = 0; k < 12'000; ++k) {
    const int user = k < 2000 ? k : k % 20;
    text += fmt::format("u{},{}\n", user, user % 2);
  }
  const std::string env =
      fmt::format("env: {{type: dataset_bandit, data: {{path: '{}', target: kind}}}}\n",
                  folder.write("u.csv", text).string());
  const Experiment experiment = load_experiment(parse_yaml(env + "agents: [lapsrl]")).experiment;
  Owned<Environment> bandit = experiment.make_environment();
  Owned<Agent> agent = experiment.agents[0].make(bandit->spec(), 1);
  Average regret;
  for (int k = 0; k < 3000; ++k) regret.add(play(*bandit, *agent).regret);
  CHECK(regret.mean() < 0.15);  // A sixth of the users are new, and so are guessed.
  CHECK_FAILS(load_experiment(parse_yaml(env + "agents: [psrl]")), "Use lapsrl");
}
