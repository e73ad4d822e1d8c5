// One demand curve for all prices, so a sale at one tells of the others.

#include <array>
#include <iostream>
#include <string>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/agents/live_agent.hpp>
#include <lapsrl/models/autodiff_potential.hpp>
#include <lapsrl/models/joint_arms.hpp>
#include <lapsrl/planners/greedy.hpp>

namespace {

/// A row has only the price, in tens from 20.
struct Demand {
  template <class T>
  T operator()(const std::array<T, 2>& curve, const lapsrl::ContextReward& offer) const {
    const T odds = curve[0] - curve[1] * offer.context[0];
    return -softplus(offer.reward > 0 ? -odds : odds);
  }
  static double value(const std::array<double, 2>& curve, const lapsrl::Observation& row) {
    return (20 + 10 * row[0]) * lapsrl::sigmoid(curve[0] - curve[1] * row[0]);
  }
};

lapsrl::LaPsrl make_agent(const lapsrl::EnvSpec& spec, std::uint64_t seed) {
  const lapsrl::AutoDiffPotential<Demand, 2, lapsrl::ContextReward> curve;
  return {lapsrl::JointArmsModel("demand", spec, curve), lapsrl::Greedy(), {.seed = seed}};
}

}  // namespace

int main() try {
  lapsrl::BanditProblem problem{.arm_encoding = {{.name = "price", .center = 20, .scale = 10}}};
  for (int price = 5; price <= 40; ++price)
    problem.add_arm(std::to_string(price), {{"price", price}});
  lapsrl::LiveAgent shop(problem, make_agent);

  lapsrl::Rng world(1);
  double revenue = 0;
  for (int visit = 0; visit < 1000; ++visit) {
    const lapsrl::Decision offer = shop.decide();
    const double price = std::stod(offer.arm);
    const double paid = world.uniform() < lapsrl::sigmoid(1.4 - 0.12 * price) ? price : 0;
    shop.learn(offer.id, paid);
    revenue += paid;
  }
  std::cout << "Revenue " << revenue << "; the best price earns 6,026, and random ones 4,057\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
