#pragma once

#include <optional>
#include <vector>

#include <lapsrl/models/linear_potential.hpp>
#include <lapsrl/models/scales/scaled_model.hpp>

namespace lapsrl {

struct LinearDynamicsOptions {
  std::optional<double> noise_std{};
  std::optional<Distribution> prior{};

  void fields(auto& field) {
    field("noise_std", noise_std, positive,
          "Standard deviation of the Gaussian noise on each coordinate of the next state. Default: "
          "the environment's, or where it has none 3% of that coordinate's size.");
    field("prior", prior, any_value,
          "The prior of each element of A and B. Default: the one that the environment draws from, "
          "or else N(0, 1) with states and inputs scaled by their observed sizes.");
  }
};

/// x' = Ax + Bu + noise, under the environment's known quadratic cost. The parameters are the rows
/// of [A B], one after another, and each row is a block. Under the default prior, each column is
/// multiplied by the size of its state or input. It skips a step that diverged, whose state
/// may have been cut off.
class LinearDynamics final : public ScaledModel {
 public:
  using Options = LinearDynamicsOptions;

  /// Throws InputError unless suits(spec), and OptionError if its cost is not valid.
  explicit LinearDynamics(const EnvSpec& spec, const Options& options = {});
  const Options& options() const { return options_; }
  /// Whether states and inputs are vectors, and the environment publishes a quadratic cost.
  static bool suits(const EnvSpec& spec);

  std::string_view name() const override { return "linear_dynamics"; }
  Index blocks() const override { return std::ssize(rows_); }
  const LinearPotential& block(Index i) const override { return rows_[i]; }
  const LinearSystem& world(const Vector& parameters) override;
  const LinearSystem& last_world(const Vector& parameters) override;
  std::unique_ptr<World> estimated_world() override;

  bool has_exact_posterior() const override { return rows_[0].has_exact_posterior(); }
  void draw_exact(Rng& rng, Vector& parameters) const override;
  /// The posterior mean where the posterior is exact.
  void point_estimate(Vector& parameters) const override;

  /// At least 3, and enough for ten steps per parameter of a row: the gain for a wide draw
  /// destabilises the true system.
  Index default_warmup_episodes() const override;

 private:
  void add(const Observation& observation, const Action& action, const Step& step) override;
  void start_over() override;
  bool refit_prior() override;
  void persist_prior(Archive& archive) override;
  double noise_of(Index state) const;
  void fill(LinearSystem& system, const Vector& parameters, const Vector& units) const;

  Options options_;
  std::vector<LinearPotential> rows_;
  LinearSystem system_;
  Vector features_;
  Vector regressors_;
  // Of each state and input.
  std::vector<ValueSample> seen_;
  Vector sizes_;        ///< The root mean square, or 1 until it has been other than 0.
  Vector units_;        ///< What it is divided by in the regressions.
  Vector world_units_;  ///< The same at the last world().
};

}  // namespace lapsrl
