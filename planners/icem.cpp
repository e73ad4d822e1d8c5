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
  dynamics_ = &static_cast<const Dynamics&>(world);
  episode_length_ = spec.horizon;
  search_.restart(spec.action_space, planned_steps(options_, spec));
  return true;
}

Action Icem::act(const Observation& observation, Index time, Rng& rng) {
  const Point state = dynamics_->state_of(observation);
  const Index steps = std::clamp<Index>(episode_length_ - time, 1, search_.steps());
  if (detail::has_open_side(search_.box()))
    search_.set_reaches(detail::action_reaches(*dynamics_, search_.box(), state, steps));
  const auto score = [&](const Matrix& plans, Vector& returns) {
    evaluate(state, steps, plans, returns);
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

void Icem::evaluate(const Point& state, Index steps, const Matrix& plans, Vector& returns) {
  const Index count = plans.rows();
  const Index width = plans.cols() / search_.steps();
  batch_.states = state.vector().transpose().replicate(count, 1);
  batch_.actions.resize(count, width);
  returns.setZero(count);
  ended_.setZero(count);
  Index running = count;
  for (Index t = 0; t < steps && running > 0; ++t) {
    for (Index j = 0; j < width; ++j) batch_.actions.col(j) = plans.col(j * search_.steps() + t);
    batch_.prepare_outcomes();
    dynamics_->simulate(batch_);
    if (running == count && batch_.terminated.count() == 0) {
      returns += batch_.rewards;
    } else {
      returns = ended_.select(returns, returns + batch_.rewards);
      ended_ = ended_ || batch_.terminated;
      running = count - ended_.count();
    }
    batch_.states.swap(batch_.next_states);
  }
}

}  // namespace lapsrl
