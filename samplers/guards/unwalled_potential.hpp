#pragma once

#include <optional>

#include <lapsrl/samplers/bounds.hpp>
#include <lapsrl/samplers/target.hpp>

namespace lapsrl::detail {

/// A potential with walls that bound single coordinates, in new coordinates that have none.
class UnwalledPotential final : public Potential {
 public:
  /// Looks for such walls, and is empty if there are none. `inner` must outlast the result.
  static std::optional<UnwalledPotential> of(const Potential& inner, Rng& rng);

  Index dimension() const override { return inner_->dimension(); }
  Index size() const override { return inner_->size(); }
  double prior_energy(const Vector& z, Vector& gradient) const override;
  double likelihood_energy(const Vector& z, const Batch& batch, Vector& gradient) const override;
  double weighted_energy(const Vector& z, const Batch& batch, double weight,
                         Vector& gradient) const override;
  void draw_prior(Rng& rng, Vector& z) const override;
  bool starting_point(Rng& rng, Vector& z) const override;
  PotentialTraits traits() const override;
  Index constrained_size() const override { return inner_->constrained_size(); }
  void constrain(const Vector& z, std::span<double> parameters) const override {
    inner_->constrain(map_.bounded(z), parameters);
  }

 private:
  UnwalledPotential(const Potential& inner, std::vector<Bounds> bounds, Vector inside);

  /// The coordinates of `x`, after those of it that are out of bounds are taken from `inside_`.
  Vector nearby(Vector x) const;
  /// The bounds, less those that some draw from within them could step over.
  std::vector<Bounds> confirmed_bounds(Rng& rng) const;

  const Potential* inner_;
  BoundsMap map_;
  Vector inside_;
};

}  // namespace lapsrl::detail
