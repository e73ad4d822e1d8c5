#include <lapsrl/core/decision_log.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace lapsrl;
using Names = std::vector<std::string>;
using Actions = std::vector<Index>;

namespace {

DecisionLog read_log(std::string_view bytes, DecisionLogOptions options = {}) {
  const testing::ScratchFolder folder;
  options.path = folder.write("log.csv", bytes);
  return read_decision_log(options);
}

DecisionLog read_as(const BanditProblem& problem, std::string_view bytes,
                    DecisionLogOptions options = {}) {
  const testing::ScratchFolder folder;
  options.path = folder.write("log.csv", bytes);
  return read_decision_log(options, problem);
}

}  // namespace

TEST_CASE("a log gives its problem, contexts, actions, rewards and propensities") {
  const DecisionLog log = read_log(
      "age;offer;zone;p;bought\r\n20;mail;n;0,25;Yes\r\n40;call;s;0,5;no\r\n30;;s;1;no\r\n",
      {.action = "offer", .reward = "bought", .propensity = "p", .missing = Missing::drop});
  CHECK(log.problem.arms == Names{"call", "mail"});
  CHECK(log.problem.binary_rewards);
  CHECK(log.contexts == Matrix{{-1, 1, 0}, {1, 0, 1}});
  CHECK(log.context(1) == log.problem.encoding.encode({{"age", 40}, {"zone", "s"}}));
  CHECK(log.actions == Actions{1, 0});
  CHECK(log.rewards == std::vector{1.0, 0.0});
  CHECK(log.propensities == std::vector{0.25, 0.5});
  CHECK_CONTAINS(log.warnings.at(0), "dropped 1 of 3 rows");
  log.check();
}

TEST_CASE("a log's options shape the problem that is learned") {
  const char* file = "x,action,reward\n3,a,0\n5,b,1\n";
  CHECK(read_log(file, {.standardize = false}).contexts == Matrix{{3}, {5}});
  CHECK(read_log(file).propensities.empty());
  CHECK_FALSE(read_log(file, {.binary_rewards = false}).problem.binary_rewards);
  CHECK(read_log(file, {.noise_std = 2}).problem.spec().noise_scale() == 2);
  CHECK_FALSE(read_log("action,reward\na,10\nb,50\na,14\nb,50\n").problem.noise_std);
  CHECK_FAILS(read_log(file, {.binary_rewards = true, .noise_std = 2}), "noise_std: has no effect");
  const DecisionLog plain = read_log("Action,Reward,Propensity\na,0.5,0.1\nb,1,0.9\n");
  CHECK(plain.problem.spec().is_plain_bandit());
  CHECK_FALSE(plain.problem.binary_rewards);
  CHECK(plain.propensities == std::vector{0.1, 0.9});
  CHECK_CONTAINS(read_log("action,reward,prob\na,0,0.5\n").warnings.at(0),
                 "name it as `propensity`");
}

TEST_CASE("arms that are named by numbers keep their spelling and their order") {
  CHECK(read_log("action,reward\n10,0\n02,0\n100000,1\n").problem.arms ==
        Names{"02", "10", "100000"});
  const char* mixed = "action,reward\n01,0\n2,0\n1,1\n1.0,1\n";
  const DecisionLog merged = read_log(mixed);
  CHECK(merged.problem.arms == Names{"1", "2"});
  CHECK(merged.actions == Actions{0, 1, 0, 0});
  CHECK_CONTAINS(merged.warnings.at(0), "'01' and '1' are read as one arm");
  CHECK(read_log(mixed, {.csv = {.categorical = {"action"}}}).actions == Actions{0, 3, 1, 2});
  CHECK(read_log("action,reward\n9007199254740992,0\n9007199254740993,0\n").problem.arms.size() ==
        2);
  const char* worded = "action,reward\n1,0\n2,0\nnone,0\n";
  CHECK_FAILS(read_log(worded), "row 4, column 'action': 'none' is a word among numbers");
  CHECK(read_log(worded, {.csv = {.categorical = {"action"}}}).problem.arms ==
        Names{"1", "2", "none"});
  CHECK(read_log("action,reward\n1,0\n1,0\nno,0\nno,1\n").problem.arms == Names{"1", "no"});

  CHECK(read_as({.arms = {"2", "1"}}, mixed).actions == Actions{1, 0, 1, 1});
  CHECK_FAILS(read_as({.arms = {"01", "1", "2"}}, mixed),
              "row 5, column 'action': '1.0' could be several arms");
}

