#pragma once

#include <optional>

#include <lapsrl/core/limits.hpp>
#include <lapsrl/envs/environment.hpp>
#include <lapsrl/planners/exact/regulator.hpp>

namespace lapsrl {

struct LqrOptions {
  std::optional<Matrix> A{};
  std::optional<Matrix> B{};
  std::optional<Matrix> Q{};
  std::optional<Matrix> R{};
  std::optional<Index> states{};
  std::optional<Index> inputs{};
  std::optional<Distribution> prior{};
  std::optional<double> noise_std{};
  std::optional<Distribution> noise{};
  std::optional<Matrix> noise_covariance{};
  OptionalList<double> initial_mean{};
  std::optional<double> initial_std{};
  std::optional<Matrix> initial_covariance{};
  Index horizon = 20;
  std::optional<double> state_limit{};
  bool continuing = false;
  bool publish_reward = true;

  void fields(auto& field) {
    field("A", A, "States by states. Default: 1.01 on the diagonal, 0.01 beside it.");
    field("B", B, "States by inputs. Default: 1 on the diagonal.");
    field("Q", Q, "State cost: symmetric, positive semidefinite. Default: I.");
    field("R", R, "Input cost: symmetric, positive definite. Default: I.");
    field("states", states, limits::system_size, "Default: what the matrices imply, or 3.");
    field("inputs", inputs, limits::system_size, "Default: what B or R implies, or `states`.");
    field("prior", prior, "If given, each run draws every element of A and B from it.");
    field("noise_std", noise_std, non_negative,
          "Standard deviation of Gaussian process noise. Default: 1.");
    field("noise", noise,
          "In place of `noise_std`: any noise of mean 0 and finite variance, on each coordinate.");
    field("noise_covariance", noise_covariance,
          "In place of `noise_std`: the covariance of Gaussian noise.");
    field("initial_mean", initial_mean, "Mean of the Gaussian start. Default: 0.");
    field("initial_std", initial_std, non_negative, "Standard deviation of the start. Default: 1.");
    field("initial_covariance", initial_covariance, "In place of `initial_std`.");
    field("horizon", horizon, limits::horizon, "Steps per episode.");
    field("state_limit", state_limit, positive,
          "An episode diverges when a coordinate passes this. Default: 1e6 times the largest of 1, "
          "the noise and the start.");
    detail::continuing_field(field, continuing);
    detail::publish_field(field, publish_reward);
  }
};

/// The linear-quadratic regulator: x' = Ax + Bu + noise, with the reward -(x'Qx + u'Ru).
/// In a diverging step, the state, the cost and the gap are cut off at `largest_option`.
class Lqr final : public Environment, private GroundTruth {
 public:
  using Options = LqrOptions;

  /// Throws OptionError for a wrong shape, a cost or covariance that is not symmetric and definite
  /// enough, or an optimal cost that overflows. For a drawn system, reset() finds the last, and
  /// throws NumericalError.
  explicit Lqr(const Options& options = {});
  const Options& options() const { return options_; }

  const GroundTruth* ground_truth() const override { return this; }

 private:
  struct Resolved {
    Options options;
  };
  explicit Lqr(Resolved resolved);

  std::optional<Regulator> solve() const;
  /// Throws if there is none.
  const Regulator& regulator() const;

  void draw_instance(Rng& rng) override;
  Observation start(Rng& rng) override;
  Step advance(const Action& action, Rng& rng) override;

  const World& world() const override { return system_; }
  double optimal_value(const Observation& start) const override;
  double gap(const Observation& observation, const Action& action, Index time) const override;
  bool drawn_from_prior() const override { return options_.prior.has_value(); }

  Options options_;
  LinearSystem system_;
  std::optional<Regulator> regulator_;
  Matrix noise_root_;  ///< Square roots of the covariances.
  Matrix start_root_;
  Vector state_;
  Vector next_;
  Vector normals_;
};

}  // namespace lapsrl
