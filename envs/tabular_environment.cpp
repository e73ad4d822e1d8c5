#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/finite_states.hpp>
#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/envs/tabular_environment.hpp>

namespace lapsrl {

TabularEnvironment::TabularEnvironment(EnvSpec spec)
    : Environment(std::move(spec)), tables_(blank_tables()) {}

TabularEnvironment::Tables TabularEnvironment::blank_tables() const {
  const Index states = tabulate_states(spec(), "a tabular environment").count();
  if (!spec().is_tabular())
    throw InputError("a tabular environment needs a discrete space of states");
  spec().require_time_limit("a tabular environment");
  const Index actions = spec().action_space.count();
  Tables tables = {FiniteMdp(states, actions), Vector::Zero(states * actions),
                   std::vector(states, 0.0)};
  tables.start[0] = 1;
  return tables;
}

void TabularEnvironment::settle_tables() {
  auto& [mdp, noise_std, start] = tables_;
  const Index states = spec().observation_space.count();
  const Index pairs = states * spec().action_space.count();
  if (mdp.states() != states || mdp.transitions.cols() != pairs || mdp.rewards.size() != pairs ||
      noise_std.size() != pairs || std::ssize(mdp.terminal) != states ||
      std::ssize(start) != states) {
    throw InputError("fill() changed the size of a table");
  }
  if (!detail::are_chances(Vector::Map(start.data(), states))) {
    throw InputError("the chances of the first state must be at least 0 and sum to 1");
  }
  for (double& chance : start) chance = std::max(chance, 0.0);
  for (Index pair = 0; pair < pairs; ++pair) {
    const Index state = pair / mdp.actions();
    if (mdp.terminal[state]) {
      if (start[state] == 0) continue;
      throw InputError(fmt::format("an episode cannot start in the terminal state {}", state));
    }
    const char* fault = !detail::are_chances(mdp.transitions.col(pair))
                            ? "chances that are at least 0 and sum to 1"
                        : !(noise_std[pair] >= 0) ? "a noise_std of at least 0"
                                                  : nullptr;
    if (fault != nullptr) {
      throw InputError(
          fmt::format("state {} and action {} need {}", state, pair % mdp.actions(), fault));
    }
    mdp.transitions.col(pair) = mdp.transitions.col(pair).cwiseMax(0);
    const double total = mdp.transitions.col(pair).sum();
    if (std::abs(total - 1) > 1e-12) mdp.transitions.col(pair) /= total;
  }
}

void TabularEnvironment::draw_instance(Rng& rng) {
  tables_.mdp.transitions.resize(0, 0);  // So that two are never in memory.
  tables_ = blank_tables();
  fill(tables_, rng);
  settle_tables();
  const bool endless = spec().continuing;
  if (!(endless ? values_.solve_endless(tables_.mdp)
                : values_.solve(tables_.mdp, spec().horizon))) {
    throw NumericalError("the optimal values of this tabular MDP are not finite");
  }
  if (endless && !values_.has_one_gain()) {
    const std::string problem =
        "needs the same best average reward from every state, but some states all but cannot reach "
        "the best ones";
    if (drawn_from_prior())
      throw NumericalError("a continuing task " + problem + "; raise the concentration");
    throw OptionError("continuing", problem);
  }
}

Observation TabularEnvironment::start(Rng& rng) { return state_ = rng.categorical(tables_.start); }

Step TabularEnvironment::advance(const Action& action, Rng& rng) {
  const FiniteMdp& mdp = tables_.mdp;
  const Index pair = mdp.pair(state_, action.index());
  state_ = rng.categorical(std::span(mdp.transitions.col(pair).data(), mdp.states()));
  const double noise = tables_.noise_std[pair];
  return {.observation = state_,
          .reward = mdp.rewards[pair] + (noise > 0 ? noise * rng.normal() : 0),
          .terminated = mdp.terminal[state_]};
}

double TabularEnvironment::optimal_value(const Observation& start) const {
  require_instance();
  if (spec().continuing) return values_.gain() * static_cast<double>(spec().horizon);
  return values_.at(start.index(), 0).maxCoeff();
}

double TabularEnvironment::gap(const Observation& observation, const Action& action,
                               Index time) const {
  require_instance();
  const auto values = values_.at(observation.index(), time);
  return values.maxCoeff() - values[action.index()];
}

}  // namespace lapsrl
