#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/value_iteration.hpp>

namespace lapsrl {

bool ValueIteration::accepts(const World& world) const {
  return dynamic_cast<const FiniteMdp*>(&world) != nullptr ||
         dynamic_cast<const SparseMdp*>(&world) != nullptr;
}

bool ValueIteration::plan(const World& world, const EnvSpec& spec) {
  continuing_ = spec.continuing;
  states_.emplace(spec);
  const auto solve = [&](const auto& mdp) {
    values_.rule_out(masks().penalties(mdp.states()));
    if (continuing_) return values_.solve_endless(mdp);
    return spec.has_time_limit ? values_.solve(mdp, spec.horizon)
                               : values_.solve_unlimited(mdp, spec.horizon);
  };
  const auto* sparse = dynamic_cast<const SparseMdp*>(&world);
  return sparse != nullptr ? solve(*sparse) : solve(static_cast<const FiniteMdp&>(world));
}

Index ValueIteration::state_of(const Observation& observation) const {
  return states_->count() > 0 ? states_->number(observation) : observation.index();
}

Action ValueIteration::act(const Observation& observation, Index time, Rng& rng) {
  return random_argmax(values_.at(state_of(observation), time), rng);
}

Action ValueIteration::act_within(const Observation& observation, const Mask& mask, Index time,
                                  Rng& rng) {
  return random_argmax(masked(values_.at(state_of(observation), time), mask), rng);
}

std::optional<double> ValueIteration::value(const Observation& start, Rng& /*rng*/) {
  return continuing_ ? values_.gain() : values_.best(state_of(start), 0);
}

}  // namespace lapsrl
