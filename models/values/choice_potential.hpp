#pragma once

#include <optional>
#include <span>
#include <utility>

#include <lapsrl/nn/network.hpp>
#include <lapsrl/samplers/potential.hpp>

namespace lapsrl {

/// Bayesian regression by a network with an output for each action, where an observation tells of
/// one. Every weight and bias has a Gaussian prior. A derived class says what the observations are.
/// Threads cannot share one.
class ChoicePotential : public Potential {
 public:
  const NetworkShape& shape() const { return network_.shape(); }
  Index weight_count() const { return network_.parameter_count(); }

  /// The network's parameters, and then any standard normals that no observation bears on.
  Index dimension() const final { return weight_count() + normals_; }
  double prior_energy(const Vector& x, Vector& gradient) const final;
  double likelihood_energy(const Vector& x, const Batch& batch, Vector& gradient) const final {
    return weighted_likelihood(x, batch, 1, gradient);
  }
  double weighted_energy(const Vector& x, const Batch& batch, double weight,
                         Vector& gradient) const final;
  void draw_prior(Rng& rng, Vector& x) const final;

 protected:
  static constexpr Index chunk = 64;  ///< Observations that are read at once.

  /// The action's output predicts the target as `center` + `scale` times itself.
  struct Choice {
    Index action = 0;
    double target = 0;
    double center = 0;
    double scale = 1;
    /// Gaussian, and in that scale. Without it, the target is 0 or 1, and the prediction its log
    /// odds.
    std::optional<double> noise{};

    /// -log likelihood, and its derivative by the output.
    std::pair<double, double> energy(double output) const;
  };

  /// Throws OptionError.
  ChoicePotential(const NetworkShape& shape, double prior_std, Index normals = 0);

 private:
  /// Gives `pass` the inputs of as many observations of the batch as there are `choices`, from
  /// `first` on, and fills those in.
  virtual void read(const Batch& batch, Index first, NetworkPass& pass,
                    std::span<Choice> choices) const = 0;

  double weighted_likelihood(const Vector& x, const Batch& batch, double weight,
                             Vector& gradient) const;
  double ridge(const Vector& x, Vector& gradient, bool overwrite) const;

  double prior_std_;
  Index normals_;
  mutable Network network_;
  mutable NetworkPass pass_;
};

}  // namespace lapsrl
