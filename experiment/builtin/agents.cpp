#include <lapsrl/agents/epsilon_greedy.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/oracle.hpp>
#include <lapsrl/agents/psrl.hpp>
#include <lapsrl/agents/random_agent.hpp>
#include <lapsrl/agents/ucb.hpp>
#include <lapsrl/agents/ucrl2.hpp>
#include <lapsrl/experiment/builtin/components.hpp>

namespace lapsrl::detail {

void add_agents(Registry& registry) {
  registry.add_agent<Psrl>("psrl", "Plans each episode on a draw from the exact posterior.");
  registry.add_agent<LaPsrl>("lapsrl", "Plans each episode on a draw from a Langevin sampler.");
  registry.add_agent<Ucb>(
      "ucb", "Pulls the arm with the highest upper confidence bound; LinUCB with contexts.");
  registry.add_agent<EpsilonGreedy>("epsilon_greedy",
                                    "Plans on a point estimate, and sometimes acts at random.");
  registry.add_agent<RandomAgent>("random", "Always acts at random.");
  registry.add_agent<Oracle>("oracle", "Plans in the true environment.");
  registry.add_agent<Ucrl2>("ucrl2", "Plans in the best tabular MDP within its confidence sets.");
}

}  // namespace lapsrl::detail
