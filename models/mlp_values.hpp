#pragma once

#include <memory>
#include <vector>

#include <lapsrl/models/model.hpp>
#include <lapsrl/models/networks/weight_prior.hpp>
#include <lapsrl/nn/network.hpp>

namespace lapsrl {

class BellmanPotential;
namespace detail {
class DrawnValues;
}

struct MlpValuesOptions {
  std::vector<Index> hidden = {64, 64};
  Activation activation = Activation::centered_relu;
  double prior_std = 1;
  double discount = 0.99;
  Index return_steps = 3;

  void fields(auto& field) {
    field("hidden", hidden, limits::units, "Units in each hidden layer.");
    field("activation", activation, "The activation function of the hidden units.");
    detail::weight_prior_field(field, prior_std);
    field("discount", discount, Range{0, 0.9999}, "The discount factor.");
    field("return_steps", return_steps, Range{1, 50},
          "Steps in the n-step return that the network is trained on.");
  }
};

/// A posterior over the values of discrete actions, with no model of what they do, as in LMC-LSVI
/// (Ishfaq et al., 2024). A value is a Bayesian neural network's, plus a correction for the
/// observation's own neighbourhood, which stays in doubt until the action is tried there.
class MlpValues final : public Model, public TimesDraws {
 public:
  using Options = MlpValuesOptions;

  /// Throws InputError unless observations are vectors, and actions are discrete.
  explicit MlpValues(const EnvSpec& spec, const Options& options = {});
  MlpValues(MlpValues&& other) noexcept;
  MlpValues& operator=(MlpValues&& other) noexcept;
  ~MlpValues() override;
  const Options& options() const { return options_; }
  static bool suits(const EnvSpec& spec);

  std::string_view name() const override { return "mlp_values"; }
  Index blocks() const override { return 1; }
  const Potential& block(Index i) const override;
  /// The next posterior has its targets from this world.
  const World& world(const Vector& parameters) override;
  const World& last_world(const Vector& parameters) override;
  const World& example_world() override;
  void point_estimate(Vector& parameters) const override;
  /// Its corrections are a deviation below their means, so it shuns what it has not tried.
  std::unique_ptr<World> estimated_world() override;
  void check_reward(double reward) const override;
  /// Until there is data, nothing tells the scale of the observations.
  Index default_warmup_episodes() const override { return 1; }

  bool is_world_outgrown() const override;
  bool is_draw_paid() const override;

 private:
  /// The only way to the potential, as a model that was moved has its transitions at a new address.
  BellmanPotential& potential() const;
  void add(const Observation& observation, const Action& action, const Step& step) override;
  void persist_state(Archive& archive) override;
  bool succeeds(std::string_view model) const override { return model == "mlp_dynamics"; }

  Options options_;
  std::unique_ptr<BellmanPotential> potential_;
  std::unique_ptr<detail::DrawnValues> values_;
  bool has_world_ = false;
};

}  // namespace lapsrl
