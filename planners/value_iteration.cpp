#include <lapsrl/planners/greedy.hpp>
#include <lapsrl/planners/value_iteration.hpp>

namespace lapsrl {

bool ValueIteration::accepts(const World& world) const {
  return dynamic_cast<const FiniteMdp*>(&world) != nullptr;
}

bool ValueIteration::plan(const World& world, const EnvSpec& spec) {
  const auto& mdp = static_cast<const FiniteMdp&>(world);
  continuing_ = spec.continuing;
  return continuing_ ? values_.solve_endless(mdp) : values_.solve(mdp, spec.horizon);
}

Action ValueIteration::act(const Observation& observation, Index time, Rng& rng) {
  return random_argmax(values_.at(observation.index(), time), rng);
}

std::optional<double> ValueIteration::value(const Observation& start, Rng& /*rng*/) {
  return continuing_ ? values_.gain() : values_.at(start.index(), 0).maxCoeff();
}

}  // namespace lapsrl
