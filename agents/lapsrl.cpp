#include <algorithm>
#include <cmath>
#include <utility>

#include <lapsrl/agents/lapsrl.hpp>
#include <lapsrl/core/archive.hpp>

namespace lapsrl {

double Tolerance::at(Index episode) const {
  const auto number = static_cast<double>(episode);
  return std::max(floor, scale / (power == 1 ? number : std::pow(number, power)));
}

LaPsrl::LaPsrl(Owned<Model> model, Owned<Planner> planner, Owned<Sampler> sampler,
               const Options& options)
    : PlanningAgent(std::move(model), std::move(planner), validated(options).warmup_episodes,
                    options.seed, options.best_of),
      options_(options),
      sampler_(std::move(sampler), options.init) {
  options_.warmup_episodes = warmup_episodes();
}

void LaPsrl::choose(Vector& parameters) {
  const double tolerance = options_.tolerance.at(period());
  const SamplerReport report = sampler_.draw(model(), tolerance, rng(), parameters);
  report_ += report;
  if (options_.observer) options_.observer({episode(), parameters, tolerance, report});
}

void LaPsrl::check_episode(Index episode) const {
  sampler_.check(model(), options_.tolerance.at(episode));
}

std::vector<IdleOption> LaPsrl::idle_options(std::optional<Index> episodes) const {
  std::vector<IdleOption> idle = PlanningAgent::idle_options(episodes);
  if (!sampler_.sampler().uses_tolerance() && options_.tolerance != Tolerance()) {
    idle.push_back({"tolerance", "has no effect under a fixed schedule or an ensemble"});
  }
  return idle;
}

void LaPsrl::persist(Archive& archive) {
  persist_loop(archive, "lapsrl");
  archive("report", report_);
  archive("sampler", sampler_, model());
}

}  // namespace lapsrl