TEST_CASE("a log of a known problem uses its arms and encoding, and no other column") {
  const BanditProblem problem{
      .arms = {"mail", "visit", "call"},
      .encoding = {{.name = "age", .center = 40, .scale = 10}, {"zip", {"01", "1"}}},
      .binary_rewards = true};
  const DecisionLog log =
      read_as(problem, "note,zip,age,action,reward\n,1,20,call,1\n,01,50,mail,0\n");
  CHECK(log.problem == problem);
  CHECK(log.contexts == Matrix{{-2, 0, 1}, {1, 1, 0}});
  CHECK(log.actions == Actions{2, 0});
  CHECK_FAILS(read_as(problem, "zip,age,action,reward\n1,20,cal,1\n"),
              "row 2, column 'action': 'cal' is not an arm. Did you mean 'call'?");
  CHECK_FAILS(read_as(problem, "zip,age,action,reward\n1,20,call,1\n1,20,call,2\n"),
              "row 3, column 'reward': a reward must be 0 or 1, not 2");
  CHECK_FAILS(read_as(problem, "zip,ages,action,reward\n1,20,call,1\n"),
              "no column is named 'age'");
  CHECK_FAILS(read_as(problem, "", {.standardize = true}), "standardize: has no effect");
}

TEST_CASE("a bad log is an error with its row") {
  for (const std::string value : {"0", "-0.1", "1.5"}) {
    CHECK_FAILS(
        read_log("action,reward,propensity\na,1,1\nb,0," + value),
        "row 3, column 'propensity': a propensity must be above 0 and at most 1, not " + value);
  }
  CHECK_FAILS(read_log("action,reward\na,1\nb,\n"), "row 3, column 'reward': the value is missing");
  CHECK_FAILS(read_log("action,reward\na,yes\nb,maybe\n"),
              "row 3, column 'reward': 'maybe' is not");
  CHECK_FAILS(read_log("actions,reward\na,1\n"), "Did you mean 'actions'?");
  CHECK_FAILS(read_log("action,reward\n1,1\n", {.reward = "action"}), "can be only one of");
  CHECK_FAILS(read_log("action,reward\n1,1\n", {.csv = {.ignore = {"reward"}}}), "under `ignore`");

  DecisionLog log = read_log("action,reward\na,1\nb,0\n");
  log.actions[1] = 2;
  CHECK_FAILS(log.check(), "decision 1 of the log");
  log.rewards.pop_back();
  CHECK_FAILS(log.check(), "2 actions, but 2 contexts, 1 rewards");
}

TEST_CASE("an action that is in one row of many draws a warning") {
  std::string file = "action,reward\n";
  for (int i = 0; i < 50; ++i) file += "mail,0\ncall,1\n";
  CHECK(read_log(file).warnings.empty());
  CHECK_CONTAINS(read_log(file + "<b>mail</b>,1\n").warnings.at(0),
                 "row 102, column 'action': '<b>mail</b>' is in no other row");
}

TEST_CASE("a column of rising ids is a feature only with a warning") {
  std::string file = "id,x,action,reward\n";
  for (int k = 0; k < 20; ++k)
    file += std::to_string(3 * k) + "," + std::to_string(k % 7) + ",a,0\n";
  const DecisionLog log = read_log(file.c_str());
  REQUIRE(log.warnings.size() == 1);
  CHECK_CONTAINS(log.warnings[0], "column 'id' only rises");
}
