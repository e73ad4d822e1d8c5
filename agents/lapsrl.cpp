// LaPSRL: Algorithm 1 of Jorge, Dimitrakakis and Basu (arXiv:2412.20824). In each episode l:
//
//   1. Set the tolerable error eps_l = c / l.                       Tolerance::at
//   2. Start from the prior (cold), or the last draw (chained).     PosteriorSampler::draw
//   3. Run Langevin dynamics to a theta_l within KL eps_l of the    Sampler::draw
//      posterior.
//   4. Find the best policy in the MDP of theta_l.                  PlanningAgent::plan
//   5. Play it, and add the episode to the data.                    PlanningAgent::act, observe
//
// PSRL is the same loop with an exact draw in place of the first three.

#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/agents/bandits/langevin_arm_sampler.hpp>
#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

double Tolerance::at(Index episode) const {
  const auto number = static_cast<double>(episode);
  return std::max(floor, scale / (power == 1 ? number : std::pow(number, power)));
}

void LaPsrl::choose(Vector& parameters) {
  const double tolerance = options_.tolerance.at(period());
  const SamplerReport cost = sampler_->draw(model(), tolerance, rng(), parameters);
  report() += cost;
  if (options_.observer) options_.observer({episode(), parameters, tolerance, cost});
}

LaPsrl::LaPsrl(Owned<Model> model, Owned<Planner> planner, Owned<Sampler> sampler,
               const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed, options.best_of),
      options_(options),
      sampler_(std::make_unique<PosteriorSampler>(std::move(sampler), options.init)) {
  options_.warmup_episodes = warmup_episodes();
  sample_arms_by<detail::LangevinArmSampler>(*sampler_, options_);
}

void LaPsrl::check_episode(Index episode) const {
  sampler_->check(model(), options_.tolerance.at(episode));
}

std::vector<Advice> LaPsrl::advise(std::optional<Index> episodes) const {
  std::vector<Advice> advice = PlanningAgent::advise(episodes);
  if (!sampler_->sampler().uses_tolerance() && options_.tolerance != Tolerance()) {
    advice.push_back({"tolerance", "has no effect under a fixed schedule or an ensemble"});
  }
  return advice;
}

void LaPsrl::persist(Archive& archive) {
  persist_loop(archive, "lapsrl");
  archive("report", report());
  if (!model().has_taken_over()) archive("sampler", *sampler_, model());
  if (archive.loading()) arms()->update_all();
}

}  // namespace lapsrl
