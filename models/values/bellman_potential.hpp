#pragma once

#include <optional>
#include <vector>

#include <lapsrl/core/known_masks.hpp>
#include <lapsrl/models/scales/reward_scales.hpp>
#include <lapsrl/models/values/choice_potential.hpp>
#include <lapsrl/models/values/value_network.hpp>
#include <lapsrl/samplers/abilities/reparametrized.hpp>

namespace lapsrl {

struct BellmanOptions {
  NetworkShape shape{};
  double prior_std = 1;
  Index normals = 0;  ///< See ChoicePotential::dimension().
  double discount = 1;
  Index return_steps = 1;
  Index horizon = 1;
};

/// A ChoicePotential that reads a model's transitions. The target of each is the discounted reward
/// of a few steps, plus the best value after them under the weights that were last accepted.
///
/// Units are measured again as the data grows, and translate() then keeps a chain's function.
class BellmanPotential final : public ChoicePotential, public Reparametrized {
 public:
  BellmanPotential(const TransitionStore& transitions, const BellmanOptions& options);

  const BellmanOptions& options() const { return options_; }
  /// Points it to the transitions and the masks, which must not move while it is in use.
  void read_from(const TransitionStore& transitions, const KnownMasks& masks) {
    transitions_ = &transitions;
    masks_ = &masks;
  }
  /// The Masks of these observations.
  Masks allowed(std::span<const double* const> observations) const;
  const TransitionStore& transitions() const { return *transitions_; }
  /// Is told of each transition's reward just before that is stored.
  void announce(double reward);
  const RewardScales& rewards() const { return rewards_; }

  /// Makes these parameters the source of the targets, and learns the noise from their errors.
  void accept(const Vector& x);
  /// Their function. Requires an accept().
  const detail::ValueNetwork& accepted() const { return *function_; }
  /// Those parameters under the present parametrisation, or empty.
  Vector accepted_parameters() const;
  /// Their standard normals. Requires an accept().
  Vector accepted_normals() const { return accepted_.tail(options_.normals); }
  /// How many transitions have come since.
  Index unseen() const { return size() - accepted_size_; }

  /// Once it has been given its transitions again.
  void persist(Archive& archive);

  Index size() const override { return transitions_->size(); }
  std::uint64_t revision() const override { return size() + accepts_; }
  PotentialTraits traits() const override;
  PotentialAbilities abilities() const override { return {.reparametrized = this}; }
  Index parametrization() const override { return std::ssize(scalings_) - 1; }
  void translate(Index from, Vector& x) const override;

 private:
  /// Some steps of one path.
  struct Stretch {
    double reward = 0;
    double discount = 1;  ///< Of what follows.
    const double* end = nullptr;
  };

  Stretch stretch(Index first, Index most_steps) const;
  void measure_scalings();
  void make_function();
  void learn_noise(const Batch& batch, std::span<const Choice> choices);
  void read(const Batch& batch, Index first, NetworkPass& pass,
            std::span<Choice> choices) const override;
  /// In the task's own units.
  void find_targets(const Batch& batch, Index first, std::span<Choice> choices) const;

  BellmanOptions options_;
  const TransitionStore* transitions_;
  const KnownMasks* masks_ = nullptr;
  RewardScales rewards_;
  std::vector<detail::NetworkScalings> scalings_;  ///< Every one so far.
  detail::ObservationUnits units_;                 ///< Of the last.
  Index measured_size_ = 0;
  double noise_ = 1;  ///< In the task's own units.
  Vector accepted_;
  Index accepted_parametrization_ = 0;
  Index accepted_size_ = 0;
  Index accepts_ = 0;
  std::optional<detail::ValueNetwork> function_;
  mutable Eigen::MatrixXf buffer_;
};

}  // namespace lapsrl
