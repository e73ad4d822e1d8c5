#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <lapsrl/models/networks/network_scalings.hpp>
#include <lapsrl/models/networks/repeats.hpp>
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
  /// How many of the first targets are changes of the first inputs. The OutcomeColumns follow them.
  Index changes = 0;
  /// With `normalize`: the steps that a prize may have to make up for, and wider spreads.
  Index horizon = 1;
  detail::WidenSpreads widen{};
};

/// Bayesian regression by a neural network, with a Gaussian prior on every weight and bias. An
/// observation is a row of inputs and then targets, and a derived class says where the rows are.
///
/// The noise is Gaussian, except on dynamics. There an end is a Bernoulli outcome, and with
/// `normalize` a change has the exponential tails of Huber's loss, as contacts make rare jumps.
/// With `normalize`, a wild value also counts as the nearest that is not.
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
  /// All of them or, past 10,000, that many evenly spread.
  Matrix rows() const;
  /// Overwrites `features` with what the last layer's parameters multiply, for each row, under the
  /// parameters `x`, and `targets` with Gaussian ones, of noise(), that have the same gradient
  /// there.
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
  /// See PotentialTraits::paced.
  void pace() { is_paced_ = true; }
  /// Replaces that option, for the scalings to come.
  void widen_by(detail::WidenSpreads widen) { options_.widen = std::move(widen); }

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
            .paced = is_paced_};
  }

  PotentialAbilities abilities() const override { return {.reparametrized = this}; }
  Index parametrization() const override { return std::ssize(scalings_) - 1; }
  void translate(Index from, Vector& x) const override;

 protected:
  static constexpr Index chunk = 96;  ///< Rows whose activations stay in the cache.

  /// Throws OptionError.
  explicit NetworkPotential(const NetworkPotentialOptions& options);

  Index row_length() const { return layout_.length(); }
  /// Is given each row just before it is added. Throws InputError, and changes nothing, for a value
  /// over 1e30 in size.
  void admit(const Vector& row);
  /// Has rows with equal inputs weighed by their own scatter. Call it before any row.
  void heed_repeats() { repeats_.emplace(); }

 private:
  using ChunkValues = Eigen::Array<double, Eigen::Dynamic, 1, 0, chunk>;

  /// Fills at most a chunk of `rows` with those of the batch from `first` on.
  virtual void read(const Batch& batch, Index first, Eigen::Ref<Matrix> rows) const = 0;

  void measure_scalings(const Vector& newest);
  void scale_noise();
  double weighted_likelihood(const Vector& x, const Batch& batch, double weight,
                             Vector& gradient) const;
  /// Sets the slopes of the loss by output `j`, times `weight`, and returns the loss as much.
  double fit_output(Index j, const Eigen::Ref<Matrix>& targets, const Batch& batch, Index first,
                    double weight) const;
  /// For `count` rows of the batch from `first` on: the precision of this output over its usual
  /// one.
  ChunkValues sureness(Index output, const Batch& batch, Index first, Index count) const;
  /// Whether each of these rows has a value for this output, as 1 or 0.
  ChunkValues held(Index output, const Eigen::Ref<const Matrix>& targets) const;
  /// Reads at most a chunk of rows into `chunk_`, tamed, with the changes of these angles as from
  /// 0.
  Eigen::Ref<Matrix> read_turned(const Batch& batch, Index first, Index count,
                                 const std::vector<AnglePair>& turned) const;
  /// Takes such rows through the network, and returns their targets.
  Eigen::Ref<Matrix> forward(const Batch& batch, Index first, Index count) const;

  NetworkPotentialOptions options_;
  detail::RowLayout layout_;
  bool is_paced_ = false;
  detail::Outliers outliers_;
  std::vector<detail::NetworkScalings> scalings_;  ///< Every one so far.
  std::optional<detail::Repeats> repeats_;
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
