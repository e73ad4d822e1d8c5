#pragma once

#include <functional>
#include <vector>

#include <lapsrl/nn/network_dynamics.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>

namespace lapsrl {

struct NetworkPotentialOptions {
  NetworkShape shape{};
  /// Of each parameter's Gaussian prior.
  double prior_std = 1;
  /// Of the Gaussian noise on each output of the network, before the outputs' scaling.
  double noise_std = 0.05;
  /// Whether to scale inputs and targets by their spread in the data. If not, the inputs go in as
  /// they are, and the outputs are multiplied by `output_scale`.
  bool normalize = true;
  double output_scale = 1;
  /// See PotentialTraits.
  bool online = false;
  /// How many of the first targets are changes of the first inputs. With `normalize`, angles are
  /// looked for among those; see NetworkPotential::angles().
  Index changes = 0;
  /// With `normalize`: may raise the measured spread of each row of `data`, which has a column
  /// for each observation, with its inputs and then its targets.
  std::function<void(const Matrix& data, Vector& spreads)> widen{};
};

/// Bayesian regression by a neural network, with a Gaussian prior on every weight and bias. An
/// observation is a row of inputs and then targets, and a derived class says where the rows are.
///
/// The scalings are measured again whenever the data has grown by a quarter, or leaves its range.
/// That changes what the parameters mean, which parametrization() tells, and translate() then
/// rewrites the first and the last layer so that a chain keeps its function, except for the
/// outputs of an angle that was found or refuted.
/// Threads cannot share one.
class NetworkPotential : public Potential, public Reparametrized {
 public:
  /// Its scalings, which give saved chains their meaning, once it has been given its rows again.
  void persist(Archive& archive);

  /// The function that these parameters stand for under a parametrisation, in the data's own units.
  ScaledNetwork function(const Vector& x, Index parametrization) const;
  /// The inputs whose changes are fitted as they would be from an angle of 0. The function's
  /// outputs and the noise have that meaning too.
  const std::vector<AnglePair>& angles(Index parametrization) const {
    return scalings_.at(parametrization).angles;
  }
  /// The first `count` rows.
  Matrix rows(Index count) const;
  /// Overwrites `features` with what the last layer's parameters multiply, for each row, under the
  /// parameters `x`, and `targets` with what it is fitted to.
  void last_layer_data(const Vector& x, Matrix& features, Matrix& targets) const;
  /// Each output's Gaussian deviation, in the data's own units, from its mean absolute error over
  /// up to 2,000 of the first `count` rows. So a rare jump hardly counts. With no row, it is 0.
  /// `fitted` is a function() under this parametrisation.
  Vector residual_deviations(const ScaledNetwork& fitted, Index parametrization, Index count) const;
  /// Sets each output's noise, in the data's own units. `noise_std` stays its least. Call it only
  /// along with a new row, which tells samplers of a change.
  void set_noise(const Vector& deviations);
  /// The deviation of each output's noise, before the outputs' scaling.
  const Vector& noise() const { return noise_; }
  const NetworkPotentialOptions& options() const { return options_; }

  Index dimension() const override { return network_.parameter_count(); }
  double prior_energy(const Vector& x, Vector& gradient) const final;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final {
    return weighted_likelihood(x, batch, 1, gradient);
  }
  double weighted_energy(const Vector& x, const Batch& batch, double weight,
                         Vector& gradient) const final;
  void draw_prior(Rng& rng, Vector& x) const override;
  PotentialTraits traits() const override {
    return {.rugged = true,
            .append_only = !options_.normalize && revision() == static_cast<std::uint64_t>(size()),
            .online = options_.online};
  }

  PotentialAbilities abilities() const override { return {.reparametrized = this}; }
  Index parametrization() const override { return std::ssize(scalings_) - 1; }
  void translate(Index from, Vector& x) const override;

 protected:
  static constexpr Index chunk = 96;  ///< Rows whose activations stay in the cache.

  /// Throws OptionError.
  explicit NetworkPotential(const NetworkPotentialOptions& options);

  Index row_length() const { return options_.shape.inputs + options_.shape.outputs; }
  /// Is given each row just before it is added. Throws InputError, and changes nothing, for a value
  /// over 1e30 in size.
  void admit(const Vector& row);
  /// The outputs of the network, without its scalings, for one row of `inputs`. They last until
  /// the potential is next used.
  ConstFloatBatch evaluate(const Eigen::Ref<const Vector>& x, const auto& inputs) const {
    network_.set_parameters(x);
    pass_.inputs(1) = inputs.template cast<float>();
    network_.forward(pass_);
    return pass_.outputs();
  }

 private:
  struct Scalings {
    Scaling inputs;
    Scaling outputs;
    std::vector<AnglePair> angles{};

    void persist(Archive& archive, const NetworkPotentialOptions& options);
  };

  /// Fills at most a chunk of `rows` with those of the batch from `first` on.
  virtual void read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const = 0;

  void measure_scalings(const Vector& newest);
  void scale_noise();
  double weighted_likelihood(const Vector& x, const Batch& batch, double weight,
                             Vector& gradient) const;
  /// Reads at most a chunk of rows into `chunk_`, with the changes of these angles as from 0.
  Eigen::Ref<Matrix> read_turned(const Batch& batch, Index first, Index count,
                                 const std::vector<AnglePair>& turned) const;
  /// Takes such rows through the network, and returns their scaled targets.
  Eigen::Ref<Matrix> forward(const Batch& batch, Index first, Index count) const;

  NetworkPotentialOptions options_;
  std::vector<Scalings> scalings_;  ///< Every one so far.
  Index measured_size_ = 0;
  Vector low_;  ///< A value outside these has the scalings measured again.
  Vector high_;
  Vector given_noise_;  ///< By set_noise().
  Vector noise_;
  mutable Network network_;
  mutable NetworkPass pass_;
  mutable Matrix chunk_;
};

}  // namespace lapsrl
