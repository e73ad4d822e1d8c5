#pragma once

#include <lapsrl/core/world.hpp>
#include <lapsrl/models/values/bellman_potential.hpp>
#include <lapsrl/models/values/corrections.hpp>

namespace lapsrl::detail {

/// The values of one draw: the network that a potential has accepted, plus its corrections.
///
/// An untried action that was drawn well but leads nowhere would be taken for the rest of the
/// episode. So after such a loop, the same draw's corrections are solved for on the newer data.
class DrawnValues final : public ArmValues {
 public:
  /// The potential must outlast them.
  explicit DrawnValues(const BellmanPotential& potential);

  /// Follows each BellmanPotential::accept().
  void renew();
  const Vector& values(const Observation& observation) const override;

  /// It suits a cache, once the potential is loaded.
  void persist(Archive& archive);

 private:
  void catch_up(bool must_solve) const;

  const BellmanPotential& potential_;
  Vector normals_;
  mutable CellGraph graph_;
  mutable Index solved_size_ = 0;
  mutable Matrix at_centers_;  ///< The network's values, as far as they have been needed.
  mutable Corrections corrections_;
  mutable Vector values_;
};

}  // namespace lapsrl::detail
