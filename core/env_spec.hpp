#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include <lapsrl/core/distribution.hpp>
#include <lapsrl/core/dynamics.hpp>
#include <lapsrl/core/linear_system.hpp>
#include <lapsrl/core/network_prior.hpp>
#include <lapsrl/core/normal_gamma.hpp>
#include <lapsrl/core/space.hpp>

namespace lapsrl {

/// What is known of one column of a bandit's contexts.
struct ContextColumn {
  /// For a text with a 0/1 entry for each category, their number. Any other column is one entry.
  Index one_hot = 0;
  /// Whether a number has been given a centre of 0, and a size of about 1. Default priors learn
  /// whichever it has not.
  bool is_centered = false;
  bool is_scaled = false;
  /// Whether a number may be missing. It is then 0, and the next entry is 1.
  bool may_be_missing = false;
  /// Whether a text acts on all arms alike, as a slate's slot does.
  bool is_common = false;

  Index entries() const { return std::max<Index>(one_hot, 1); }
};

/// A part of an observation that has finitely many values.
struct StatePart {
  Index values = 1;
  /// Whether it has a 0/1 entry for each. If not, it is one entry: a whole number from its lower
  /// bound.
  bool one_hot = false;
};

/// What an agent may know of an environment. Models take their defaults from it.
struct EnvSpec {
  Space observation_space{};
  Space action_space{};
  /// The most steps in an episode.
  Index horizon = 1;
  /// Whether every reward is 0 or 1.
  bool binary_rewards = false;
  /// The noise added to a bandit's mean rewards, or to each entry of a system's next state.
  std::optional<Distribution> noise{};
  /// The distribution that each hidden parameter is drawn from, if they are drawn in each run.
  std::optional<Distribution> prior{};
  /// False if only the horizon or a divergence ends an episode.
  bool may_terminate = true;
  /// The cost that a linear controller should keep low.
  std::optional<QuadraticCost> cost{};
  /// In place of `noise`: the covariance of Gaussian noise on a system's next state.
  std::optional<Matrix> noise_covariance{};
  /// The input to a system that each discrete action stands for, if they stand for any.
  std::vector<Point> discrete_inputs{};
  /// What each run draws a tabular MDP from, if it does: the Dirichlet concentration of each next
  /// state, and the prior of each reward.
  std::optional<double> concentration{};
  std::optional<NormalGamma> reward_prior{};
  /// How rewards and the task's end follow from transitions, if that is public.
  RewardFunction reward_function{};
  /// How many steps ahead a planner should look, if it cannot look to the episode's end.
  std::optional<Index> lookahead{};
  /// What each run draws the dynamics from, if they are a network.
  std::optional<NetworkPrior> network{};
  /// Whether observations are the contexts of a bandit, which no action affects.
  bool contextual = false;
  /// A typical reward of a bandit, on which default priors are centred until there is data.
  double reward_mean = 0;
  /// Whether the state is never reset. An episode is then only a block of `horizon` steps, and
  /// agents seek the best average reward. Such a task cannot terminate.
  bool continuing = false;
  /// For each entry of a bandit's context: 0 if it is a number, or else how many categories it has.
  /// Such an entry is a code: the category's number from 1, or 0 for none. Empty if there is none.
  std::vector<Index> categories{};
  /// How many of a context's last entries describe an arm, alone or with the rest of the context.
  /// An Offer has them for each arm.
  Index arm_features = 0;
  /// A promise that `reward_function` marks every end of the task. Without it, a model learns the
  /// ends that the function misses.
  bool reward_function_marks_ends = false;
  /// The columns that a context's entries come from, in their order. Empty if nothing is known.
  std::vector<ContextColumn> columns{};
  /// If observations are a box of which only finitely many points occur: their parts, in order.
  std::vector<StatePart> state_parts{};
  /// Without one, only the environment ends an episode, and `horizon` is the furthest that a plan
  /// looks ahead.
  bool has_time_limit = true;

  /// `columns`, or else one for each entry. Throws InputError if they, `categories` or
  /// `arm_features` do not fit the observations.
  std::vector<ContextColumn> context_columns() const;
  /// Whether the column that begins at this entry is neither a code nor one-hot.
  bool is_number(Index entry, const ContextColumn& column) const {
    return column.one_hot == 0 && (categories.empty() || categories[entry] == 0);
  }

  /// Whether this is a bandit, with contexts or without.
  bool is_bandit() const {
    return is_plain_bandit() ||
           (contextual && action_space.is_discrete() && !observation_space.is_discrete());
  }

  /// Throws InputError, naming `who`, unless it is one.
  void require_bandit(std::string_view who) const;

  /// Throws InputError, naming `who`, if contexts hold codes.
  void require_numbers(std::string_view who) const;
  /// Throws InputError for a code that is no category. `values` are a context's last entries.
  void check_codes(const Eigen::Ref<const Vector>& values) const;

  /// Adds an arm after the others. Throws InputError unless this is a bandit with room for one.
  void add_arm();

  /// Whether this is a bandit without contexts.
  bool is_plain_bandit() const {
    return action_space.is_discrete() && observation_space.dimension() == 0;
  }

  /// Throws InputError, naming `who`, unless it is one.
  void require_plain_bandit(std::string_view who) const;

  /// Whether both observations and actions are vectors.
  bool is_continuous() const {
    return !action_space.is_discrete() && !observation_space.is_discrete() &&
           observation_space.dimension() > 0 && action_space.dimension() > 0;
  }

  /// Whether a search is of no use: no cloud of points covers so many entries of an observation,
  /// and short plans need short episodes and known rewards. Defaults are then larger networks, and
  /// a planner that learns.
  bool is_beyond_search() const {
    return observation_space.dimension() > 6 && !(reward_function && horizon < 100 && !continuing);
  }

  /// Whether both states and actions are discrete.
  bool is_tabular() const { return observation_space.is_discrete() && action_space.is_discrete(); }

  /// Throws InputError, naming `who`, unless it has one.
  void require_time_limit(std::string_view who) const;

  /// The input that a valid action applies to a system: its entry of `discrete_inputs`, or else
  /// the nearest point of the action space.
  Point input(const Action& action) const {
    return discrete_inputs.empty() ? action_space.clip(action) : discrete_inputs[action.index()];
  }

  /// The scale of the noise, if that is public.
  std::optional<double> noise_scale() const;

  /// Throws InputError unless the transition fits the spaces and is finite.
  void check(const Observation& observation, const Action& action, const Step& step) const {
    observation_space.check(observation, "the observation");
    action_space.check(action, "the action");
    check(step);
  }
  void check(const Step& step) const {
    observation_space.check(step.observation, "the next observation");
    if (!std::isfinite(step.reward)) throw InputError("the reward is NaN or infinite");
    if (step.terminated && !may_terminate) {
      throw InputError("a step terminated, but the spec has may_terminate = false");
    }
  }
};

}  // namespace lapsrl
