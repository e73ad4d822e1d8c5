#pragma once

#include <span>
#include <vector>

#include <lapsrl/nn/network_dynamics.hpp>

namespace lapsrl::detail {

/// The pairs of coordinates that lie on an ellipse around 0, as an angle's cosine and sine do in
/// any units. `observations` has a column for each.
std::vector<AnglePair> find_angle_pairs(const Eigen::Ref<const Matrix>& observations);

bool is_on_ellipse(const AnglePair& pair, const Eigen::Ref<const Vector>& observation);

/// Rewrites the changes of `angles` as they would be from an angle of 0, so that what is learned at
/// one angle holds at all. Each of the `rows` has `inputs` entries, which begin with an
/// observation, and then the observation's change.
void turn_to_zero(std::span<const AnglePair> angles, Index inputs, auto&& rows) {
  for (const AnglePair& pair : angles) {
    const double aspect = pair.cosine_radius / pair.sine_radius;
    for (Index i = 0; i < rows.rows(); ++i) {
      const double cosine = rows(i, pair.cosine) / pair.cosine_radius;
      const double sine = rows(i, pair.sine) / pair.sine_radius;
      const double x = rows(i, inputs + pair.cosine);
      const double y = rows(i, inputs + pair.sine);
      rows(i, inputs + pair.cosine) = cosine * x + sine * y * aspect;
      rows(i, inputs + pair.sine) = cosine * y - sine * x / aspect;
    }
  }
}

/// Raises the `spreads` of such rows to those of angles that go all the way round.
void widen_to_full_turns(std::span<const AnglePair> angles, Index inputs, Vector& spreads);

}  // namespace lapsrl::detail
