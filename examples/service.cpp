// A live agent as one worker of a service, with a store that outlasts it.

#include <filesystem>
#include <iostream>

#include <lapsrl/agents/live_agent.hpp>

int main() {
  std::filesystem::remove("cafe.db");
  const lapsrl::BanditProblem problem{
      .arms = {"tea", "coffee", "cocoa"}, .encoding = {{.name = "hour"}}, .binary_rewards = true};
  lapsrl::LiveAgent agent(problem, {.store = "cafe.db", .wait = 600, .min_probability = 0.01});
  const lapsrl::Decision decision = agent.decide({{"hour", 9}}, {.event = "order-17"});
  agent.learn("order-17", 1);  // Here or in another process. After 600 s of silence it is 0.
  std::cout << "Offered " << decision.arm << '\n';

  const std::vector<lapsrl::Decision> menu = agent.rank({{"hour", 15}}, 2);
  agent.learn({{menu[0].id, 0}, {menu[1].id, 1}});
  for (const lapsrl::ArmBelief& belief : agent.beliefs({{"hour", 15}}))
    std::cout << belief.arm << ' ' << belief.mean << ' ' << belief.chance_best << '\n';
}
