#include <algorithm>

#include <fmt/format.h>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/planners/icem.hpp>
#include <lapsrl/planners/search/action_reach.hpp>

namespace lapsrl {
namespace {

Index planned_steps(const IcemOptions& options, const EnvSpec& spec) {
  constexpr Index default_horizon = 25;
  return std::min(options.horizon.value_or(spec.lookahead.value_or(default_horizon)), spec.horizon);
}

}  // namespace

Icem::Icem(const Options& options) : options_(validated(options)), search_(options) {
  if (options.elites > options.population)
    throw OptionError("elites", "cannot be more than the population");
}

bool Icem::accepts(const World& world) const {
  return dynamic_cast<const Dynamics*>(&world) != nullptr;
}

void Icem::check_spec(const EnvSpec& spec) const {
  if (spec.action_space.is_discrete()) throw InputError("icem needs continuous actions");
  const Index entries =
      options_.population * planned_steps(options_, spec) * spec.action_space.dimension();
  if (static_cast<double>(entries) > limits::table_entries) {
    throw InputError(
        fmt::format("icem's population x horizon x actions is {}, over the limit of {}", entries,
                    limits::table_entries));
  }
}

bool Icem::plan(const World& world, const EnvSpec& spec) {
  check_spec(spec);
  rollouts_.emplace(static_cast<const Dynamics&>(world), 1);
  episode_length_ = spec.horizon;
  search_.restart(spec.action_space, planned_steps(options_, spec));
  return true;
}

Action Icem::act(const Observation& observation, Index time, Rng& rng) {
  search_.switch_lane(lane_);
  const Dynamics& dynamics = rollouts_->dynamics();
  const Point state = dynamics.state_of(observation);
  const Index steps = std::clamp<Index>(episode_length_ - time, 1, search_.steps());
  if (detail::has_open_side(search_.box()))
    search_.set_reaches(detail::action_reaches(dynamics, search_.box(), state, steps));
  const auto score = [&](const Matrix& plans, Vector& returns) {
    rollouts_->start(state, plans.rows());
    for (Index t = 0; t < steps; ++t) rollouts_->step(search_.points_at(plans, t));
    returns = rollouts_->returns();
  };
  search_.search(std::cref(score), rng);
  return search_.advance();
}

std::optional<double> Icem::value(const Observation& start, Rng& rng) {
  act(start, 0, rng);
  return search_.best_score();
}

void Icem::persist(Archive& archive, bool in_episode) {
  if (in_episode) search_.persist(archive);
}

}  // namespace lapsrl
