#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <lapsrl/core/numerics/rounding.hpp>
#include <lapsrl/envs/tabular_mdp.hpp>

namespace lapsrl {
namespace {

using Options = TabularMdpOptions;

void check_chances(const std::string& key, const Vector& chances) {
  if (detail::are_chances(chances)) return;
  if (chances.minCoeff() < -detail::coarse_rounding) {
    throw OptionError(key,
                      fmt::format("a chance must be from 0 to 1, but is {}", chances.minCoeff()));
  }
  throw OptionError(key,
                    fmt::format("the chances must sum to 1, but sum to {:.9g}", chances.sum()));
}

void resolve_sizes(Options& options) {
  Index states = options.start ? std::ssize(*options.start) : 5;
  Index actions = 2;
  if (options.transitions) {
    if (options.transitions->empty()) throw OptionError("transitions", "has no matrix");
    states = options.transitions->front().rows();
    actions = std::ssize(*options.transitions);
  } else if (options.rewards) {
    states = options.rewards->rows();
    actions = options.rewards->cols();
  }
  options.states = options.states.value_or(states);
  options.actions = options.actions.value_or(actions);
  options = validated(std::move(options));
}

void check_terminal_states(const Options& options) {
  for (const Index state : options.terminal_states) {
    if (state < *options.states) continue;
    throw OptionError("terminal_states", fmt::format("has {}, but the states are 0 to {}", state,
                                                     *options.states - 1));
  }
}

void resolve_transitions(Options& options) {
  const Index states = *options.states;
  if (!options.transitions) {
    options.concentration = options.concentration.value_or(1 / static_cast<double>(states));
    return;
  }
  if (options.concentration) {
    throw OptionError("concentration", "is not used when the transitions are given; remove one");
  }
  if (std::ssize(*options.transitions) != *options.actions) {
    throw OptionError("transitions",
                      fmt::format("needs a matrix for each of {} actions, but has {}",
                                  *options.actions, options.transitions->size()));
  }
  for (Index action = 0; action < *options.actions; ++action) {
    const Matrix& table = (*options.transitions)[action];
    if (table.rows() != states || table.cols() != states) {
      throw OptionError(
          fmt::format("transitions.{}", action),
          fmt::format("must be {0} by {0}, but is {1} by {2}", states, table.rows(), table.cols()));
    }
    for (Index state = 0; state < states; ++state) {
      if (std::ranges::count(options.terminal_states, state) > 0) continue;
      check_chances(fmt::format("transitions.{}.{}", action, state), table.row(state).transpose());
    }
  }
}

void resolve_rewards(Options& options) {
  if (!options.rewards) {
    if (options.noise_std) {
      throw OptionError("noise_std", "needs `rewards`; drawn ones get theirs from reward_prior");
    }
    options.reward_prior = options.reward_prior.value_or(NormalGamma{.shape = 3, .rate = 2});
    return;
  }
  if (options.reward_prior) {
    throw OptionError("reward_prior", "is not used when the rewards are given; remove one");
  }
  if (options.rewards->rows() != *options.states || options.rewards->cols() != *options.actions) {
    throw OptionError(
        "rewards", fmt::format("must be {} states by {} actions, but is {} by {}", *options.states,
                               *options.actions, options.rewards->rows(), options.rewards->cols()));
  }
  options.noise_std = options.noise_std.value_or(0);
}

void resolve_start(Options& options) {
  if (!options.start) options.start.emplace(*options.states, 0.0).front() = 1;
  const std::vector<double>& start = *options.start;
  if (std::ssize(start) != *options.states) {
    throw OptionError("start",
                      fmt::format("needs {} entries, but has {}", *options.states, start.size()));
  }
  check_chances("start", Vector::Map(start.data(), std::ssize(start)));
  for (const Index state : options.terminal_states) {
    if (start[state] == 0) continue;
    throw OptionError("terminal_states", fmt::format("has {}, where an episode may start", state));
  }
}

Options resolve(Options options) {
  resolve_sizes(options);
  check_terminal_states(options);
  resolve_transitions(options);
  resolve_rewards(options);
  resolve_start(options);
  return options;
}

}  // namespace

TabularMdp::TabularMdp(const Options& options) : TabularMdp(Resolved{resolve(options)}) {}

TabularMdp::TabularMdp(Resolved resolved)
    : TabularEnvironment({.observation_space = Space::discrete(*resolved.options.states),
                          .action_space = Space::discrete(*resolved.options.actions),
                          .horizon = resolved.options.horizon,
                          .may_terminate = !resolved.options.terminal_states.empty(),
                          .concentration = resolved.options.concentration,
                          .reward_prior = resolved.options.reward_prior,
                          .continuing = resolved.options.continuing}),
      options_(std::move(resolved.options)) {}

void TabularMdp::fill(Tables& tables, Rng& rng) const {
  FiniteMdp& mdp = tables.mdp;
  tables.start = *options_.start;
  for (const Index state : options_.terminal_states) mdp.terminal[state] = true;
  const std::vector concentrations(mdp.states(), options_.concentration.value_or(0));
  for (Index state = 0; state < mdp.states(); ++state) {
    for (Index action = 0; action < mdp.actions() && !mdp.terminal[state]; ++action) {
      const Index pair = mdp.pair(state, action);
      auto chances = mdp.transitions.col(pair);
      if (options_.transitions) {
        const auto row = (*options_.transitions)[action].row(state);
        chances = row.transpose() / row.sum();
      } else {
        rng.dirichlet(concentrations, std::span(chances.data(), chances.size()));
      }
      const NormalGamma::Draw reward =
          options_.rewards
              ? NormalGamma::Draw{(*options_.rewards)(state, action), *options_.noise_std}
              : options_.reward_prior->draw(rng);
      mdp.rewards[pair] = reward.mean;
      tables.noise_std[pair] = reward.std;
    }
  }
}

}  // namespace lapsrl
