#pragma once

#include <string>

#include <lapsrl/core/data/rows.hpp>
#include <lapsrl/core/point.hpp>
#include <lapsrl/models/values/choice_potential.hpp>

namespace lapsrl {

enum class ArmNoise {
  stated,     ///< Gaussian.
  learned,    ///< Gaussian, with a deviation for each arm.
  bernoulli,  ///< Rewards are 0 or 1, and the outputs stand for their log odds.
};

/// How a network's outputs stand for the rewards of arms.
struct ArmUnits {
  ArmNoise noise = ArmNoise::stated;
  double center = 0;
  double scale = 1;
  double noise_std = 1;  ///< Of Gaussian noise, in that scale, until any is learned.
};

/// A ChoicePotential on a bandit's contexts, which holds its own rows. A feature beyond 4 in size
/// goes in by its logarithm, so that no one row can outweigh a batch.
class ArmsPotential final : public ChoicePotential {
 public:
  /// Throws OptionError.
  ArmsPotential(const NetworkShape& shape, double prior_std, ArmUnits units);

  const ArmUnits& units() const { return units_; }
  void add(const Observation& context, Index arm, double reward);
  /// Requires a row.
  void remove_oldest() { rows_.pop_front(); }
  /// Each arm's mean reward, or its log odds, under a network of this shape.
  void evaluate(const Network& network, const Observation& context, NetworkPass& pass,
                Vector& values) const;
  /// Sets each arm's noise from the errors of a draw, unless the rows are as at the last call.
  void learn_noise(const Network& drawn, NetworkPass& pass, double least);
  /// Once it has its rows again. The noise is a cache, for the options that `key` stands for.
  void persist(Archive& archive, const std::string& key);

  Index size() const override { return rows_.size(); }
  std::uint64_t revision() const override { return rows_.changes(); }
  PotentialTraits traits() const override;

 private:
  /// In the scale of the outputs, from a sample of the rows.
  double imagined_error(std::span<const Choice> choices) const;
  void read(const Batch& batch, Index first, NetworkPass& pass,
            std::span<Choice> choices) const override;

  ArmUnits units_;
  Vector noise_;
  Index learned_at_ = 0;
  detail::Rows rows_;  ///< The inputs, the arm and the target.
};

}  // namespace lapsrl
