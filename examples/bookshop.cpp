// A live agent for a catalogue whose items come and go.

#include <iostream>

#include <lapsrl/agents/live_agent.hpp>

int main() {
  lapsrl::BanditProblem problem{
      .encoding = {{.name = "user", .buckets = 100'000}},
      .binary_rewards = true,
      .arm_encoding = {{.name = "kind", .categories = {"comic", "essay"}}},
      .pair_encoding = {{.name = "seen"}}};
  problem.add_arm("Maus", {{"kind", "comic"}});
  problem.add_arm("Walden", {{"kind", "essay"}});
  lapsrl::LiveAgent shop(problem);
  shop.add_arm("Bone", {{"kind", "comic"}});
  shop.retire_arm("Maus");
  const lapsrl::Decision pick = shop.decide_among(
      {{"Walden", {{"seen", true}}}, {"Bone", {{"seen", false}}}}, {{"user", "u17"}});
  shop.learn(pick.id, 1);
  std::cout << "Offered " << pick.arm << '\n';
}
