#pragma once

#include <optional>
#include <vector>

#include <lapsrl/envs/tabular_environment.hpp>

namespace lapsrl {

struct TabularMdpOptions {
  OptionalList<Matrix> transitions{};
  std::optional<Matrix> rewards{};
  std::optional<double> noise_std{};
  std::optional<Index> states{};
  std::optional<Index> actions{};
  std::optional<double> concentration{};
  std::optional<NormalGamma> reward_prior{};
  OptionalList<double> start{};
  std::vector<Index> terminal_states{};
  Index horizon = 10;
  bool continuing = false;

  void fields(auto& field) {
    field("transitions", transitions,
          "One matrix per action, whose row s has the probabilities of the states after s. Rounded "
          "rows are scaled to sum to 1. Default: drawn in each run.");
    field("rewards", rewards, "Mean rewards, states by actions. Default: drawn in each run.");
    field("noise_std", noise_std, non_negative,
          "Standard deviation of Gaussian noise on the given `rewards`. Default: 0.");
    field("states", states, Range{1, 4000}, "Default: what the tables imply, or 5.");
    field("actions", actions, limits::arms, "Default: what the tables imply, or 2.");
    field("concentration", concentration, limits::concentration,
          "The concentration per next state of the Dirichlet that transitions are drawn from. "
          "Default: 1 / states.");
    field("reward_prior", reward_prior,
          "The distribution that each reward's mean and noise are drawn from. If left out, it has "
          "shape 3 and rate 2, which gives both a variance of 1.");
    field("start", start, "The probability of each initial state. Default: state 0.");
    field("terminal_states", terminal_states, non_negative,
          "States, counted from 0, that end the episode when they are reached.");
    field("horizon", horizon, limits::horizon, "Maximum steps per episode.");
    detail::continuing_field(field, continuing);
  }
};

/// Any tabular MDP. Each of its two tables is given, or drawn from a prior in each run.
class TabularMdp final : public TabularEnvironment {
 public:
  using Options = TabularMdpOptions;

  /// Throws OptionError for shapes that disagree, chances that do not sum to 1, or a prior for a
  /// table that is given.
  explicit TabularMdp(const Options& options = {});
  const Options& options() const { return options_; }

 private:
  struct Resolved {
    Options options;
  };
  explicit TabularMdp(Resolved resolved);

  void fill(Tables& tables, Rng& rng) const override;
  bool drawn_from_prior() const override { return !options_.transitions || !options_.rewards; }

  Options options_;
};

}  // namespace lapsrl
